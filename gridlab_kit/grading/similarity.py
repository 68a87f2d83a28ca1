"""Answers that are alike, as a hint for a person. Short right answers often are."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil

from gridlab_kit.grading.cells import parsed
from gridlab_kit.notebooks import Notebook

_RUN, _ALIKE = 4, 0.8  # runs of this many tokens are compared, and this share must be common
_FEWEST_WORDS, _FEWEST_NODES = 8, 30
Runs = frozenset[int]


def fingerprints(notebook: Notebook, functions: Sequence[str], answers: Mapping[str, str]) -> dict[str, Runs]:
    """By task. Of code only the function's body counts, without its comments and the names that it chose."""
    tokens = {name: re.findall(r"\w+", text.casefold()) for name, text in answers.items()}
    tokens = {name: words for name, words in tokens.items() if len(words) >= _FEWEST_WORDS}
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        if any(f"def {name}" in cell["source"] for name in functions):
            with suppress(SyntaxError, ValueError, RuntimeError, MemoryError):
                for node in parsed(cell["source"]).body:
                    if isinstance(node, ast.FunctionDef) and node.name in functions:
                        body = node.body[1:] if ast.get_docstring(node) else node.body
                        shape = [token for statement in body for token in _shape(statement)]
                        tokens |= {node.name: shape} if len(shape) >= _FEWEST_NODES else {}
    return {
        name: frozenset(hash(tuple(some[start : start + _RUN])) for start in range(len(some) - _RUN + 1))
        for name, some in tokens.items()
    }


def alike(answers: Mapping[str, Runs]) -> list[tuple[list[str], bool]]:
    """Groups of students, and whether all in a group are the same."""
    owners: dict[Runs, list[str]] = {}
    for student, runs in answers.items():
        owners.setdefault(runs, []).append(student)
    counts = Counter(run for runs in owners for run in runs)
    groups: dict[Runs, list[Runs]] = {}
    leaders: dict[int, list[Runs]] = {}
    for runs in owners:
        # Two sets that are alike share one of their rarest runs, so few pairs need comparing.
        rarest = sorted(runs, key=lambda run: (counts[run], run))[: len(runs) - ceil(_ALIKE * len(runs)) + 1]
        rivals = dict.fromkeys(other for run in rarest for other in leaders.get(run, ()))
        leader = next((other for other in rivals if len(runs & other) >= _ALIKE * len(runs | other)), runs)
        groups.setdefault(leader, []).append(runs)
        for run in rarest if leader is runs else ():
            leaders.setdefault(run, []).append(runs)
    found = [
        ([name for runs in group for name in owners[runs]], len(group) == 1) for group in groups.values()
    ]
    return [(students, is_same) for students, is_same in found if len(students) > 1]


def _shape(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id if hasattr(builtins, node.id) else "name"
    elif isinstance(node, ast.Constant):
        yield repr(node.value)
    elif not isinstance(node, ast.expr_context):
        yield getattr(node, "attr", type(node).__name__)
        for child in ast.iter_child_nodes(node):
            yield from _shape(child)
