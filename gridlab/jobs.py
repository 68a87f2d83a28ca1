"""Work that may wait for a model, and that can be cancelled while it does."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import ContextVar, copy_context
from threading import Event, Thread
from typing import Any, TypeVar

Answer = TypeVar("Answer")
_current: ContextVar["Job | None"] = ContextVar("job", default=None)


class Cancelled(KeyboardInterrupt):
    """Whatever survives an interrupt survives this."""


class Job:
    """`model` is whom the work has asked, if anyone, and `error` is how it failed."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.model, self.is_in_background = "", False
        self.news = ""  # the latest that it has had to `tell`
        self.error: BaseException | None = None
        self._work, self._began = work, time.monotonic()
        self._on_asking: Callable[[], object] = lambda: None
        self._ended, self._cancelled = Event(), Future[None]()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def run(self, on_asking: Callable[[], object]) -> None:
        """To the end, in this thread. Only an interrupt can stop it."""
        self._on_asking, token = on_asking, _current.set(self)
        try:
            self._work()
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
        finally:
            _current.reset(token)
            self._ended.set()

    def start(self) -> None:
        """In another thread. Returns once the work has ended, or waits for a model."""
        self.is_in_background, has_news = True, Event()
        in_a_thread(lambda: self.run(has_news.set)).add_done_callback(lambda _: has_news.set())
        has_news.wait()

    def has_ended(self, within: float | None = 0) -> bool:
        return self._ended.wait(within)

    def cancel(self) -> None:
        if not self._cancelled.done():
            self._cancelled.set_result(None)


def waiting_for(model: str, call: Callable[[], Answer]) -> Answer:
    """`call()`. A job that is cancelled meanwhile leaves it behind, as any client may hang."""
    job = _current.get()
    if job is None:
        return call()
    stop_if_cancelled()
    job.model = model
    job._on_asking()
    if not job.is_in_background:
        return call()
    answer = in_a_thread(call)
    wait(list[Future[Any]]([answer, job._cancelled]), return_when=FIRST_COMPLETED)
    stop_if_cancelled()
    return answer.result()


def stop_if_cancelled() -> None:
    """For a call that was left behind, between its tokens or its retries."""
    job = _current.get()
    if job and job._cancelled.done():
        raise Cancelled


def tell(news: str) -> None:
    """Say why there is a wait: in the panel that is waiting, or else on the terminal."""
    job = _current.get()
    if job and job.is_in_background:
        job.news = news
    else:
        print(news, file=sys.stderr, flush=True)  # not stdout, which may be a command's JSON


def in_a_thread(call: Callable[[], Answer]) -> Future[Answer]:
    """Not in a pool, which would keep the process from ending while a call hangs."""
    outcome: Future[Answer] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=[run], daemon=True).start()
    return outcome
