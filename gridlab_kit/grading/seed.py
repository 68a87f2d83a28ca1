"""The secret from which the drawn cases come. A course has one, so all students meet the same cases."""

import secrets
from pathlib import Path

from gridlab.course.folder import INSTALLED, Course
from gridlab.files import make_folder, read_text, write_text
from gridlab_kit.course_files import SEED_FILE


def seed_for(course: Course, out: Path, given: str | int | None) -> str:
    """Return the `given` seed, else the one that `out` was graded with, else the course's. `out` keeps it."""
    kept = out / ".resume" / "seed"
    if given is not None:
        seed = str(given)
    elif kept.exists():
        seed = read_text(kept)
    else:
        seed = _seed_of(course)
    write_text(kept, seed)
    return seed


def draw_seed(path: Path) -> None:
    make_folder(path.parent)
    write_text(path, secrets.token_hex() + "\n")


def _seed_of(course: Course) -> str:
    # An installed course lies among Python's libraries, which a notebook can read.
    path = Path.home() / ".gridlab-seed" if course.folder == INSTALLED else course.folder / SEED_FILE
    if not path.exists():
        draw_seed(path)
    return read_text(path).strip()
