"""A notebook's code cells as IPython reads them, with nothing installed and no shell."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from gridlab_kit.notebooks import SETUP

_RUNS_ITS_BODY = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*")


def parsed(source: str) -> ast.Module:
    return ast.parse(TransformerManager().transform_cell(_RUNS_ITS_BODY.sub("", source)))  # type: ignore[no-untyped-call]


def statements(cells: list[str]) -> Iterator[tuple[str, ast.stmt | Exception]]:
    """One by one, so that a failing line doesn't take the rest of its cell with it."""
    for number, source in enumerate(cells, 1):
        try:
            body = parsed(source).body
        except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
            yield f"code cell {number}", error
            continue
        for statement in body:
            sets_up = isinstance(statement, ast.If) or "use_course" in ast.dump(statement)
            if not (source.startswith(SETUP) and sets_up):
                yield f"code cell {number}, line {statement.lineno}", statement


class QuietShell:
    """What `get_ipython()` gives. It does only those magics that can define something."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic != "time":
            return None
        try:
            code = compile(line, "<notebook>", "eval")
        except SyntaxError:
            code = compile(line, "<notebook>", "exec")
        return eval(code, self._names)

    def run_cell_magic(self, magic: str, line: str, cell: str) -> None:
        if magic == "writefile":
            *flags, name = line.split()
            with Path(Path(name).name).open("a" if flags else "w", encoding="utf-8") as file:
                file.write(cell)

    def system(self, command: str) -> None:
        return None

    def getoutput(self, command: str) -> list[str]:
        return []
