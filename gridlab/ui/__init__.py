"""Widgets, tables and charts for notebooks. Nothing here plans."""

from importlib import import_module
from typing import Any

from gridlab.ui.charts import Chart, bar_chart, interval_chart, line_chart
from gridlab.ui.diagrams import draw_blocks, draw_probabilities, draw_roads, draw_timeline, draw_tokens
from gridlab.ui.gui import ColabGUI
from gridlab.ui.widgets import Table, animation, picker, show, slider, wall_editor

# These views lie beside what they show, and are imported when they are first used.
LAZY_VIEWS = {
    "gridlab.verify.views": ("Confirmation", "RepairGame", "RuleGame", "rounds_table"),
    "gridlab.verify.diagrams": ("draw_automaton",),
    "gridlab.htn.views": ("HtnGUI", "draw_tree"),
    "gridlab.npc.views": ("ChatGUI",),
    "gridlab.evolve.views": ("Lineage", "draw_torus", "show_evolution"),
}


def __getattr__(name: str) -> Any:
    for module, names in LAZY_VIEWS.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'gridlab.ui' has no attribute {name!r}")
