"""The default models, and finding API keys in the environment and in Colab's secrets."""

import os
import re
import sys
import warnings
from typing import Any

from gridlab.errors import InputError, ModelError

DEFAULT_MODELS = {"groq": "openai/gpt-oss-120b", "openai": "gpt-5.6-luna"}
LOCAL_MODEL = "HuggingFaceTB/SmolLM3-3B"
OLLAMA_URL = "http://localhost:11434/v1"
# Groq's free tier counts the requested cap against its 8,000 tokens a minute.
MAX_OUTPUT_TOKENS = 2_000
LOCAL_OUTPUT_TOKENS = 512  # on a CPU, each can take most of a second
TIMEOUT_SECONDS = 60.0

# On Chat Completions. Their refusal advises an effort of "none", which they refuse too.
WITHOUT_TOOLS = ("gpt-6-astra", "gpt-6.1-sol")

_OPTIONS_BY_PREFIX: dict[str, dict[str, Any]] = {
    "openai/gpt-oss": {"reasoning_effort": "low"},  # thinking is paid from the output cap
    # These refuse tools otherwise.
    "gpt-5.6": {"reasoning_effort": "none"},
    "gpt-6-luna": {"reasoning_effort": "none"},
    "gpt-6-sol": {"reasoning_effort": "none"},
}


def options_for(model: str) -> dict[str, Any]:
    for prefix, options in _OPTIONS_BY_PREFIX.items():
        if model.startswith(prefix):
            return dict(options)
    return {}


class _SecretsTimeoutError(ModelError):
    pass


def find_key(variable: str) -> str | None:
    """The value of this name in the environment, else in Colab's secrets. Raises if those can't be read."""
    key = os.environ.get(variable, "").strip()
    if key or "google.colab" not in sys.modules:
        return key or None
    from google.colab import userdata

    try:
        return str(userdata.get(variable)).strip() or None
    except Exception as error:  # Colab's errors have no narrower base
        kind = type(error).__name__
    if kind == "NotebookAccessError":
        raise ModelError(
            f"The Colab secret {variable} exists, but isn't shared with this notebook. Open Secrets (the key "
            "on the left) and switch on its Notebook access.",
            advice="To go without it, use connect('baseline').",
            command_advice="To go without it, use --model baseline.",
        )
    if kind == "TimeoutException":
        raise _SecretsTimeoutError(
            f"Reading the Colab secret {variable} timed out, as it does outside Colab's own page. "
            "Try again there, or set the value in the environment."
        )
    return None


class Settings:
    """Looks for what may be absent. Each time-out takes ten seconds, so the first ends the use of secrets."""

    _timed_out = False

    def get(self, variable: str) -> str | None:
        if self._timed_out and variable not in os.environ:
            return None
        try:
            return find_key(variable)
        except _SecretsTimeoutError as error:
            self._timed_out = True
            warnings.warn(f"{error} Going on without secrets.", stacklevel=3)
            return None

    def provider_with_a_key(self) -> tuple[str, str] | None:
        """The first of them, and its key."""
        found = ((name, self.get(f"{name.upper()}_API_KEY")) for name in ("groq", "openai"))
        return next(((name, key) for name, key in found if key), None)


def key_for_server(url: str, *, is_named_by_the_user: bool) -> str:
    """Return GRIDLAB_API_KEY if it was set for this server, and else an empty text.

    The key belongs to GRIDLAB_BASE_URL. Without that, it belongs to a server that the user names in a call
    or a command, and never to one that comes from a file.
    """
    settings = Settings()
    own_server = settings.get("GRIDLAB_BASE_URL")
    if own_server:
        is_its_server = own_server.rstrip("/") == url.rstrip("/")
    else:
        is_its_server = is_named_by_the_user
    if not is_its_server:
        return ""
    return settings.get("GRIDLAB_API_KEY") or ""


def checked_key(key: str) -> str:
    """An HTTP client would quote a malformed key in its error, so it is refused here."""
    key = key.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError("The API key holds a space or a character that no key has. Copy it again.")
    return key
