"""The grader's side of a notebook's process: starting it, hearing it within its time, and ending it."""

import json
import os
import select
import site
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridlab.course.folder import MATERIAL, PACKAGE, PRIVATE_FOLDER, Course
from gridlab.errors import InputError
from gridlab_kit.course_files import public_files, write_files
from gridlab_kit.grading import channel, confinement

_PRIVATE = (PRIVATE_FOLDER, "exercises/solutions")
_SECONDS_TO_START = 120
_GRACE = 2  # seconds past a limit, in which the process can still stop by itself
_CLOCK_FACTOR = 3  # a process that sleeps uses no CPU time, so the clock ends it after so many limits
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "LANG")
# This leaves no name in __main__, which becomes the notebook's.
_START = (
    "__import__('sys').path.insert(0, {root!r});"
    "__import__('importlib').import_module('gridlab_kit.grading.launcher').main()"
)
NOT_STARTED = "The grader's own process didn't start. Run 'gridlab doctor', and try --checks by itself."


@dataclass(frozen=True)
class Settings:
    """`confinement` is "kernel", "user" for root in a container that lacks the kernel's means, or "none"."""

    seed: str
    checks: str | None = None
    exercise: str | None = None
    seconds: float = 10
    megabytes: int = 2_000
    course: str | None = None
    confinement: str = "kernel"


class ProcessEndedError(Exception):
    pass


class OverTimeError(Exception):
    pass


class NotebookProcess:
    """One fork of the launcher. Nothing that it says is trusted."""

    def __init__(
        self, connection: socket.socket, process_id: int, scratch: str, stop: threading.Event
    ) -> None:
        self.scratch = scratch
        self._connection, self._id, self._stop = connection, process_id, stop
        self._heard = bytearray()
        self._cpu_deadline = self._clock_deadline = self._next_look = 0.0
        self.allow(_SECONDS_TO_START)

    def allow(self, seconds: float) -> None:
        """Begin a stretch of work that may take so much CPU time."""
        self._cpu_deadline = self._cpu_seconds() + seconds + _GRACE
        self._clock_deadline = time.monotonic() + _CLOCK_FACTOR * seconds + _GRACE
        self._connection.settimeout(_CLOCK_FACTOR * seconds + _GRACE)

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """For time that the grader spends, and not the notebook."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._clock_deadline += time.monotonic() - began

    def send(self, content: bytes) -> None:
        try:
            channel.send(self._connection, content)
        except OSError:
            raise ProcessEndedError from None

    def receive(self) -> Any:
        size = int.from_bytes(self._read(4))
        if size > channel.MAX_MESSAGE_BYTES:
            raise channel.BadMessageError
        return channel.decoded(self._read(size))

    def _read(self, size: int) -> bytes:
        while len(self._heard) < size:
            self._require_time()
            if select.select([self._connection], [], [], 0.1)[0]:
                more = b""
                with suppress(OSError):
                    more = self._connection.recv(65_536)
                if not more:
                    raise ProcessEndedError
                self._heard += more
        content = bytes(self._heard[:size])
        del self._heard[:size]
        return content

    def _require_time(self) -> None:
        if self._stop.is_set():
            raise InterruptedError
        now = time.monotonic()
        if now > self._next_look:
            self._next_look = now + 0.1
            if now > self._clock_deadline or self._cpu_seconds() > self._cpu_deadline:
                raise OverTimeError

    def _cpu_seconds(self) -> float:
        """Only Linux tells. Elsewhere the clock is the only limit that the grader can enforce."""
        try:
            fields = Path(f"/proc/{self._id}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            return 0
        user_ticks, system_ticks = fields[11:13]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


class Worker:
    """Runs one notebook at a time. `secrets` are further paths that no notebook may read."""

    def __init__(
        self, course: Course, settings: Settings, stop: threading.Event, secrets: Sequence[Path] = ()
    ) -> None:
        self.settings, self._course, self._stop = settings, course, stop
        private = [folder / name for folder in (course.folder, MATERIAL) for name in _PRIVATE]
        self._secrets = [path for path in (*private, *secrets) if path.exists()]
        self._readable = confinement.readable_paths(self._secrets) if settings.confinement == "kernel" else []
        self._launcher: subprocess.Popen[bytes] | None = None
        self._public_course = tempfile.TemporaryDirectory(prefix="gridlab-course-")

    @contextmanager
    def notebook_process(self) -> Iterator[NotebookProcess]:
        if self._launcher is None or self._launcher.poll() is not None:
            self._start()
        ours, theirs = socket.socketpair()
        with ours, _scratch_folder() as scratch:
            with theirs:
                process_id = self._request([theirs.fileno()])
            if not process_id:
                raise InputError(NOT_STARTED)
            try:
                yield NotebookProcess(ours, process_id, scratch, self._stop)
            finally:
                self._request([])

    def close(self) -> None:
        if self._launcher:
            self._control.close()
            self._launcher.kill()
            self._launcher.wait()
        self._public_course.cleanup()

    def _request(self, files: list[int]) -> int:
        """Return the id of the launcher's new fork, or 0."""
        try:
            socket.send_fds(self._control, [b"."], files)
            return int.from_bytes(self._control.recv(4))
        except OSError:
            return 0

    def _start(self) -> None:
        public = Path(self._public_course.name)
        write_files(public, public_files(self._course))
        public.chmod(0o755)
        listable = [str(folder) for folder in confinement.further_import_folders(self._secrets)]
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        environment |= {"PYTHONPATH": os.pathsep.join(listable), "PYTHONUSERBASE": site.getuserbase()}
        environment |= {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_SECONDS_TO_START)
        with theirs:
            self._launcher = subprocess.Popen(
                [sys.executable, "-P", "-c", _START.format(root=str(PACKAGE.parent)), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,
            )
        told = {
            "public_course": str(public),
            "package": self._course.package,
            "readable": [*self._readable, str(public)],
            "listable": listable,
            "confinement": self.settings.confinement,
            "megabytes": self.settings.megabytes,
        }
        assert self._launcher.stdin is not None
        with suppress(BrokenPipeError), self._launcher.stdin as pipe:
            pipe.write(json.dumps(told).encode())


@contextmanager
def _scratch_folder() -> Iterator[str]:
    """`rm` removes folders that are nested too deeply for Python's own clean-up, which would raise."""
    folder = tempfile.mkdtemp(prefix="gridlab-")
    try:
        yield folder
    finally:
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
