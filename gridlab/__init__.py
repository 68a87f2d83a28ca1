"""gridlab: a language model proposes, an algorithm optimises, and a verifier decides."""

from importlib import import_module
from typing import Any

from gridlab import errors, language, llm, logs, planning, solvers, world
from gridlab.errors import GridlabError
from gridlab.llm import Llm, connect
from gridlab.planning import Plan, Request, Stop, TaskPlanner
from gridlab.world import CustomGrid, World

__version__ = "0.1.0"

# Planning a tour needs none of these folders, so each is imported when it is first used.
LAZY_FOLDERS = ("ui", "course", "verify", "htn", "npc", "evolve", "evaluation")


def __getattr__(name: str) -> Any:
    if name in LAZY_FOLDERS:
        return import_module(f"gridlab.{name}")
    if name == "ColabGUI":
        return import_module("gridlab.ui").ColabGUI
    raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
