"""Hierarchical task networks: split a task until only actions are left, by written methods or by a model."""

from gridlab.errors import NotApplicableError
from gridlab.htn.decomposers import Decomposer, ModelDecomposer, Question, parse_subtasks
from gridlab.htn.domain import Domain
from gridlab.htn.execution import HtnExecution, Replanning
from gridlab.htn.grid import GridDomain, GridPlanner
from gridlab.htn.library import PlanLibrary, SentenceEncoder, StoredPlan
from gridlab.htn.open_tasks import plan_open_task
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.tracking import Belief, Tracking, track_state
from gridlab.htn.tree import Candidate, Node
from gridlab.world.env import GridState
