"""Starting an instructor's own course from the built-in one."""

from pathlib import Path

from gridlab.course.folder import SETTINGS_FILE, builtin_course
from gridlab.errors import InputError
from gridlab.files import FilePath, make_folder, write_text
from gridlab_kit.course_files import GLOSSARY, SEED_FILE, grading_files, lesson_files, write_files
from gridlab_kit.grading.seed import draw_seed
from gridlab_kit.handouts import following, source_notebooks
from gridlab_kit.notebooks import notebook_text

_SETTINGS = """\
format: 1
drop_lessons: []  # such as [07, 11]; their exercises go too
drop_tasks: []  # such as [cut_loops]
points: {}  # such as {vote: 4, peeking: 3}
model: ""  # a model's name, such as local, or the one on your server
base_url: ""  # your department's OpenAI-compatible server; never put a key here
"""


def new_course(folder: FilePath) -> Path:
    """Copies the lessons, exercises and checks into a new folder, with a `course.yaml` to edit."""
    root, course = Path(folder), builtin_course()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise InputError(f"{folder} exists already. Name a new or an empty folder.")
    notebooks = source_notebooks(course.folder)
    write_files(root, grading_files(course) | lesson_files(course))
    draw_seed(root / SEED_FILE)
    for name, notebook in notebooks.items():
        make_folder((root / name).parent)
        way_up = "/".join([".."] * name.count("/"))
        write_text(root / name, notebook_text(following(notebook, f'"{way_up}"')))
    write_text(root / GLOSSARY, (course.folder / GLOSSARY).read_text(encoding="utf-8"))
    write_text(root / SETTINGS_FILE, _SETTINGS)
    make_folder(root / "worlds")
    return root
