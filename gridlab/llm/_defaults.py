"""The default models, and what each family needs. Providers retire models: this is the file to update."""

from typing import Any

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
    return next(
        (dict(options) for start, options in _OPTIONS_BY_PREFIX.items() if model.startswith(start)), {}
    )
