"""Build the course's website into OUT/site, and the instructor's class sheets into OUT/sheets."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from gridlab.course.folder import load_course
from gridlab.errors import GridlabError, InputError
from gridlab.files import make_folder, read_text, write_text
from gridlab_kit.handouts import write_handouts
from gridlab_kit.site.pages import CHECKOUT, HERE, lessons_of, pages
from gridlab_kit.site.sheets import sheets
from gridlab_kit.site.slides import decks

MARK = ".gridlab-site"
_PACKED_WHEEL = re.compile(r'(?s)PACKED = \\"\\"\\".*?\\"\\"\\"')  # as a notebook's JSON has it


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        make_folder((folder / name).parent)
        write_text(folder / name, text)


def sphinx(builder: str, sources: Path, out: Path) -> None:
    options = ["-q", "-W", "-b", builder, "-c", HERE, "-d", sources.with_suffix(".doctrees"), "-t", builder]
    if subprocess.run([sys.executable, "-m", "sphinx", *map(str, [*options, sources, out])]).returncode:
        raise InputError("The site was not built. Fix what the warnings above name.")


def write_downloads(folder: Path, course: Path | None) -> None:
    """Write the handouts, and each once more as a script for pages.js. The scripts share the packed wheel."""
    for path in write_handouts(folder, course=course):
        text = read_text(path)
        for wheel in _PACKED_WHEEL.findall(text):
            write_text(folder / "wheel.js", f"window.packedWheel = {json.dumps(wheel)};")
        script = f"saveNotebook({json.dumps(path.name)}, {json.dumps(_PACKED_WHEEL.split(text))});"
        write_text(path.with_suffix(".ipynb.js"), script)


def build(out: Path, folder: Path | None, source: str | None) -> None:
    """The old site stays until the new one is whole."""
    course, places = load_course(folder), [out / "site", out / "sheets"]
    for place in places:
        if place.exists() and not (place / MARK).exists():
            raise InputError(f"{place} holds something else, and would be overwritten. Name another --out.")
    lessons = lessons_of(course)
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        write(work / "sheets", sheets(course, lessons))
        write(work / "pages", pages(course, lessons, source))
        write(work / "decks", decks(lessons))
        shutil.copytree(CHECKOUT / "docs" / "images", work / "pages" / "docs" / "images")
        write_downloads(work / "site" / "downloads", folder)
        sphinx("html", work / "pages", work / "site")
        sphinx("revealjs", work / "decks", work / "site" / "slides")
        make_folder(out)
        for place in places:
            (work / place.name / MARK).touch()
            shutil.rmtree(place, ignore_errors=True)
            shutil.move(work / place.name, place)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m gridlab_kit.site", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build"))
    parser.add_argument("--course", type=Path, help="a folder from 'gridlab new-course'")
    parser.add_argument("--source", help="the students' repository on GitHub, as URL@TAG, for Open in Colab")
    arguments = parser.parse_args()
    try:
        build(arguments.out, arguments.course, arguments.source or None)
    except GridlabError as error:
        sys.exit(str(error))
    print(f"Open {arguments.out / 'site' / 'index.html'}. Keep {arguments.out / 'sheets'} to yourself.")
