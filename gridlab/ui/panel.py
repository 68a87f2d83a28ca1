"""What all panels share. A control sends an event, and then the panel is drawn from its state."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import count
from pathlib import Path

from ipywidgets import HTML, Widget

from gridlab.jobs import Job
from gridlab.ui.widgets import error_html, from_the_page, paragraph

Event = Callable[[], object]


class Panel(ABC):
    widget: Widget
    _can_poll = False  # whether a clock in the page calls `_collect`

    def __init__(self) -> None:
        self._job: Job | None = None
        self._error: BaseException | None = None  # of the latest event
        self._notice = ""
        self._alert = HTML()

    @property
    def error(self) -> BaseException | None:
        """What is wrong, as the panel shows it."""
        return self._error or self._fault

    @abstractmethod
    def show(self) -> None: ...

    def _ipython_display_(self) -> None:
        self.show()

    @property
    def _fault(self) -> BaseException | None:
        """What stays wrong from one event to the next."""
        return None

    @abstractmethod
    def _draw(self) -> None:
        """Set every widget from the state."""

    def _do(self, event: Event) -> None:
        """Code waits for its event. A click that needs a model doesn't, so that Cancel can be heard."""
        waits = self._job and self._job.is_in_background and not from_the_page.get()
        if self._job and not self._job.has_ended(within=None if waits else 0):
            return
        self._error, self._notice, self._job = None, "", Job(event)
        if self._can_poll and from_the_page.get():
            self._job.start()
        else:
            self._job.run(on_asking=self._refresh)
        self._collect()

    def _collect(self) -> None:
        if self._job and self._job.has_ended():
            self._error = self._job.error
            if self._error is self._fault:  # that is shown already
                self._error = None
            self._job = None
        self._refresh()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job.has_ended(within=1)
            self._collect()

    def _refresh(self) -> None:
        try:
            self._draw()
        except Exception as error:  # JupyterLab would show it nowhere
            self._error = self._error or error
        errors = [error_html(error) for error in (self._fault, self._error) if error and not self._job]
        self._alert.value = "".join(errors) + (paragraph(self._notice, "notice") if self._notice else "")

    def _save(self, write: Callable[[Path], object], name: str, suffix: str) -> None:
        """Never over an existing file."""
        path, numbers = Path(name + suffix), count(2)
        while path.exists():
            path = Path(f"{name}-{next(numbers)}{suffix}")
        write(path)
        self._notice = (
            f"Saved as {path}, in the notebook's folder. On Colab, download it from the Files pane."
        )
