"""Putting a widget on the page."""

from IPython.display import display
from ipywidgets import Widget

from gridlab.ui._table import Table
from gridlab.world import Picture

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def show(widget: Widget, still: Picture | Table) -> None:
    """Display a widget, with a picture or table that stands in where widgets don't run, as on GitHub."""
    view = {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}
    standing_in = (
        {"image/svg+xml": still.svg} if isinstance(still, Picture) else {"text/html": still._repr_html_()}
    )
    display({WIDGET_VIEW: view, **standing_in, "text/plain": repr(still)}, raw=True)
