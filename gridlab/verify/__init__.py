"""Verification: prove a plan right or show where it breaks, and let a proposer repair it."""

from gridlab.verify.automata import Automaton, spot_available
from gridlab.verify.fol import FOLVerifier, Transition
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, holds
from gridlab.verify.invariants import InvariantLanguage
from gridlab.verify.ltl import Difference, LTLVerifier, automaton, check_trace, compare
from gridlab.verify.ltl_language import LtlLanguage
from gridlab.verify.pddl_verifier import PddlVerifier, check_plan
from gridlab.verify.problems import blocksworld, world_to_pddl
from gridlab.verify.repair import BaselineProposer, ModelProposer, Proposer, RepairLoop, Round
from gridlab.verify.routes import RoadVerifier, RouteVerifier, propositions_of, trace_of
from gridlab.verify.specification import Specification, confirm, draft_specification
from gridlab.verify.steps import BadStep, read_plan
from gridlab.verify.verdict import Verdict, Verifier, WrongStep, explain
