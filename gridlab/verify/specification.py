"""From a rule in words to a formula that a person has confirmed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from gridlab.errors import InputError, LimitError, RejectedError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.llm import Llm, model_name

DOMAINS, PROMPTS = (Path(__file__).with_name(folder) for folder in ("domains", "prompts"))


_MAX_RULE_LENGTH = 4_000
_MAX_EDITS = 20


@dataclass(frozen=True, repr=False)
class Specification:
    """A formula, read back in words, with an example that passes and one that fails.

    An example is None if there can be none, and `warning` then says so. `rule` is what was asked for.
    """

    formula: str
    words: str
    passing: str | None
    failing: str | None
    language: "Language" = field(compare=False)
    rule: str = ""
    author: str = "you"

    @property
    def warning(self) -> str:
        if self.passing is None:
            return "Nothing can satisfy this: it contradicts itself."
        if self.failing is not None:
            return ""
        return "This is always true, so it rules nothing out."

    def edited(self, formula: str) -> "Specification":
        return replace(self.language.review(formula), rule=self.rule)

    def rows(self) -> dict[str, str]:
        """What a person should see, by label."""
        lines = {
            "Asked for": self.rule,
            "Formula": self.formula,
            "Written by": self.author,
            "It says": self.words,
        }
        lines |= {"Passes": self.passing or "", "Fails": self.failing or "", "Warning": self.warning}
        return {label: text for label, text in lines.items() if text}

    def __repr__(self) -> str:
        return "\n".join(f"{label + ':':<12}{text}" for label, text in self.rows().items())


class Language(Protocol):
    """A logic with its names: `LtlLanguage` or `InvariantLanguage`."""

    def describe(self) -> str:
        """The syntax and the names, for a prompt."""

    def examples(self) -> list[tuple[str, str]]:
        """Rules with their formulas, for a prompt."""

    def review(self, formula: str) -> Specification:
        """Raises InputError for a formula that can't be read or has unknown names."""

    def guess(self, rule: str) -> str:
        """The rule-based baseline's formula. Raises InstructionError if it knows no pattern for the rule."""


class _Formula(BaseModel, defer_build=True):
    """Report the formula that says what the rule says."""

    formula: str


def draft_specification(
    rule: str, language: Language, llm: Llm | None = None, *, prompt: Prompt = None, attempts: int = 3
) -> Specification:
    """A formula for the rule, from a model or the baseline. Nobody has confirmed it yet.

    `prompt` is a text or the `Path` of a file, in which `{language}` is filled in.
    """
    if not rule.strip():
        raise InputError("The rule is empty. Say one, such as 'avoid red'.")
    if len(rule) > _MAX_RULE_LENGTH:
        raise LimitError(f"The rule is over the limit of {_MAX_RULE_LENGTH:,} characters. Shorten it.")

    def check(answer: _Formula) -> None:
        try:
            language.review(answer.formula)
        except InputError as error:
            raise ReplyError(str(error)) from None

    if llm is None:
        formula = language.guess(rule)
    else:
        system = filled(prompt, PROMPTS / "first_prompt_formula.txt", language=language.describe())
        examples = [(words, _Formula(formula=formula)) for words, formula in language.examples()]
        answer = llm.ask_structured(
            rule, _Formula, system=system, check=check, examples=examples, attempts=attempts
        )
        formula = answer.formula
    return replace(language.review(formula), rule=rule, author=model_name(llm))


def confirm(specification: Specification, decide: Callable[[Specification], bool | str]) -> Specification:
    """The specification that `decide` accepts. It returns True, False, or a formula to look at instead."""
    for _ in range(_MAX_EDITS):
        decision = decide(specification)
        if decision is True:
            return specification
        if not isinstance(decision, str):
            raise RejectedError(
                f"{specification.formula} was not accepted. Reword the rule, or edit the formula."
            )
        specification = specification.edited(decision)
    raise LimitError(f"Nothing was accepted within the limit of {_MAX_EDITS} edits. Return True to accept.")
