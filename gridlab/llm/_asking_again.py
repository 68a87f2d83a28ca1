"""The one loop for "ask, check, send the reason back"."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from gridlab.llm._messages import Message

Answer = TypeVar("Answer")
Rejection = TypeVar("Rejection")


def accepted_answers(
    ask: Callable[[Sequence[Rejection]], Answer],
    check: Callable[[Answer], Rejection | None],
    rejections: list[Rejection],
    attempts: int,
) -> Iterator[Answer]:
    """Each answer that passes `check`, within that many attempts. Nobody is asked until one is wanted.

    `ask` hears the `rejections` so far. A caller who finds fault with an answer later may add to them.
    """
    for _ in range(attempts):
        answer = ask(rejections)
        if (rejection := check(answer)) is None:
            yield answer
        else:
            rejections.append(rejection)


def sent_back(answer: str, feedback: str, longest: int) -> list[Message]:
    """The end of a rejected answer and what was wrong with it, as the two messages of a history."""
    echo = answer[-longest:].strip() or "(no answer)"
    return [{"role": "assistant", "content": echo}, {"role": "user", "content": feedback}]
