"""A chat model that runs in this process, through Hugging Face transformers."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from gridlab.errors import InputError, LimitError, ModelError, need
from gridlab.jobs import stop_if_cancelled
from gridlab.llm.base import Llm
from gridlab.llm.calls import with_written_calls, written_tools
from gridlab.llm.messages import Message, Reply, Tool
from gridlab.llm.settings import LOCAL_MODEL, LOCAL_OUTPUT_TOKENS

if TYPE_CHECKING:
    from gridlab.llm.generation import Generator

MAX_PROMPT_TOKENS = 8_000
# Some chat templates tell the date, which would change the replies each day.
_ASKS_FOR_THE_DATE = re.compile(r"""strftime_now\(\s*["'](?P<format>[^"']*)["']\s*\)""")
_FIXED_DATE = date(2025, 7, 1)
# Running a cell again mustn't load a second copy.
_loaded: WeakValueDictionary[str, "Generator"] = WeakValueDictionary()
_loading = Lock()  # a cancelled question may still be at it


class LocalLlm(Llm):
    """A repository on Hugging Face, or a folder with such a model. It loads when first asked, or on `load`.

    At temperature 0, or with a `seed`, the same prompt always gets the same reply. `timeout` doesn't count
    the loading.
    """

    supports_tools = True
    is_local = True

    def __init__(
        self,
        model: str | None = None,
        *,
        max_output_tokens: int = LOCAL_OUTPUT_TOKENS,
        timeout: float = float("inf"),
        temperature: float = 0,
        seed: int | None = None,
    ) -> None:
        if not (timeout > 0 and max_output_tokens >= 1 and 0 <= temperature <= 100):
            raise InputError(
                "The timeout must be above 0, the output tokens 1 or more, and the temperature from 0 to 100."
            )
        model = model or LOCAL_MODEL
        folder = Path(model).expanduser()
        if folder.is_dir():
            self.model, self.name = str(folder.resolve()), f"local:{folder.resolve().name}"
        elif re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model):
            self.model, self.name = model, f"local:{model}"
        else:
            raise InputError(f"There is no folder {model}. Name one, or a repository such as {LOCAL_MODEL}.")
        self.max_output_tokens, self.timeout = max_output_tokens, timeout
        self.temperature, self.seed = temperature, seed
        self._generator: Generator | None = None
        self._form: dict[str, Any] | str | None = None

    @property
    def settings(self) -> dict[str, object]:
        return {**super().settings, "model": self.model, "form": self._form}

    def load(self) -> Self:
        """Download the model if need be, and take it into memory."""
        self._ready()
        return self

    @contextmanager
    def constrained(self, form: Mapping[str, Any] | str) -> Iterator[Self]:
        """Inside the `with` block, each reply that isn't cut off fits a JSON schema or a Lark grammar."""
        outer, self._form = self._form, form if isinstance(form, str) else dict(form)
        try:
            yield self
        finally:
            self._form = outer

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        generator = self._ready()
        prompt, cuts = _tokenized(written_tools(messages, tools), generator.tokenizer)
        context = getattr(generator.network.config, "max_position_embeddings", 2 * MAX_PROMPT_TOKENS)
        if len(prompt) > (limit := min(MAX_PROMPT_TOKENS, context - 1)):
            raise LimitError(
                f"The prompt has {len(prompt):,} tokens, over {self.name}'s limit of {limit:,}. "
                "Use a smaller world or a shorter text."
            )
        tokens, ended, probabilities = self._generate(
            generator, prompt, cuts, min(self.max_output_tokens, context - len(prompt))
        )
        text = generator.tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        reply = Reply(text, cut_off=not ended, input_tokens=len(prompt), output_tokens=len(tokens) + ended)
        return replace(with_written_calls(reply, tools), probabilities=probabilities)

    def _generate(
        self, generator: "Generator", prompt: list[int], cuts: list[int], most: int
    ) -> tuple[list[int], bool, tuple[float, ...]]:
        """The reply's tokens, whether the model ended it, and the probability of each token and the end."""
        from gridlab.llm.generation import sampler

        choose = sampler(self.temperature, self.seed)
        if self._form is not None:
            need("llguidance", "local")
            from gridlab.llm.constraints import constrained

            choose = constrained(choose, self._form, generator)
        tokens: list[int] = []
        chances: list[float] = []

        def choose_and_note(scores: Any) -> int:
            probabilities, token = scores.softmax(-1), choose(scores)
            chances.append(float(f"{probabilities[token]:.4g}"))
            return token

        with generator.lock:
            deadline = time.monotonic() + self.timeout
            for added in generator.passes(prompt, cuts, choose_and_note):
                stop_if_cancelled()
                tokens += added
                if len(tokens) >= most or generator.ends.intersection(added):
                    break
                if time.monotonic() > deadline:
                    raise ModelError(
                        f"{self.name} timed out after {self.timeout:g} s.",
                        advice="Try again, or raise timeout.",
                        command_advice="Try again, or raise --timeout.",
                    )
        tokens = tokens[:most]
        if tokens[-1] in generator.ends:
            return tokens[:-1], True, tuple(chances[:most])
        return tokens, False, tuple(chances[:most])

    def _ready(self) -> "Generator":
        if self._generator is None:
            for module in ("torch", "transformers", "psutil"):
                need(module, "local")
            from gridlab.llm.generation import load

            with _loading:
                self._generator = _loaded[self.model] = _loaded.get(self.model) or load(self.model)
        return self._generator


def _tokenized(messages: list[Message], tokenizer: Any) -> tuple[list[int], list[int]]:
    """The prompt's tokens, and the places among them where a user's message begins."""
    # Typed, these would end a turn or switch SmolLM3's template. A zero-width space keeps them text.
    special = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
    commands = re.compile("|".join([*map(re.escape, special), r"(?<!<)/think", "/system_override"]))
    messages = [
        {
            **message,
            "content": commands.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", message["content"]),
        }
        for message in messages
    ]
    text = tokenizer.apply_chat_template(
        messages,
        chat_template=_with_a_fixed_date(tokenizer.get_chat_template()),
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    encoded, cuts, position = tokenizer(text, add_special_tokens=False, verbose=False), [], 0
    for message in messages:
        start = text.find(content := message["content"].strip(), position)
        if start >= 0:
            if message["role"] == "user":
                cuts.append(encoded.char_to_token(start) or 0)
            position = start + len(content)
    return encoded["input_ids"], cuts


def _with_a_fixed_date(template: str) -> str:
    """Return the template with each call for today's date replaced by a text."""
    return _ASKS_FOR_THE_DATE.sub(lambda call: repr(_FIXED_DATE.strftime(call["format"])), template)
