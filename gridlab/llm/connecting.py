"""From a short spec, or from the keys at hand, to a model: live, or replayed from a recording."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from gridlab.errors import InputError, ModelError
from gridlab.llm.base import Llm
from gridlab.llm.hardware import local_offer
from gridlab.llm.hosted import ColabLlm, GroqLlm, OpenAILlm
from gridlab.llm.local import LocalLlm
from gridlab.llm.replay import Replay
from gridlab.llm.settings import DEFAULT_MODELS, LOCAL_MODEL, OLLAMA_URL, Settings, key_for_server
from gridlab.logs import redact

BASELINE_NAME = "rule-based baseline, not an LLM"
SPECS = "local[:REPO_OR_FOLDER], groq[:MODEL], openai[:MODEL], ollama:MODEL, colab, replay:FILE or baseline"
_PROVIDERS = ("local", "groq", "openai", "ollama", "colab", "replay", "baseline")


def connect(
    spec: str | None = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    load: bool = True,
    **settings: Any,
) -> Llm | None:
    """A model, or None for the rule-based baseline. Nothing is sent until the model is asked.

    `spec` is local[:REPO_OR_FOLDER], groq[:MODEL], openai[:MODEL], ollama:MODEL, colab, replay:FILE,
    baseline, or the name of a model on the server at `base_url` or GRIDLAB_BASE_URL.
    Without one: GRIDLAB_MODEL, else Groq if GROQ_API_KEY is set, else OpenAI if OPENAI_API_KEY is, else
    the baseline. A server of your own is sent `api_key`, or GRIDLAB_API_KEY if that was set for it.
    A local model is downloaded and loaded now or, without `load`, when it is first asked.
    `settings` are max_output_tokens, timeout, temperature, seed, retries, options and thinking.
    """
    found = Settings()
    spec = (spec or "").strip()
    is_named = bool(spec)
    if not is_named:
        spec = found.get("GRIDLAB_MODEL") or ""
    provider, model = _parts(spec)
    if not base_url and _may_be_on_a_server(provider, model, is_named, api_key):
        base_url = found.get("GRIDLAB_BASE_URL")
        if base_url and not model:
            raise InputError("GRIDLAB_BASE_URL names a server. Name its model too, in GRIDLAB_MODEL.")
    if base_url and not provider and redact(spec, api_key or "") == spec:
        provider = "openai"
    elif not spec:
        provider, api_key = _by_key(found, api_key)
    if "thinking" in settings and provider in ("groq", "openai", "ollama"):
        raise InputError(
            "Only a local model takes thinking=. For this one, try options={'reasoning_effort': ...}."
        )
    match provider:
        case "local":
            settings.pop("retries", None)  # nothing can fail on the way
            local = LocalLlm(model, **_local_options(settings.pop("options", None) or {}), **settings)
            return local.load() if load else local
        case "groq":
            return GroqLlm(model, base_url=base_url, api_key=api_key, **settings)
        case "openai":
            return OpenAILlm(model, base_url=base_url, api_key=api_key, **settings)
        case "ollama" if model and base_url:
            return OpenAILlm(model, base_url=base_url, api_key=api_key, **settings)
        case "ollama" if model:
            return OpenAILlm(model, base_url=OLLAMA_URL, api_key=api_key or "", **settings)
        case "colab":
            return ColabLlm(model)
        case "replay" if model:
            return Replay(model)
        case "baseline":
            return None
    raise InputError(
        f"{redact(spec, api_key or '')!r} is not a model spec. Use {SPECS}. "
        "A model's name alone needs its server's address, in GRIDLAB_BASE_URL."
    )


def connect_by_name(name: str | None, base_url: str | None) -> Llm | None:
    """For a world's file, where a model's name alone goes to whichever provider there is a key for."""
    found = Settings()
    if name and not (_parts(name)[0] or base_url or found.get("GRIDLAB_BASE_URL")):
        provider, _ = found.provider_with_a_key() or (None, None)
        name = f"{provider}:{name}" if provider else None
    api_key = None
    if base_url:
        api_key = key_for_server(base_url, is_named_by_the_user=False)
    return connect(name, base_url=base_url, api_key=api_key, load=False)


def models_at_hand(besides: str) -> dict[str, Callable[[], Llm | None]]:
    """Return, by a label for a list, a way to connect to each model that needs no setting up."""
    found = Settings()
    models: dict[str, Callable[[], Llm | None]] = {BASELINE_NAME: lambda: None}
    for provider, model in DEFAULT_MODELS.items():
        with suppress(ModelError):  # a secret that isn't shared with this notebook
            key = found.get(f"{provider.upper()}_API_KEY")
            if key:
                models[f"{provider}:{model}"] = partial(connect, provider, api_key=key)
    if besides != f"local:{LOCAL_MODEL}":
        models[local_offer(LOCAL_MODEL)] = partial(connect, "local", load=False)
    models.pop(besides, None)
    return models


def model_name(llm: Llm | None) -> str:
    """What to call whoever answers, so that the baseline never passes for a model."""
    return BASELINE_NAME if llm is None else llm.name


def _parts(spec: str) -> tuple[str, str]:
    """The provider and the model. A name such as "qwen3:4b" has no provider."""
    provider, _, model = (part.strip() for part in spec.partition(":"))
    if provider.lower() in _PROVIDERS:
        return (provider.lower(), model)
    return ("", spec)


def _may_be_on_a_server(provider: str, model: str, is_named: bool, api_key: str | None) -> bool:
    """A provider that the code asks for by itself, or with its key, is meant."""
    if not is_named:
        return provider in ("", "groq", "openai", "ollama")
    return not provider or (provider in ("openai", "ollama") and bool(model) and not api_key)


def _by_key(found: Settings, api_key: str | None) -> tuple[str, str | None]:
    if api_key:
        raise InputError(
            "Say whose key this is: connect('groq', api_key=...), connect('openai', api_key=...) or, "
            "for a department's server, connect('MODEL', base_url=..., api_key=...)."
        )
    chosen = found.provider_with_a_key()
    if chosen:
        return chosen
    if found.get("GRIDLAB_API_KEY"):
        raise InputError(
            "GRIDLAB_API_KEY is set, but not the server that it is for. Set GRIDLAB_BASE_URL and "
            "GRIDLAB_MODEL too. For the rule-based baseline, name 'baseline' as the model."
        )
    return "baseline", None


def _local_options(options: dict[str, Any]) -> dict[str, Any]:
    unknown = options.keys() - {"temperature", "seed"}
    if unknown:
        raise InputError(f"A local model has no option {min(unknown)!r}. It has temperature and seed.")
    return options
