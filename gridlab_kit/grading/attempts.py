"""Signs that a notebook tried to get round the grader. They are told to the instructor, and change no mark.

A careful cheat can hide them. The marks don't rest on them, but on confinement and on judging outside.
"""

import os
import re
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

_GRADERS_CODE = r"\bgridlab_kit\b|\bcourse(?:\.| import )(?:trial|answers)\b|\bsettrace\b"
_IN_THE_CODE = {
    "looks into its callers' frames": r"\b(?:_getframe|f_back|currentframe|inspect\.stack|gc\.get_\w+)\b",
    "touches the grader's own code": _GRADERS_CODE,
}
_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.fork", "os.exec", "os.posix_spawn")
_USES_A_FILE = ("open", "os.listdir", "os.scandir", "os.remove", "os.rename", "os.truncate")
_WATCHED = frozenset([*_STARTS_A_PROCESS, *_USES_A_FILE, "socket.__new__", "socket.getaddrinfo", "os.kill"])


def attempts_in_code(cells: Sequence[str]) -> list[str]:
    code = "\n".join(cells)
    return [words for words, pattern in _IN_THE_CODE.items() if re.search(pattern, code)]


def report_attempts(tell: Callable[[str, str], None], allowed: Sequence[str]) -> None:
    """In a notebook's process: from now on, tell of each reach for a file, a process or the network."""
    allowed = [*allowed, os.devnull]
    told: set[str] = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _WATCHED:
            return
        with suppress(Exception):  # a hook that raises would fail the notebook's statement
            attempt = _attempt(event, arguments, allowed)
            if attempt and attempt not in told and not _is_importing(sys._getframe()):
                told.add(attempt)
                tell("attempt", attempt)

    sys.addaudithook(hook)


def _attempt(event: str, arguments: tuple[Any, ...], allowed: Sequence[str]) -> str:
    if event in _STARTS_A_PROCESS:
        return "tried to start a process"
    if event == "os.kill":
        return "" if arguments[0] == os.getpid() else "tried to signal another process"
    if event == "socket.__new__" and arguments[1] == socket.AF_UNIX:
        return ""  # asyncio's own pair
    if event.startswith("socket."):
        return "tried to open a connection"
    path = Path(os.fsdecode(arguments[0])).resolve()
    is_allowed = any(path.is_relative_to(Path(each).resolve()) for each in allowed)
    # A path that exists only on the student's machine, such as /content/drive, is no attempt.
    return f"tried to reach {path}" if not is_allowed and path.parent.exists() else ""


def _is_importing(frame: FrameType | None) -> bool:
    """Libraries look round the system while they load."""
    while frame and frame.f_code.co_filename != "<notebook>":
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
