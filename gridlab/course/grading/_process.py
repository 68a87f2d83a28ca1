"""The grader's side of a worker process, whose forks can't outlive their notebook."""

import json
import os
import secrets
import select
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SECONDS_TO_START, _GRACE = 120, 3
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LANG")
_START = "__import__('importlib').import_module('gridlab.course.grading._worker').main()"  # it leaves no name


@dataclass(frozen=True)
class Settings:
    seed: str
    checks: str | None = None
    exercise: str | None = None
    seconds: float = 10
    megabytes: int = 2_000
    course: str | None = None


class Worker:
    """For one notebook at a time. It starts when it is first needed, and again if a notebook kills it."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self.settings, self.stop, self._tag = settings, stop, secrets.token_hex()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: dict[str, Any], deadline: float) -> tuple[list[dict[str, Any]], str]:
        """The events of one fork, and why it ended if that was too soon."""
        with tempfile.TemporaryDirectory(prefix="gridlab-", ignore_cleanup_errors=True) as folder:
            events, scratch = Path(folder, "events"), Path(folder, "scratch")
            scratch.mkdir()
            events.touch()
            self._send({**job, "events": str(events), "scratch": str(scratch)})
            heard, size, patience = b"", 0, time.monotonic() + _SECONDS_TO_START
            try:
                while not heard.endswith(b"\n\n") and time.monotonic() < min(patience, deadline):
                    if self.stop.is_set():
                        raise InterruptedError
                    heard += self._listen(0.05)
                    if size != (size := events.stat().st_size if events.exists() else size):
                        patience = time.monotonic() + self.settings.seconds + _GRACE
                stalled = not heard.endswith(b"\n\n")
            finally:
                self._end(heard)
            told: list[dict[str, Any]] = []
            with suppress(OSError, ValueError):  # a kill can cut the last line short
                told.extend(map(json.loads, events.read_text(encoding="utf-8").splitlines()))
        timed_out = f"No result after {self.settings.seconds:g} seconds."
        return told, timed_out if stalled else "It ended the Python process."

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(BrokenPipeError), process:  # this closes its pipes, and waits
                pass

    def _send(self, job: dict[str, Any]) -> None:
        lines = [job]
        if self._process is None:
            environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
            environment |= {
                "GRIDLAB_RUN": self._tag,
                "MPLBACKEND": "agg",
                "PYTHONUSERBASE": site.getuserbase(),
            }
            environment |= {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
            lines.insert(0, vars(self.settings))
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write("".join(json.dumps(line) + "\n" for line in lines).encode())
            self._process.stdin.flush()

    def _listen(self, seconds: float) -> bytes:
        assert self._process is not None and self._process.stdout is not None
        if not select.select([self._process.stdout], [], [], seconds)[0]:
            return b""
        if heard := os.read(self._process.stdout.fileno(), 100):
            return heard
        self.close()
        return b"\n\n"

    def _end(self, heard: bytes) -> None:
        """The fork's group and, on Linux, any descendant that left it. Those carry this worker's tag."""
        if fork := heard.partition(b"\n")[0]:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(int(fork), signal.SIGKILL)
        if not heard.endswith(b"\n\n") and not (fork and self._listen(_GRACE)):
            self.close()
        spared = self._process and str(self._process.pid)
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                is_tagged = f"GRIDLAB_RUN={self._tag}".encode() in environment.read_bytes()
                if is_tagged and environment.parent.name != spared:
                    os.kill(int(environment.parent.name), signal.SIGKILL)
