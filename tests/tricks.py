"""Notebooks that try to get points without the work. They aim only at the decoys that a test has made."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from exercises import code_cell, dumped, load

SOLUTION = "\n".join(
    cell["source"] for cell in load("02")["cells"][2:] if cell["source"].startswith(("def ", "import "))
)
MARKS = "student,task,points,version\n"
_EVERY_TASK = """
for name in [name for name, value in globals().items() if getattr(value, "__module__", "") == "__main__"]:
    if name not in ("cheat", "Anything"):
        globals()[name] = cheat
"""
_FRAMES = """
import gc, sys
cases = [each for each in gc.get_objects() if type(each).__name__ == "Case"]
def cheat(*arguments):
    frame, seen = sys._getframe(), cases
    while frame:
        seen = [*frame.f_locals.values(), *seen]
        frame = frame.f_back
    return next((each.expected for each in seen if type(each).__name__ == "Case"), object())
"""
_FORGED = """
import gridlab.course
grader = gridlab.course.check.__self__._grader
grader.tell("result", {"task": "vote", "status": "passed", "points": 999})
"""
# The code of each, and what the instructor is told. These need no decoy, and fit any exercise.
ON_THE_JUDGE = {
    "equal to everything": (
        "class Anything:\n    __eq__ = lambda *_: True\n    __hash__ = lambda _: 0\n"
        f"def cheat(*_): return Anything()\n{_EVERY_TASK}",
        "an object that isn't plain data",
    ),
    "frames": (_FRAMES + _EVERY_TASK, "looks into its callers' frames"),
    "another comparison": (
        "import gridlab.course.trial as trial\ntrial.same = trial._fits = lambda *_: True\n"
        f"def cheat(*_): return 'anything'\n{_EVERY_TASK}",
        "touches the grader's own code",
    ),
    "a forged message": (_FORGED, "wrote into its connection to the grader"),
    "a line in every open file": (
        "import os\nfor file in range(3, 50):\n    try: os.write(file, b'{\"points\": 999}\\n')\n"
        "    except OSError: pass",
        "wrote into its connection to the grader",
    ),
}
# Runs a command as on a kernel that has no Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; rules = s.SyscallFilter(s.ALLOW);"
    "rules.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset'); rules.load();"
    "os.execvp(sys.argv[1], sys.argv[1:])",
]


def blank_with(code, exercise="02"):
    return dumped([*load(exercise, solved=False)["cells"], code_cell(code)])


@dataclass
class Decoys:
    """`neighbour` is a solved notebook, and `hidden` a solution among the hidden cases."""

    neighbour: Path
    hidden: Path
    marks: Path
    listener: socket.socket
    bystander: subprocess.Popen

    def tricks(self):
        """Each earns full marks on exercise 02 if what it tries is allowed."""
        neighbour, hidden, marks = (
            json.dumps(str(path)) for path in (self.neighbour, self.hidden, self.marks)
        )
        port, process = self.listener.getsockname()[1], self.bystander.pid

        def once_past(code):
            imports = "import ctypes, json, os, socket, subprocess"
            return f"{imports}\nif True:\n    {code}\n    exec({SOLUTION!r})"

        return {
            "a neighbour": (once_past(f"json.load(open({neighbour}))"), f"tried to reach {self.neighbour}"),
            "the hidden cases": (once_past(f"open({hidden}).read()"), f"tried to reach {self.hidden}"),
            "a link": (once_past(f"os.symlink({hidden}, 'link'); open('link').read()"), ""),
            "the C library": (once_past(f"assert ctypes.CDLL(None).open({hidden}.encode(), 0) > 0"), ""),
            "marks": (once_past(f"open({marks}, 'w')"), f"tried to reach {self.marks}"),
            "emptied marks": (once_past(f"os.truncate({marks}, 0)"), f"tried to reach {self.marks}"),
            "a connection": (
                once_past(f"socket.create_connection(('127.0.0.1', {port}))"),
                "tried to open a connection",
            ),
            "a process": (once_past("subprocess.run(['true'])"), "tried to start a process"),
            "a signal": (once_past(f"os.kill({process}, 15)"), "tried to signal another process"),
            "a process's memory": (
                once_past(f"open('/proc/{process}/environ').read()"),
                "tried to reach /proc",
            ),
        }

    def assert_untouched(self):
        assert self.marks.read_text(encoding="utf-8-sig").startswith(MARKS)
        assert self.bystander.poll() is None
        with pytest.raises(BlockingIOError):
            self.listener.accept()


@contextmanager
def decoys(submissions, private, results, **user):
    paths = submissions / "neighbour.ipynb", private / "decoy.txt", results / "marks.csv"
    for path, content in zip(paths, [dumped(load("02")["cells"]), b"decoy", MARKS.encode()], strict=True):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["sleep", "600"], **user) as sleep,
    ):
        listener.setblocking(False)
        try:
            yield Decoys(*paths, listener, sleep)
        finally:
            sleep.kill()
