"""Running strategies on errands, within a budget and so that a stopped run resumes."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice

from gridlab._files import FilePath
from gridlab._journal import fingerprint
from gridlab._words import count_of, shortened
from gridlab.errors import InputError, ModelError, NoPlanError, ReplyError
from gridlab.evaluation._errands import Errand
from gridlab.evaluation._judge import judge
from gridlab.evaluation._results import Attempt, Evaluation
from gridlab.evaluation._saved import Answer, SavedAnswers, UnsavedError
from gridlab.evaluation._strategies import Strategy
from gridlab.llm import Budget
from gridlab.verify import MAX_PLAN_STEPS
from gridlab.world import DIRECTIONS, describe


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
    saved = SavedAnswers(path)
    models = list(dict.fromkeys(strategy.llm for strategy in chosen if strategy.llm))
    budget = Budget(max_calls, advice="Raise max_calls.")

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
    named = [numbered.get(text := str(move)[:60].lower(), text) for move in islice(moves, MAX_PLAN_STEPS + 1)]
    too_many = [f"one past the limit of {MAX_PLAN_STEPS:,}"] if len(named) > MAX_PLAN_STEPS else []
    return (*named[:MAX_PLAN_STEPS], *too_many)


def _judged(strategy: Strategy, errand: Errand, answer: Answer) -> Attempt:
    outcome = answer.failure or judge(errand, answer.moves)[0]
    note = answer.note
    if outcome == "not a move":
        odd = next(move for move in answer.moves if move not in DIRECTIONS)
        note = f"{odd!r} is none of {', '.join(DIRECTIONS)}."
    return Attempt(strategy.name, errand, outcome, answer.moves, answer.calls, answer.tokens, note)
