"""gridlab: a language model proposes, an algorithm optimises."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gridlab import errors, language, llm, logs, planning, solvers, verify, world
from gridlab.errors import GridlabError
from gridlab.llm import Llm, connect
from gridlab.planning import Plan, Request, Stop, TaskPlanner
from gridlab.world import CustomGrid, World

if TYPE_CHECKING:
    from gridlab import course, evaluation, evolve, htn, npc, ui
    from gridlab.ui import ColabGUI

__version__ = "0.1.0"
__all__ = [
    "ColabGUI",
    "CustomGrid",
    "GridlabError",
    "Llm",
    "Plan",
    "Request",
    "Stop",
    "TaskPlanner",
    "World",
    "connect",
    "course",
    "errors",
    "evaluation",
    "evolve",
    "htn",
    "language",
    "llm",
    "logs",
    "npc",
    "planning",
    "solvers",
    "ui",
    "verify",
    "world",
]


def __getattr__(name: str) -> Any:
    # These are slow to import, and planning a tour needs none of them.
    if name in ("htn", "npc", "evolve", "ui", "evaluation", "course"):
        return import_module(f"gridlab.{name}")
    if name == "ColabGUI":
        return import_module("gridlab.ui").ColabGUI
    raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
