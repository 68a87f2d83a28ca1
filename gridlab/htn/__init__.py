"""Hierarchical task networks: split a task until only actions are left, by written methods or by a model."""

from gridlab.errors import NotApplicableError
from gridlab.htn._decomposers import Decomposer, ModelDecomposer, Question
from gridlab.htn._domain import Domain
from gridlab.htn._encoder import SentenceEncoder
from gridlab.htn._execution import HtnExecution, Replanning
from gridlab.htn._html import tree_html as tree_html
from gridlab.htn._library import PlanLibrary, StoredPlan
from gridlab.htn._open import plan_open_task
from gridlab.htn._parsing import parse_subtasks
from gridlab.htn._plan import HtnPlan
from gridlab.htn._planner import HtnPlanner
from gridlab.htn._tree import SIGNS as SIGNS, Candidate, Node, task_text as task_text
from gridlab.htn.grid._domain import GridDomain, GridPlanner
from gridlab.htn.grid._tracking import Belief, Tracking, track_state
from gridlab.world import GridState

__all__ = [
    "Belief",
    "Candidate",
    "Decomposer",
    "Domain",
    "GridDomain",
    "GridPlanner",
    "GridState",
    "HtnExecution",
    "HtnPlan",
    "HtnPlanner",
    "ModelDecomposer",
    "Node",
    "NotApplicableError",
    "PlanLibrary",
    "Question",
    "Replanning",
    "SentenceEncoder",
    "StoredPlan",
    "Tracking",
    "parse_subtasks",
    "plan_open_task",
    "track_state",
]
