"""The one limit on the use of models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol, Self

from gridlab._words import count_of
from gridlab.errors import BudgetError
from gridlab.llm._messages import Usage


class _Limited(Protocol):
    _budgets: tuple["Budget", ...]


@dataclass(eq=False)
class Budget:
    """So many calls and tokens; None is no limit. The call that crosses the token limit is the last.

    Budgets nest: a call must fit every budget that is over its model, and counts against them all.
    `advice` ends the error's message.
    """

    calls: int | None = None
    tokens: int | None = None
    spent: Usage = field(default_factory=Usage)
    advice: str = "Allow more, or ask for less."

    @contextmanager
    def over(self, *llms: _Limited) -> Iterator[Self]:
        """Holds these models to the budget, together, inside a `with` block."""
        newly = [llm for llm in dict.fromkeys(llms) if self not in llm._budgets]
        for llm in newly:
            llm._budgets = (*llm._budgets, self)
        try:
            yield self
        finally:
            for llm in newly:
                llm._budgets = tuple(budget for budget in llm._budgets if budget is not self)

    def require(self, calls: int = 1) -> None:
        """Raises BudgetError unless that many more calls fit."""
        if calls and self.calls is not None and self.spent.calls + calls > self.calls:
            raise BudgetError(
                f"The budget of {count_of(self.calls, 'model call')} allows no more. {self.advice}"
            )
        if calls and self.tokens is not None and self.spent.tokens >= self.tokens:
            raise BudgetError(f"The budget of {count_of(self.tokens, 'token')} allows no more. {self.advice}")
