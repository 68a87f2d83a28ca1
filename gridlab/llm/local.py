"""A chat model that runs in this process, through Hugging Face transformers."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from gridlab.errors import InputError, LimitError, ModelError, need
from gridlab.jobs import stop_if_cancelled
from gridlab.journal import fingerprint
from gridlab.llm.base import Conversation, Llm, as_messages
from gridlab.llm.calls import with_written_calls, written_tools
from gridlab.llm.messages import Message, Reply, Tool
from gridlab.llm.settings import LOCAL_MODEL, LOCAL_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS

if TYPE_CHECKING:
    from gridlab.llm.generation import Draft, Generator

MAX_PROMPT_TOKENS = 8_000
_BATCH_PROMPTS = 16
BATCH_TOKENS = 3_000  # of the prompts in one batch, which bounds its memory
# Some chat templates tell the date, which would change the replies each day.
_ASKS_FOR_THE_DATE = re.compile(r"""strftime_now\(\s*["'](?P<format>[^"']*)["']\s*\)""")
_FIXED_DATE = date(2025, 7, 1)
_BEGINS_THOUGHTS = "<think>\n"
# Running a cell again mustn't load a second copy.
_loaded: WeakValueDictionary[str, "Generator"] = WeakValueDictionary()
_loading = Lock()  # a cancelled question may still be at it


@dataclass(eq=False)
class _Expected:
    """A prompt that will be asked. `repeat` counts the equal ones before it, which gives it its own seed."""

    messages: list[Message]
    tool_names: list[str]
    repeat: int = 0
    reply: Reply | None = None
    answered_with: object = None  # the settings and the tools


class LocalLlm(Llm):
    """A repository on Hugging Face, or a folder with such a model. It loads when first asked, or on `load`.

    At temperature 0, or with a `seed`, the same prompt always gets the same reply. `timeout` doesn't count
    the loading. With `thinking`, a model that can do so writes its thoughts before each answer.
    """

    supports_tools = True
    is_local = True

    def __init__(
        self,
        model: str | None = None,
        *,
        max_output_tokens: int | None = None,
        timeout: float = float("inf"),
        temperature: float = 0,
        seed: int | None = None,
        thinking: bool = False,
    ) -> None:
        if max_output_tokens is None:
            max_output_tokens = MAX_OUTPUT_TOKENS if thinking else LOCAL_OUTPUT_TOKENS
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
        self.temperature, self.seed, self.thinking = temperature, seed, thinking
        self._generator: Generator | None = None
        self._form: dict[str, Any] | str | None = None
        self._expected: list[_Expected] = []

    @property
    def settings(self) -> dict[str, object]:
        settings = {**super().settings, "model": self.model, "form": self._form}
        if self.thinking:
            settings["thinking"] = True
        return settings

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

    @contextmanager
    def expecting(self, prompts: Iterable[tuple[list[Message], list[str]]]) -> Iterator[None]:
        expected, repeats = [], Counter[str]()
        for messages, tool_names in prompts:
            key = fingerprint(messages)
            expected.append(_Expected(messages, tool_names, repeats[key]))
            repeats[key] += 1
        outer, self._expected = self._expected, expected
        try:
            yield
        finally:
            self._expected = outer

    def chat(self, prompt: Conversation, tools: Sequence[Tool] = ()) -> Reply:
        reply = super().chat(prompt, tools)
        answered = self._expected_as(as_messages(prompt), tools)  # perhaps by a recording
        if answered:
            self._expected.remove(answered)
        return reply

    def read_ahead(self, messages: list[Message]) -> None:
        generator = self._generator
        if generator:  # nothing is downloaded or loaded on a mere chance
            with generator.lock:
                for _ in generator.read(self._draft(_Expected(messages, []), ())):
                    pass

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        asked = self._expected_as(messages, tools) or _Expected(messages, [])
        if asked.reply is None or asked.answered_with != (self.settings, list(tools)):
            self._answer(self._batch_from(asked, tools), tools)
        assert asked.reply is not None
        return asked.reply

    def _expected_as(self, messages: list[Message], tools: Sequence[Tool]) -> _Expected | None:
        wanted = messages, [tool.name for tool in tools]
        return next((each for each in self._expected if (each.messages, each.tool_names) == wanted), None)

    def _batch_from(self, asked: _Expected, tools: Sequence[Tool]) -> dict[_Expected, "Draft"]:
        """Return the prompt that is asked now and, as far as they fit beside it, those expected next."""
        batch = {asked: self._draft(asked, tools)}
        config = self._ready().network.config
        # A batch has a mask of its own, which knows no window, and which only PyTorch's attention takes.
        can_batch = config._attn_implementation == "sdpa" and not getattr(config, "sliding_window", None)
        if asked not in self._expected or not can_batch:
            return batch
        later = self._expected[self._expected.index(asked) + 1 :]
        waiting = [each for each in later if each.reply is None and each.tool_names == asked.tool_names]
        with suppress(LimitError):  # a prompt that is too long is refused when its turn comes
            for each in waiting[: _BATCH_PROMPTS - 1]:
                draft = self._draft(each, tools)
                if _tokens_in([*batch.values(), draft]) > BATCH_TOKENS:
                    break
                batch[each] = draft
        return batch

    def _draft(self, asked: _Expected, tools: Sequence[Tool]) -> "Draft":
        generator = self._ready()
        from gridlab.llm.generation import Draft, sampler

        prompt, cuts = _tokenized(written_tools(asked.messages, tools), generator.tokenizer, self.thinking)
        context = getattr(generator.network.config, "max_position_embeddings", 2 * MAX_PROMPT_TOKENS)
        limit = min(MAX_PROMPT_TOKENS, context - 1)
        if len(prompt) > limit:
            raise LimitError(
                f"The prompt has {len(prompt):,} tokens, over {self.name}'s limit of {limit:,}. "
                "Use a smaller world or a shorter text."
            )
        choose = sampler(self.temperature, None if self.seed is None else self.seed + asked.repeat)
        if self._form is not None:
            need("llguidance", "local")
            from gridlab.llm.constraints import constrained

            choose = constrained(choose, self._form, generator)
        return Draft(prompt, cuts, choose, min(self.max_output_tokens, context - len(prompt)))

    def _answer(self, batch: dict[_Expected, "Draft"], tools: Sequence[Tool]) -> None:
        generator = self._ready()
        with generator.lock:
            deadline = time.monotonic() + self.timeout * len(batch)
            for _ in generator.write(list(batch.values())):
                stop_if_cancelled()
                if time.monotonic() > deadline:
                    raise ModelError(
                        f"{self.name} timed out after {self.timeout:g} s.",
                        advice="Try again, or raise timeout.",
                        command_advice="Try again, or raise --timeout.",
                    )
        for asked, draft in batch.items():
            asked.reply = _reply_in(draft, generator.tokenizer, tools, self.thinking)
            asked.answered_with = self.settings, list(tools)

    def _ready(self) -> "Generator":
        if self._generator is None:
            for module in ("torch", "transformers", "psutil"):
                need(module, "local")
            from gridlab.llm.loading import load

            with _loading:
                self._generator = _loaded[self.model] = _loaded.get(self.model) or load(self.model)
        return self._generator


def _tokens_in(drafts: list["Draft"]) -> int:
    """Return the tokens of the prompts. A beginning that they share counts once."""
    shared = {prefix for draft in drafts for prefix in draft.prefixes}
    return sum(len(prefix[-1]) for prefix in shared) + sum(len(draft.unread) for draft in drafts)


def _reply_in(draft: "Draft", tokenizer: Any, tools: Sequence[Tool], thinking: bool) -> Reply:
    words = draft.reply[:-1] if draft.has_ended else draft.reply
    text = tokenizer.decode(words, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    if thinking:
        text = _BEGINS_THOUGHTS + text
    reply = Reply(
        text, cut_off=not draft.has_ended, input_tokens=len(draft.prompt), output_tokens=len(draft.reply)
    )
    # The probabilities say how sure the answer is, so those of the thoughts are left out.
    end_of_thoughts = tokenizer.convert_tokens_to_ids("</think>")
    first = words.index(end_of_thoughts) + 1 if end_of_thoughts in words else 0
    return replace(with_written_calls(reply, tools), probabilities=tuple(draft.probabilities[first:]))


def _tokenized(
    messages: list[Message], tokenizer: Any, thinking: bool = False
) -> tuple[list[int], list[int]]:
    """The prompt's tokens, and the places among them where a user's message begins."""
    # Typed, these would end a turn or switch SmolLM3's template. A zero-width space keeps them text.
    special = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
    commands = re.compile(
        "|".join([*map(re.escape, special), r"(?<!<)/think", "/no_think", "/system_override"])
    )
    messages = [
        {
            **message,
            "content": commands.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", message["content"]),
        }
        for message in messages
    ]
    template = _with_a_fixed_date(tokenizer.get_chat_template())
    if thinking and "enable_thinking" not in template:
        raise InputError(f"This model has no thinking to switch on. Leave it off, or use {LOCAL_MODEL}.")
    text = tokenizer.apply_chat_template(
        messages,
        chat_template=template,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=thinking,
    )
    # After examples without thoughts, the model would skip its own.
    if thinking and not text.endswith(_BEGINS_THOUGHTS):
        text += _BEGINS_THOUGHTS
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
