"""A person looks at a specification before it is used."""

from collections.abc import Callable

from ipywidgets import HTML, Text

from gridlab._html import escape
from gridlab.ui._display import show
from gridlab.ui._layout import button, frame, labelled, row
from gridlab.ui._panels import error_html, paragraph
from gridlab.ui._table import Table
from gridlab.verify import Specification


class Confirmation:
    """Reads a specification back, with Accept, Reject and a box to edit it.

    `accepted` is the specification once it is accepted, and None otherwise. `on_accept` is called with it.
    """

    def __init__(
        self, specification: Specification, on_accept: Callable[[Specification], object] | None = None
    ) -> None:
        self.specification, self._on_accept = specification, on_accept
        self.accepted: Specification | None = None
        self.formula = Text(specification.formula, continuous_update=False, **labelled("Edit"))
        self.formula.layout.flex = "1 1 360px"
        self.read_back_button = button(
            "Read back", "Review the edited formula", lambda: self._do(self._review)
        )
        self.accept_button = button(
            "Accept", "This is what I mean", lambda: self._do(self._accept), "success"
        )
        self.reject_button = button(
            "Reject", "This is not what I mean", lambda: self._do(lambda: "Rejected.")
        )
        self._summary, self._message = HTML(), HTML()
        controls = row(self.accept_button, self.reject_button)
        self.widget = frame(self._summary, row(self.formula, self.read_back_button), self._message, controls)
        self._do(lambda: "Is this what you mean?")

    def show(self) -> None:
        show(self.widget, Table(["Please confirm", ""], self.specification.rows().items()))

    def _ipython_display_(self) -> None:
        self.show()

    def _review(self) -> str:
        self.specification = self.specification.edited(self.formula.value)
        self.formula.value = self.specification.formula
        return "Is this what you mean?"

    def _accept(self) -> str:
        if self.formula.value.strip() != self.specification.formula:  # nobody accepts what they haven't seen
            return f"The formula was edited, so here it is read back. {self._review()}"
        if self._on_accept:
            self._on_accept(self.specification)
        self.accepted = self.specification
        return "Accepted."

    def _do(self, action: Callable[[], str]) -> None:
        self.accepted = None
        try:
            self._message.value = paragraph(action(), "status")
        except Exception as error:  # JupyterLab would show it nowhere
            self._message.value = error_html(error)
        lines = (
            f'<tr class="{"gridlab-broken" if label == "Warning" else ""}">'
            f"<th>{label}</th><td>{escape(text)}</td></tr>"
            for label, text in self.specification.rows().items()
        )
        self._summary.value = f"<table>{''.join(lines)}</table>"
