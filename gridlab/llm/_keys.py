"""Finding API keys and other settings, in the environment and in Colab's secrets."""

import os
import re
import sys
import warnings

from gridlab.errors import InputError, ModelError


class _SecretsTimeoutError(ModelError):
    pass


def find_key(variable: str) -> str | None:
    """The value of this name in the environment, else in Colab's secrets. Raises if those can't be read."""
    if (key := os.environ.get(variable, "").strip()) or "google.colab" not in sys.modules:
        return key or None
    from google.colab import userdata

    try:
        return str(userdata.get(variable)).strip() or None
    except Exception as error:  # Colab's errors have no narrower base
        kind = type(error).__name__
    if kind == "NotebookAccessError":
        raise ModelError(
            f"The Colab secret {variable} exists, but isn't shared with this notebook. Open Secrets (the key "
            "on the left) and switch on its Notebook access. To go without it, use connect('baseline')."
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
        try:
            return find_key(variable) if variable in os.environ or not self._timed_out else None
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
    is_its_server = own_server.rstrip("/") == url.rstrip("/") if own_server else is_named_by_the_user
    if not is_its_server:
        return ""
    return settings.get("GRIDLAB_API_KEY") or ""


def checked_key(key: str) -> str:
    """An HTTP client would quote a malformed key in its error, so it is refused here."""
    key = key.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError("The API key holds a space or a character that no key has. Copy it again.")
    return key
