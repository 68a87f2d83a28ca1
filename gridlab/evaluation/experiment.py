"""Running strategies on errands or wishes, within a budget."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import Any

from gridlab.errors import InputError, ModelError, NoPlanError, ReplyError
from gridlab.evaluation.results import Attempt, Evaluation, Task, judge
from gridlab.evaluation.saved import Answer, SavedAnswers, UnsavedError
from gridlab.files import FilePath
from gridlab.journal import fingerprint
from gridlab.llm import Budget, Llm, Message
from gridlab.text import count_of, shortened
from gridlab.world import describe
from gridlab.world.cells import DIRECTIONS, MAX_PLAN_STEPS


@dataclass(frozen=True)
class Strategy:
    """`solve(task)` gives steps such as "left", in at most `most_calls` calls of its `llm`.

    The task comes without its answer key, unless `sees_answers`. To refuse, `solve` raises NoPlanError.
    With `first_prompt(task)`, a local model can answer that prompt for several tasks at once.
    """

    name: str
    solve: Callable[[Any], Sequence[str]]
    llm: Llm | None = None
    most_calls: int = 0
    _: KW_ONLY
    sees_answers: bool = False
    first_prompt: Callable[[Any], list[Message]] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.llm, Llm | None) or bool(self.llm) != (self.most_calls > 0):
            raise InputError(
                f"The strategy {self.name!r} needs both an llm from connect() and most_calls, or neither."
            )


class Interrupted(KeyboardInterrupt):
    """An interrupt goes on to stop the cell. `evaluation` has the errands that were finished by then."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self.evaluation = evaluation


def evaluate(
    errands: Task | Iterable[Task],
    strategies: Strategy | Iterable[Strategy] | Mapping[str, Strategy],
    *,
    max_calls: int = 140,
    path: FilePath | None = None,
    progress: bool = True,
) -> Evaluation:
    """Each errand or wish goes to every strategy, so even after an early stop all have had the same ones.

    With a `path`, each answer of a model is saved, and is not paid for again while its prompts and the
    model's settings stay the same. `max_calls` bounds this run.
    """
    from tqdm import tqdm

    if isinstance(errands, Task):
        errands = [errands]
    else:
        errands = list(errands)
    chosen = _checked(strategies)
    saved = SavedAnswers(path)
    models = list(dict.fromkeys(strategy.llm for strategy in chosen if strategy.llm))
    budget = Budget(max_calls, advice="Raise max_calls.", command_advice="Raise --max-calls.")

    def answer(strategy: Strategy, errand: Task) -> Answer:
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
        with ExitStack() as stack:
            for llm in models:
                stack.enter_context(llm.expecting(_first_prompts(llm, chosen, errands)))
            for errand in tqdm(
                errands, f"At most {count_of(most, 'model call')}", unit="task", disable=not progress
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


def _checked(strategies: Strategy | Iterable[Strategy] | Mapping[str, Strategy]) -> list[Strategy]:
    if isinstance(strategies, Strategy):
        strategies = [strategies]
    chosen = list(strategies.values() if isinstance(strategies, Mapping) else strategies)
    if not all(isinstance(strategy, Strategy) for strategy in chosen):
        raise InputError(
            "Take strategies from strategies(llm), or wrap a function: Strategy('its name', function)."
        )
    if not chosen or len({strategy.name for strategy in chosen}) < len(chosen):
        raise InputError("Give at least one strategy, and each a name of its own.")
    return chosen


def _first_prompts(
    llm: Llm, strategies: Iterable[Strategy], tasks: Sequence[Task]
) -> Iterator[tuple[list[Message], list[str]]]:
    for strategy in strategies:
        if strategy.llm is llm and strategy.first_prompt:
            yield from ((strategy.first_prompt(task.question), []) for task in tasks)


def _key(strategy: Strategy, errand: Task) -> str:
    asked = [strategy.name, strategy.llm and strategy.llm.name, strategy.most_calls, errand.text]
    return fingerprint([*asked, describe(errand.world, walls=True)])


def _ask(strategy: Strategy, errand: Task) -> Answer:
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


def _moves(strategy: Strategy, errand: Task) -> tuple[str, ...]:
    moves: object = strategy.solve(errand if strategy.sees_answers else errand.question)
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise InputError(
            f"The strategy {strategy.name!r} returned {shortened(repr(moves), 60)}. "
            "Return a list of moves such as ['left', 'up'], or raise NoPlanError to refuse."
        )
    numbered = {str(action.value): name for name, action in DIRECTIONS.items()}
    texts = [str(move)[:60].lower() for move in islice(moves, MAX_PLAN_STEPS + 1)]
    named = [numbered.get(text, text) for text in texts]
    if len(named) > MAX_PLAN_STEPS:
        named[-1] = f"one past the limit of {MAX_PLAN_STEPS:,}"
    return tuple(named)


def _judged(strategy: Strategy, errand: Task, answer: Answer) -> Attempt:
    outcome = answer.failure or judge(errand, answer.moves)[0]
    note = answer.note
    if outcome == "not a move":
        others = [move for move in answer.moves if move not in DIRECTIONS]
        # Picking is a step of a wish, so it is to blame only if nothing else is.
        not_picks = [move for move in others if not move.startswith("pick ")]
        odd = (not_picks or others)[0]
        note = f"{odd!r} is none of {', '.join(DIRECTIONS)}."
    return Attempt(strategy.name, errand, outcome, answer.moves, answer.calls, answer.tokens, note)
