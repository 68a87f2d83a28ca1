"""Widgets, tables and charts for notebooks. Nothing here plans."""

from gridlab.ui._automata import draw_automaton
from gridlab.ui._charts import Chart, bar_chart, interval_chart, line_chart
from gridlab.ui._chat import ChatGUI
from gridlab.ui._confirmation import Confirmation
from gridlab.ui._diagrams import draw_blocks, draw_roads
from gridlab.ui._display import show
from gridlab.ui._evolution import Lineage, draw_torus, show_evolution
from gridlab.ui._gui import ColabGUI
from gridlab.ui._htn_gui import HtnGUI
from gridlab.ui._repair import RepairGame, RuleGame, rounds_table
from gridlab.ui._slider import slider
from gridlab.ui._table import Table
from gridlab.ui._timeline import draw_timeline
from gridlab.ui._tokens import draw_probabilities, draw_tokens
from gridlab.ui._trees import draw_tree, tracking_table
from gridlab.ui._wall_editor import wall_editor

__all__ = [
    "Chart",
    "ChatGUI",
    "ColabGUI",
    "Confirmation",
    "HtnGUI",
    "Lineage",
    "RepairGame",
    "RuleGame",
    "Table",
    "bar_chart",
    "draw_automaton",
    "draw_blocks",
    "draw_probabilities",
    "draw_roads",
    "draw_timeline",
    "draw_tokens",
    "draw_torus",
    "draw_tree",
    "interval_chart",
    "line_chart",
    "rounds_table",
    "show",
    "show_evolution",
    "slider",
    "tracking_table",
    "wall_editor",
]
