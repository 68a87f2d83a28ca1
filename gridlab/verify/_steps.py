"""The steps of a plan, good and bad."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from gridlab.errors import LimitError

MAX_PLAN_STEPS = 10_000
Step = tuple[str, ...]
_AS_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−⁃", "-"),
        **dict.fromkeys("‘’‚‛‹›", "'"),
        **dict.fromkeys("“”„‟«»", '"'),
        **dict.fromkeys("→⇒⟶⟹➔➜➝➞➡⇨↦", " -> "),
        **dict.fromkeys("•◦▪‣☐☑✅✓✔", "- "),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff"),  # invisible
    }
)


class CutOff(str):
    """The text of a reply that broke off at the output limit. No verifier judges it."""


@dataclass(frozen=True)
class BadStep:
    """Stands in a plan for a step that can't be read, or in a trace for one that can't be done.

    With a `line`, it is text that makes the plan unreadable. Line 0 is the reply as a whole.
    """

    text: str
    reason: str
    kind: str = "malformed"
    line: int | None = field(default=None, repr=False)


def step_text(step: Step | BadStep) -> str:
    return step.text if isinstance(step, BadStep) else f"({' '.join(map(str, step))})"


def good_beginning(plan: Sequence[Step | BadStep]) -> tuple[list[Step], BadStep | None]:
    """The steps ahead of the first bad one, and that one."""
    refuse_long_plan(len(plan))
    good: list[Step] = []
    for step in plan:
        if isinstance(step, BadStep):
            return good, step
        good.append(step)
    return good, None


def refuse_long_plan(steps: int) -> None:
    if steps > MAX_PLAN_STEPS:
        raise LimitError(f"The plan is over the limit of {MAX_PLAN_STEPS:,} steps. Check it in parts.")


def plain(text: str) -> str:
    """Return the text in lower case, with plain dashes, quotes, spaces and line ends."""
    text = unicodedata.normalize("NFKC", text).translate(_AS_PLAIN)
    return "\n".join(text.lower().splitlines())
