"""Optional libraries, which load on first use."""

from importlib import import_module
from types import ModuleType

from gridlab.errors import MissingExtraError


def need(module: str, extra: str = "verify") -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        # requirements.txt leaves the local extra out, as torch is large.
        what = '-e ".[local]"' if extra == "local" else "-r requirements.txt"
        raise MissingExtraError(
            f"This needs the module {module}, from gridlab's '{extra}' extra. "
            f"In the checkout, run: pip install {what}"
        ) from None
