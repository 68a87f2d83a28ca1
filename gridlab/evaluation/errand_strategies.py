"""Five strategies from an errand to moves."""

from functools import partial
from pathlib import Path

from gridlab.errors import NoPlanError, ReplyError
from gridlab.evaluation.errands import Errand, Question
from gridlab.evaluation.experiment import Strategy
from gridlab.files import Prompt, filled
from gridlab.llm import Llm
from gridlab.planning import BaselineReader, ModelReader, Reader, RewriteReader, plan_request
from gridlab.solvers import distances_from, shortest_path
from gridlab.verify import BadStep, ModelProposer, RepairLoop, RouteVerifier
from gridlab.world import describe, directions_along

_PROMPT = Path(__file__).with_name("moves.txt")


def strategies(llm: Llm | None = None, *, tries: int = 3, prompt: Prompt = None) -> dict[str, Strategy]:
    """By name: "baseline" and "greedy" and, with a model, "alone", "solver" and "repair".

    The last two get `tries` calls. For "solver", a local model rewrites, and a hosted one gives coordinates.
    The repair loop's verifier has the errand's true formula, as if a person had confirmed it.
    `prompt` replaces the one that asks for moves, in which `{problem}` is filled in.
    """
    found = {
        "baseline": Strategy("rules read, solver routes", partial(_with_solver, BaselineReader())),
        "greedy": Strategy("rules read, nearest first", _nearest_first),
    }
    if llm:
        asking = filled(prompt, _PROMPT)
        # Not the rules first: they have a row of their own.
        reader: Reader
        if llm.is_local:
            reader = RewriteReader(llm, attempts=tries, sure=0)  # nobody is there to answer a question
        else:
            reader = ModelReader(llm, attempts=tries)
        found["alone"] = Strategy("model alone", partial(_alone, llm, asking), llm, 1)
        found["solver"] = Strategy("model reads, solver routes", partial(_with_solver, reader), llm, tries)
        found["repair"] = Strategy(
            "model with a verifier", partial(_repaired, llm, asking, tries), llm, tries, sees_answers=True
        )
    return found


def _with_solver(reader: Reader, errand: Question) -> list[str]:
    return directions_along(plan_request(errand.world, reader.read(errand.text, errand.world)).path)


def _nearest_first(errand: Question) -> list[str]:
    world, request = errand.world, BaselineReader().read(errand.text, errand.world)
    path, left = [world.start], set(range(len(request.stops)))
    while left:
        far = distances_from(world, path[-1], avoid=request.avoid)
        due = (
            stop for stop in left if not any(late == stop and early in left for early, late in request.before)
        )
        _, stop, cell = min((far[cell], stop, cell) for stop in due for cell in request.stops[stop].cells)
        path += shortest_path(world, path[-1], cell, avoid=request.avoid)[1:]
        left.remove(stop)
    return directions_along(path + shortest_path(world, path[-1], world.start, avoid=request.avoid)[1:])


def _proposer(llm: Llm, prompt: str, errand: Question) -> ModelProposer:
    return ModelProposer(llm, f"{describe(errand.world, walls=True)}\n\nTask: {errand.text}", prompt)


def _read(errand: Question, reply: str) -> list[str]:
    steps = RouteVerifier(errand.world, "true").get_plan(reply)
    if not steps:
        raise ReplyError("The reply holds no moves.")
    moves = []
    for step in steps:
        if not isinstance(step, BadStep):
            moves.append(step[-1])  # its last word is the direction
        elif step.line is None:
            moves.append(step.text)  # a step, but not a move: the judge will name it
        else:
            raise ReplyError(f"The reply can't be read as moves: {step.reason}.")
    return moves


def _alone(llm: Llm, prompt: str, errand: Question) -> list[str]:
    return llm.ask_parsed(_proposer(llm, prompt, errand).first_prompt, partial(_read, errand), attempts=1)


def _repaired(llm: Llm, prompt: str, rounds: int, errand: Errand) -> list[str]:
    loop = RepairLoop(RouteVerifier(errand.world, errand.formula), max_rounds=rounds)
    error = loop.run(_proposer(llm, prompt, errand.question)).error
    if error:
        raise error
    if loop.plan is None:
        raise NoPlanError(loop.outcome)
    return _read(errand.question, loop.plan)
