"""Running strategies on errands, within a budget and so that a stopped run resumes."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from itertools import islice

from pydantic import BaseModel

from gridlab._files import FilePath
from gridlab._journal import Journal
from gridlab._words import count_of, shortened
from gridlab.errors import InputError, ModelError, NoPlanError, ReplyError
from gridlab.evaluation._errands import Errand
from gridlab.evaluation._judge import judge
from gridlab.evaluation._results import Attempt, Evaluation
from gridlab.evaluation._strategies import Strategy
from gridlab.llm import Budget
from gridlab.verify import MAX_PLAN_STEPS
from gridlab.world import DIRECTIONS, describe


class _UnsavedError(InputError):
    """It stops a run, which keeps the answers so far."""


class _Answer(BaseModel, defer_build=True):
    """What a strategy said. `failure` stands in for moves."""

    moves: tuple[str, ...] = ()
    failure: str = ""
    note: str = ""
    calls: int = 0
    tokens: int = 0


class _Saved(BaseModel, defer_build=True):
    answers: dict[str, _Answer] = {}


def evaluate(
    errands: Errand | Iterable[Errand],
    strategies: Strategy | Iterable[Strategy] | Mapping[str, Strategy],
    *,
    max_calls: int = 140,
    path: FilePath | None = None,
    progress: bool = True,
) -> Evaluation:
    """Each errand goes to every strategy, so even after an early stop all have had the same ones.

    With a `path`, each answer of a model is saved, and is not paid for again. `max_calls` bounds this run.
    """
    from tqdm import tqdm

    errands = [errands] if isinstance(errands, Errand) else list(errands)
    if isinstance(strategies, Strategy):
        strategies = [strategies]
    chosen = list(strategies.values() if isinstance(strategies, Mapping) else strategies)
    if not all(isinstance(strategy, Strategy) for strategy in chosen):
        raise InputError(
            "Take strategies from strategies(llm), or wrap a function: Strategy('its name', function)."
        )
    if not chosen or len({strategy.name for strategy in chosen}) < len(chosen):
        raise InputError("Give at least one strategy, and each a name of its own.")
    journal = Journal(path, "gridlab evaluation", 2) if path else None
    parts = journal.read(_Saved, headers=True) if journal and journal.size else ()
    saved = {key: each for part in parts for key, each in part.answers.items()}
    if journal and not saved:
        journal.prepare()  # a path that can't be written is a mistake in the call, not a run that stopped
    models = list(dict.fromkeys(strategy.llm for strategy in chosen if strategy.llm))
    budget = Budget(max_calls, advice="Raise max_calls.")

    def answer(strategy: Strategy, errand: Errand) -> _Answer:
        if not strategy.llm:
            return _ask(strategy, errand)
        if (key := _key(strategy, errand)) not in saved:
            budget.require(strategy.most_calls)
            if journal:
                try:
                    journal.prepare()
                except InputError as error:
                    raise _UnsavedError(str(error)) from None
            with budget.over(strategy.llm):  # it may take more than it declares
                saved[key] = _ask(strategy, errand)
            if journal:
                journal.append({"answers": {key: saved[key].model_dump()}})
        return saved[key]

    attempts, error = list[Attempt](), None
    most = min(max_calls, len(errands) * sum(strategy.most_calls for strategy in chosen))
    try:
        for errand in tqdm(
            errands, f"At most {count_of(most, 'model call')}", unit="errand", disable=not progress
        ):
            attempts += [_judged(strategy, errand, answer(strategy, errand)) for strategy in chosen]
    except (ModelError, _UnsavedError, KeyboardInterrupt) as stop:
        error = stop
    return Evaluation(attempts, " and ".join(llm.name for llm in models), error)


def _key(strategy: Strategy, errand: Errand) -> str:
    asked = [strategy.name, strategy.llm and strategy.llm.name, strategy.most_calls, errand.text]
    return hashlib.sha256(json.dumps([*asked, describe(errand.world, walls=True)]).encode()).hexdigest()[:24]


def _ask(strategy: Strategy, errand: Errand) -> _Answer:
    meter = Budget()
    try:
        with meter.over(*filter(None, [strategy.llm])):
            answer = _Answer(moves=_moves(strategy, errand))
    except (NoPlanError, ReplyError) as error:
        answer = _Answer(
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
    named = [numbered.get(text := str(move)[:60].lower(), text) for move in islice(moves, MAX_PLAN_STEPS + 1)]
    too_many = [f"one past the limit of {MAX_PLAN_STEPS:,}"] if len(named) > MAX_PLAN_STEPS else []
    return (*named[:MAX_PLAN_STEPS], *too_many)


def _judged(strategy: Strategy, errand: Errand, answer: _Answer) -> Attempt:
    outcome = answer.failure or judge(errand, answer.moves)[0]
    note = answer.note
    if outcome == "not a move":
        odd = next(move for move in answer.moves if move not in DIRECTIONS)
        note = f"{odd!r} is none of {', '.join(DIRECTIONS)}."
    return Attempt(strategy.name, errand, outcome, answer.moves, answer.calls, answer.tokens, note)
