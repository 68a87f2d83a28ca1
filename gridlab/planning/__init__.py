"""From an instruction to a request, from a request to a plan, and from a plan to a walk."""

from gridlab.language.request import Request, Stop
from gridlab.planning.execution import Execution
from gridlab.planning.model_reader import ModelReader, default_prompt
from gridlab.planning.plan import Plan, Visit, plan_request
from gridlab.planning.planner import TaskPlanner
from gridlab.planning.readers import BaselineReader, Reader, RewriteReader, RulesFirstReader
from gridlab.planning.scoring import LabelledInstruction, Outcome, Score, labelled_instructions, score
