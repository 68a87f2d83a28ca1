"""Where the built-in course lies, and where things lie in any course folder."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
INSTALLED = PACKAGE / "course" / "material"
# A wheel has it inside the package, and a checkout beside it.
MATERIAL = INSTALLED if INSTALLED.is_dir() else PACKAGE.parent
CHECKS_FOLDER, PRIVATE_FOLDER = "exercises/checks", "exercises/private"


def is_check(filename: str) -> bool:
    return any(f"/{folder}/" in filename.replace(os.sep, "/") for folder in (CHECKS_FOLDER, PRIVATE_FOLDER))


def is_own_code(filename: str) -> bool:
    """Whether a file is the package's or a course's, and so not a student's."""
    return filename.startswith(f"{PACKAGE}{os.sep}") or is_check(filename)
