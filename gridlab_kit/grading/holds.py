"""Failures that may be the grader's fault. A person decides those marks, or grades again elsewhere."""

import re
import sys
from collections.abc import Sequence

COLABS_PYTHON = (3, 13)
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_NO_SUCH_NAME = re.compile(r"cannot import name '\w+' from '(\w+)|module '(\w+)[\w.]*' has no attribute")
_NEWER_METHOD = re.compile(r"'int' object has no attribute 'is_integer'|replace\(\) takes no keyword")
_SYNTAX_ERROR = re.compile(r"code cell (\d+): SyntaxError: .*line (\d+)\)")
# All that Python 3.12 and 3.13 added to the syntax: freer f-strings, and type parameters.
_NEWER_SYNTAX = re.compile(r"""(?i:\br?fr?)["']|^\s*(?:type \w+|(?:def|class) \w+\[)""")


def missing_libraries(errors: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Return the libraries that the notebook imports and the grader lacks."""
    names = set(_NO_MODULE.findall("\n".join(errors))) - {"google"}
    imports = "\n".join(re.findall(r"\b(?:import|from) .*", "\n".join(cells)))
    return sorted(names & set(re.findall(r"\w+", imports)))


def needs_newer_python(errors: Sequence[str], cells: Sequence[str]) -> bool:
    """Return whether any of the errors may be absent on Colab's Python."""
    if sys.version_info >= COLABS_PYTHON:
        return False
    text = "\n".join(errors)
    modules = {name for names in _NO_SUCH_NAME.findall(text) for name in names}
    if modules & sys.stdlib_module_names or _NEWER_METHOD.search(text):
        return True
    for cell, line in _SYNTAX_ERROR.findall(text):
        lines = "".join(cells[int(cell) - 1 : int(cell)]).lstrip("\n").splitlines()
        if any(map(_NEWER_SYNTAX.search, lines[int(line) - 1 : int(line)])):
            return True
    return False
