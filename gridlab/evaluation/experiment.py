"""Five strategies from an errand to moves, and running them within a budget."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from gridlab.errors import InputError, ModelError, NoPlanError, ReplyError
from gridlab.evaluation.errands import Errand, judge
from gridlab.evaluation.results import Attempt, Evaluation
from gridlab.evaluation.saved import Answer, SavedAnswers, UnsavedError
from gridlab.files import FilePath, Prompt, filled
from gridlab.journal import fingerprint
from gridlab.llm import Budget, Llm
from gridlab.planning import BaselineReader, ModelReader, Reader, RewriteReader, plan_request
from gridlab.solvers import distances_from, shortest_path
from gridlab.text import count_of, shortened
from gridlab.verify import BadStep, ModelProposer, RepairLoop, RouteVerifier
from gridlab.world import describe
from gridlab.world.cells import DIRECTIONS, MAX_PLAN_STEPS, directions_along

_PROMPT = Path(__file__).with_name("moves.txt")


@dataclass(frozen=True)
class Strategy:
    """`solve(errand)` gives moves such as "left", in at most `most_calls` calls of its `llm`.

    It should read only the errand's `world` and `text`. It refuses by raising NoPlanError.
    """

    name: str
    solve: Callable[[Errand], Sequence[str]]
    llm: Llm | None = None
    most_calls: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.llm, Llm | None) or bool(self.llm) != (self.most_calls > 0):
            raise InputError(
                f"The strategy {self.name!r} needs both an llm from connect() and most_calls, or neither."
            )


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
            "model with a verifier", partial(_repaired, llm, asking, tries), llm, tries
        )
    return found


def _with_solver(reader: Reader, errand: Errand) -> list[str]:
    return directions_along(plan_request(errand.world, reader.read(errand.text, errand.world)).path)


def _nearest_first(errand: Errand) -> list[str]:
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


def _proposer(llm: Llm, prompt: str, errand: Errand) -> ModelProposer:
    return ModelProposer(llm, f"{describe(errand.world, walls=True)}\n\nTask: {errand.text}", prompt)


def _read(errand: Errand, reply: str) -> list[str]:
    steps = RouteVerifier(errand.world, "true").get_plan(reply)
    if not steps:
        raise ReplyError("The reply holds no moves.")
    unclear = [step for step in steps if isinstance(step, BadStep) and step.line is not None]
    if unclear:
        raise ReplyError(f"The reply can't be read as moves: {unclear[0].reason}.")
    return [step.text if isinstance(step, BadStep) else step[-1] for step in steps]


def _alone(llm: Llm, prompt: str, errand: Errand) -> list[str]:
    return llm.ask_parsed(_proposer(llm, prompt, errand).first_prompt, partial(_read, errand), attempts=1)


def _repaired(llm: Llm, prompt: str, rounds: int, errand: Errand) -> list[str]:
    loop = RepairLoop(RouteVerifier(errand.world, errand.formula), max_rounds=rounds)
    error = loop.run(_proposer(llm, prompt, errand)).error
    if error:
        raise error
    if loop.plan is None:
        raise NoPlanError(loop.outcome)
    return _read(errand, loop.plan)


class Interrupted(KeyboardInterrupt):
    """An interrupt goes on to stop the cell. `evaluation` has the errands that were finished by then."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self.evaluation = evaluation


def evaluate(
    errands: Errand | Iterable[Errand],
    strategies: Strategy | Iterable[Strategy] | Mapping[str, Strategy],
    *,
    max_calls: int = 140,
    path: FilePath | None = None,
    progress: bool = True,
) -> Evaluation:
    """Each errand goes to every strategy, so even after an early stop all have had the same ones.

    With a `path`, each answer of a model is saved, and is not paid for again while its prompts and the
    model's settings stay the same. `max_calls` bounds this run.
    """
    from tqdm import tqdm

    if isinstance(errands, Errand):
        errands = [errands]
    else:
        errands = list(errands)
    if isinstance(strategies, Strategy):
        strategies = [strategies]
    chosen = list(strategies.values() if isinstance(strategies, Mapping) else strategies)
    if not all(isinstance(strategy, Strategy) for strategy in chosen):
        raise InputError(
            "Take strategies from strategies(llm), or wrap a function: Strategy('its name', function)."
        )
    if not chosen or len({strategy.name for strategy in chosen}) < len(chosen):
        raise InputError("Give at least one strategy, and each a name of its own.")
    saved = SavedAnswers(path)
    models = list(dict.fromkeys(strategy.llm for strategy in chosen if strategy.llm))
    budget = Budget(max_calls, advice="Raise max_calls.", command_advice="Raise --max-calls.")

    def answer(strategy: Strategy, errand: Errand) -> Answer:
        solve, key = partial(_ask, strategy, errand), _key(strategy, errand)
        if not strategy.llm:
            return solve()
        earlier = saved.find(key, strategy.llm, solve)
        if earlier:
            return earlier
        budget.require(strategy.most_calls)
        with budget.over(strategy.llm):  # it may take more than it declares
            return saved.add(key, strategy.llm, solve)

    attempts, error = list[Attempt](), None
    most = min(max_calls, len(errands) * sum(strategy.most_calls for strategy in chosen))
    try:
        for errand in tqdm(
            errands, f"At most {count_of(most, 'model call')}", unit="errand", disable=not progress
        ):
            attempts += [_judged(strategy, errand, answer(strategy, errand)) for strategy in chosen]
    except (ModelError, UnsavedError, KeyboardInterrupt) as stop:
        error = stop
    notice = ""
    if saved.used_with_unknown_settings:
        notice = (
            f"{count_of(saved.used_with_unknown_settings, 'answer')} came from an older file, whose prompts "
            "and model settings are unknown. To ask afresh, name a new file."
        )
        warnings.warn(notice, stacklevel=2)
    result = Evaluation(attempts, " and ".join(llm.name for llm in models), error, notice)
    if isinstance(error, KeyboardInterrupt):
        raise Interrupted(result) from None
    return result


def _key(strategy: Strategy, errand: Errand) -> str:
    asked = [strategy.name, strategy.llm and strategy.llm.name, strategy.most_calls, errand.text]
    return fingerprint([*asked, describe(errand.world, walls=True)])


def _ask(strategy: Strategy, errand: Errand) -> Answer:
    meter = Budget()
    try:
        with meter.over(*filter(None, [strategy.llm])):
            answer = Answer(moves=_moves(strategy, errand))
    except (NoPlanError, ReplyError) as error:
        answer = Answer(
            failure="refused" if isinstance(error, NoPlanError) else "unusable reply", note=str(error)[:400]
        )
    except Exception as error:
        error.add_note(f"In the strategy {strategy.name!r}, on: {errand.text}")
        raise
    answer.calls, answer.tokens = meter.spent.calls, meter.spent.tokens
    return answer


def _moves(strategy: Strategy, errand: Errand) -> tuple[str, ...]:
    moves: object = strategy.solve(errand)
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise InputError(
            f"The strategy {strategy.name!r} returned {shortened(repr(moves), 60)}. "
            "Return a list of moves such as ['left', 'up'], or raise NoPlanError to refuse."
        )
    numbered = {str(action.value): name for name, action in DIRECTIONS.items()}
    texts = [str(move)[:60].lower() for move in islice(moves, MAX_PLAN_STEPS + 1)]
    named = [numbered.get(text, text) for text in texts]
    if len(named) > MAX_PLAN_STEPS:
        too_many = [f"one past the limit of {MAX_PLAN_STEPS:,}"]
    else:
        too_many = []
    return (*named[:MAX_PLAN_STEPS], *too_many)


def _judged(strategy: Strategy, errand: Errand, answer: Answer) -> Attempt:
    outcome = answer.failure or judge(errand, answer.moves)[0]
    note = answer.note
    if outcome == "not a move":
        odd = next(move for move in answer.moves if move not in DIRECTIONS)
        note = f"{odd!r} is none of {', '.join(DIRECTIONS)}."
    return Attempt(strategy.name, errand, outcome, answer.moves, answer.calls, answer.tokens, note)
