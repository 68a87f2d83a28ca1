"""A person looks at a specification before it is used."""

from collections.abc import Callable

from ipywidgets import HTML, Text

from gridlab._html import escape
from gridlab.ui._display import show
from gridlab.ui._layout import button, frame, labelled, row, set_class
from gridlab.ui._panel import Panel
from gridlab.ui._paragraphs import paragraph
from gridlab.ui._table import Table
from gridlab.verify import Specification

Listener = Callable[[Specification], object]
_STATUS = {
    "open": "Is this what you mean?",
    "edited": "The formula was edited. Press Read back to see what it means now.",
    "accepted": "Accepted.",
    "rejected": "Rejected.",
}


class Confirmation(Panel):
    """Reads a specification back, with Accept, Reject and a box to edit it.

    `accepted` is the specification while it is accepted, and None otherwise. `on_accept` is called with it,
    and `on_withdraw` when an edit or Reject takes it back.
    """

    def __init__(
        self,
        specification: Specification,
        on_accept: Listener | None = None,
        *,
        on_withdraw: Listener | None = None,
    ) -> None:
        super().__init__()
        self.specification, self._on_accept, self._on_withdraw = specification, on_accept, on_withdraw
        self.accepted: Specification | None = None
        self._is_rejected = False
        self._watchers: list[Callable[[], object]] = []
        self.formula = Text(specification.formula, **labelled("Edit"))
        self.formula.layout.flex = "1 1 360px"
        self.formula.observe(self._note_an_edit, "value")
        self.read_back_button = button(
            "Read back", "Review the edited formula", lambda: self._do(self._review)
        )
        self.accept_button = button(
            "Accept", "This is what I mean", lambda: self._do(self._accept), "success"
        )
        self.reject_button = button("Reject", "This is not what I mean", lambda: self._do(self._reject))
        self._summary, self._status = HTML(), HTML()
        edit, controls = row(self.formula, self.read_back_button), row(self.accept_button, self.reject_button)
        self.widget = frame(self._summary, edit, self._status, self._alert, controls)
        self._refresh()

    @property
    def state(self) -> str:
        """One of open, edited, accepted and rejected."""
        if self._is_rejected:
            return "rejected"
        return "edited" if self._is_edited else "accepted" if self.accepted else "open"

    def show(self) -> None:
        show(self.widget, Table(["Please confirm", ""], self.specification.rows().items()))

    def watch(self, watcher: Callable[[], object]) -> None:
        """Call `watcher` after each event in this panel."""
        self._watchers.append(watcher)

    @property
    def _is_edited(self) -> bool:
        return str(self.formula.value).strip() != self.specification.formula.strip()

    def _note_an_edit(self, _: object) -> None:
        if not self._job:  # else it is the read-back's own spelling
            self._is_rejected = False
            self._do(lambda: self._withdraw() if self._is_edited else None)

    def _review(self) -> None:
        if self._is_edited:
            self.specification = self.specification.edited(self.formula.value)
            self.formula.value, self._is_rejected = self.specification.formula, False

    def _accept(self) -> None:
        if self._is_edited:  # nobody accepts what they haven't seen
            self._review()
            self._notice = "The formula was edited, so here it is read back."
        elif not self.accepted:
            if self._on_accept:
                self._on_accept(self.specification)
            self.accepted, self._is_rejected = self.specification, False

    def _reject(self) -> None:
        self._is_rejected = True
        self._withdraw()

    def _withdraw(self) -> None:
        withdrawn, self.accepted = self.accepted, None
        if withdrawn and self._on_withdraw:
            self._on_withdraw(withdrawn)

    def _draw(self) -> None:
        self._status.value = paragraph(_STATUS[self.state], "status")
        set_class(self._summary, "gridlab-stale", self._is_edited)
        lines = (
            f'<tr class="{"gridlab-broken" if label == "Warning" else ""}">'
            f"<th>{label}</th><td>{escape(text)}</td></tr>"
            for label, text in self.specification.rows().items()
        )
        self._summary.value = f"<table>{''.join(lines)}</table>"
        for watcher in self._watchers:
            watcher()
