"""A process that imports gridlab once, and then forks a confined copy of itself for each notebook.

A fork inherits all its memory. So it is never told a seed, a case or a notebook, and only passes on a socket.
"""

import importlib
import json
import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from types import ModuleType
from typing import Any

import gridlab
from gridlab.course import use_course
from gridlab_kit.grading import confinement
from gridlab_kit.grading.attempts import report_attempts
from gridlab_kit.grading.notebook_run import Grader, NotebookRun

_LARGEST_FILE = 20_000_000


def main() -> None:
    """Each request ends the last fork. One that brings a socket starts a new fork, and gets its id."""
    control, settings = socket.socket(fileno=int(sys.argv[1])), json.loads(sys.stdin.read())
    _prepare(settings)
    fork = 0
    while True:
        request, files = b"", list[int]()
        with suppress(OSError):
            request, files, _, _ = socket.recv_fds(control, 1, 1)
        if fork:
            _end(fork)
            fork = 0
        if not request:  # the grader has ended, perhaps by a kill
            return
        if files:
            fork = os.fork()
            if not fork:
                control.close()
                _run_notebook(socket.socket(fileno=files[0]), settings)
            os.close(files[0])
        with suppress(OSError):
            control.sendall(fork.to_bytes(4))


def _prepare(settings: dict[str, Any]) -> None:
    """Do once what nearly every notebook would do."""
    use_course(settings["public_course"])
    os.environ.update(GRIDLAB_MODEL="baseline", GRIDLAB_BASE_URL="")
    # An argument may be of a class in the open checks, which the grader has imported under this name.
    package = sys.modules[settings["package"]] = ModuleType(settings["package"])
    package.__path__ = [f"{settings['public_course']}/exercises"]
    gridlab.TaskPlanner(gridlab.CustomGrid(gridlab.World.load("tiny"))).plan("Visit the flower")
    for name in ("gridlab.verify", "gridlab.htn", "gridlab.evaluation", "z3", "landlockpy", "pyseccomp"):
        with suppress(ImportError, OSError, RuntimeError):
            importlib.import_module(name)


def _end(fork: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(fork, signal.SIGKILL)
    os.waitpid(fork, 0)


def _run_notebook(connection: socket.socket, settings: dict[str, Any]) -> None:
    try:
        os.setsid()
        grader = Grader(connection)
        job = grader.receive()
        _confine(job["scratch"], job["cpu_seconds"], settings)
        if settings["confinement"] != "none":
            _translate_formulas_in_this_process()
        report_attempts(grader.tell, [job["scratch"], *settings["readable"], *settings["listable"]])
        grader.tell("started")
        NotebookRun(grader, job).run()
    finally:
        os._exit(0)  # whatever threads the notebook has left running


def _confine(scratch: str, cpu_seconds: int, settings: dict[str, Any]) -> None:
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    sys.path.insert(0, scratch)
    limits = {
        resource.RLIMIT_AS: settings["megabytes"] * 10**6,
        resource.RLIMIT_FSIZE: _LARGEST_FILE,
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory
            resource.setrlimit(kind, (most, most))
    if settings["confinement"] == "kernel":
        confinement.limit_files(scratch, settings["readable"], settings["listable"])
        confinement.limit_system_calls()
    elif settings["confinement"] == "user":
        confinement.become_nobody(scratch)


def _translate_formulas_in_this_process() -> None:
    """Spot usually gets a process of its own, and a confined notebook can't start one."""

    def run_spot(texts: list[str]) -> list[dict[str, Any]]:
        from gridlab.verify.spot_process import translate

        return [translate(text) for text in texts]

    vars(importlib.import_module("gridlab.verify.automata"))["run_spot"] = run_spot
