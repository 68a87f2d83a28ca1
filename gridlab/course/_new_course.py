"""Starting an instructor's own course from the built-in one."""

from pathlib import Path

from gridlab._files import FilePath, make_folder, write_text, writing
from gridlab.course._course import SETTINGS_FILE, builtin_course
from gridlab.course._handouts import GLOSSARY, following, source_notebooks
from gridlab.course._notebooks import notebook_text
from gridlab.errors import InputError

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
    for name, content in course.files(private=True).items():
        make_folder((root / name).parent)
        with writing(root / name):
            (root / name).write_bytes(content)
    for name, notebook in notebooks.items():
        make_folder((root / name).parent)
        way_up = "/".join([".."] * name.count("/"))
        write_text(root / name, notebook_text(following(notebook, f'"{way_up}"')))
    write_text(root / GLOSSARY, (course.folder / GLOSSARY).read_text(encoding="utf-8"))
    write_text(root / SETTINGS_FILE, _SETTINGS)
    make_folder(root / "worlds")
    return root
