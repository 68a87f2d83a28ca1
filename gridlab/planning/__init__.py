"""From an instruction to a request, from a request to a plan, and from a plan to a walk."""

from gridlab.language import Request, Stop
from gridlab.planning._execution import Execution
from gridlab.planning._model_reader import ModelReader, default_prompt
from gridlab.planning._plan import (
    Plan,
    Visit,
    as_they_come as as_they_come,
    off_limits as off_limits,
    plan_request,
    where as where,
)
from gridlab.planning._planner import READERS as READERS, TaskPlanner
from gridlab.planning._reader import BaselineReader, Reader
from gridlab.planning._rewrite_reader import RewriteReader, RulesFirstReader
from gridlab.planning._scoring import LabelledInstruction, Outcome, Score, labelled_instructions, score

__all__ = [
    "BaselineReader",
    "Execution",
    "LabelledInstruction",
    "ModelReader",
    "Outcome",
    "Plan",
    "Reader",
    "Request",
    "RewriteReader",
    "RulesFirstReader",
    "Score",
    "Stop",
    "TaskPlanner",
    "Visit",
    "default_prompt",
    "labelled_instructions",
    "plan_request",
    "score",
]
