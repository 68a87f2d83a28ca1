"""Verification: prove a plan right or show where it breaks, and let a proposer repair it."""

from gridlab.verify._plan_reader import read_plan
from gridlab.verify._proposers import BaselineProposer, ModelProposer, Proposer, Round
from gridlab.verify._repair import RepairLoop
from gridlab.verify._specification import Specification, confirm, draft_specification
from gridlab.verify._steps import (
    MAX_PLAN_STEPS as MAX_PLAN_STEPS,
    BadStep,
    refuse_long_plan as refuse_long_plan,
)
from gridlab.verify._verdict import Verdict, Verifier, WrongStep, explain
from gridlab.verify.fol._domains import blocksworld, world_to_pddl
from gridlab.verify.fol._language import InvariantLanguage
from gridlab.verify.fol._pddl_verifier import PddlVerifier, check_plan
from gridlab.verify.fol._verifier import FOLVerifier, Transition
from gridlab.verify.ltl._automaton import Automaton, Guard as Guard, spot_available
from gridlab.verify.ltl._direct import holds as holds
from gridlab.verify.ltl._formula import Names as Names, parse_formula as parse_formula
from gridlab.verify.ltl._language import LtlLanguage
from gridlab.verify.ltl._monitor import Monitor as Monitor, Progress as Progress
from gridlab.verify.ltl._roads import RoadVerifier
from gridlab.verify.ltl._routes import RouteVerifier, propositions_of, trace_of
from gridlab.verify.ltl._traces import Difference, automaton, check_trace, compare
from gridlab.verify.ltl._verifier import LTLVerifier

__all__ = [
    "Automaton",
    "BadStep",
    "BaselineProposer",
    "Difference",
    "FOLVerifier",
    "InvariantLanguage",
    "LTLVerifier",
    "LtlLanguage",
    "ModelProposer",
    "PddlVerifier",
    "Proposer",
    "RepairLoop",
    "RoadVerifier",
    "Round",
    "RouteVerifier",
    "Specification",
    "Transition",
    "Verdict",
    "Verifier",
    "WrongStep",
    "automaton",
    "blocksworld",
    "check_plan",
    "check_trace",
    "compare",
    "confirm",
    "draft_specification",
    "explain",
    "propositions_of",
    "read_plan",
    "spot_available",
    "trace_of",
    "world_to_pddl",
]
