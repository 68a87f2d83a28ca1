"""`Llm`: counting, budgets, recording and asking again, around one method that a subclass writes."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import ceil
from types import MappingProxyType
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from gridlab.errors import GridlabError, InputError, LimitError, ModelError, ReplyError
from gridlab.files import FilePath
from gridlab.jobs import waiting_for
from gridlab.journal import fingerprint
from gridlab.llm.calls import BrokenCallError, arguments_of, calls_in
from gridlab.llm.messages import (
    Budget,
    Exchange,
    Message,
    Reply,
    Tool,
    ToolCall,
    Usage,
    tool_round,
    transcript,
)
from gridlab.llm.parsing import answer_text, parse_json
from gridlab.llm.recording import Entry, Recorder
from gridlab.logs import log_response, redact
from gridlab.text import count_of, first_faults

Answer = TypeVar("Answer")
Schema = TypeVar("Schema", bound=BaseModel)
Conversation = str | Sequence[Message]
# Given a request's fingerprint and a function that asks the model, it returns the reply.
GoBetween = Callable[[str, Callable[[], Reply]], Reply]

MAX_CHARACTERS = 200_000  # of a prompt, and of a reply
_HISTORY_LENGTH = 100
_LONGEST_ECHO = 1_500  # of a bad answer that goes back to the model, in characters


class Llm:
    """A language model. To add one, subclass this and override `complete`.

    `usage` counts calls and tokens, and `history` holds the latest 100 exchanges.
    """

    # Class-level defaults, so that a subclass with its own __init__ needs no call to ours.
    name: str = "custom model"
    server: str = ""  # the host that answers, where that is not the provider's own
    supports_tools: bool = False
    is_local: bool = False  # small and slow, so the planner asks it only what the rules can't read
    usage: Usage = Usage()
    history: tuple[Exchange, ...] = ()
    _caps: Mapping[str, Budget] = MappingProxyType({})  # those of `budget`, which stay
    _budgets: tuple[Budget, ...] = ()  # those of `Budget.over`
    _recorder: Recorder | None = None
    _go_between: "GoBetween | None" = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" not in vars(cls):
            cls.name = cls.__name__

    @property
    def settings(self) -> dict[str, object]:
        """What shapes a reply beside the prompt. A subclass with further settings adds them."""
        names = ("name", "temperature", "seed", "max_output_tokens")
        return {name: getattr(self, name, None) for name in names}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply | str:
        """Ask the model once. A model that only writes text ignores `tools` and returns a string."""
        raise NotImplementedError(f"{type(self).__name__} must override complete(messages, tools).")

    def budget(self, *, calls: int | None = None, tokens: int | None = None) -> Self:
        """Allow this much more use. A cap that isn't named stays, and naming neither lifts both."""
        advice = f"Grant {self.name} more with llm.budget()."
        caps = dict(self._caps)
        if calls is None and tokens is None:
            caps.clear()
        if calls is not None:
            caps["calls"] = Budget(calls=calls, advice=advice)
        if tokens is not None:
            caps["tokens"] = Budget(tokens=tokens, advice=advice)
        self._caps = caps
        return self

    def record(self, path: FilePath | None, *, resume: bool = False) -> Self:
        """Append each exchange from now on to a file that `connect("replay:FILE")` plays. None stops.

        With `resume`, what the file already has of this model is played, and only the rest is asked.
        """
        if path is None:
            self._recorder = None
        else:
            self._recorder = Recorder(path, self._redact, resumed_model=self.name if resume else None)
        return self

    @contextmanager
    def through(self, go_between: GoBetween) -> Iterator[None]:
        """Inside the `with` block each call goes to `go_between`, which may answer in the model's place."""
        outer = self._go_between
        if outer:
            self._go_between = lambda request, ask: go_between(request, lambda: outer(request, ask))
        else:
            self._go_between = go_between
        try:
            yield
        finally:
            self._go_between = outer

    def chat(self, prompt: Conversation, tools: Sequence[Tool] = ()) -> Reply:
        """One counted and recorded call, with the reply as it came."""
        messages = as_messages(prompt)
        if self._go_between is None:
            return self._chat(messages, tools)
        request = fingerprint([self.settings, messages, [vars(tool) for tool in tools]])
        return self._go_between(request, lambda: self._chat(messages, tools))

    def _chat(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        for budget in self._limits():
            budget.require()
        size = len(transcript(messages))
        if size > MAX_CHARACTERS:
            raise LimitError(
                f"The prompt has {size:,} characters, over the limit of {MAX_CHARACTERS:,}. "
                "Use a smaller world or a shorter text."
            )
        names = [tool.name for tool in tools]
        recorder, reply = self._recorder, None
        if recorder:
            reply = recorder.earlier_reply(messages, names)
            if reply is None:
                recorder.prepare()
        is_new = reply is None
        shown = tuple({**each, "content": self._redact(each.get("content") or "")} for each in messages)
        log = partial(log_response, "model_calls", model=self.name, prompt=transcript(shown))
        self._count(Usage(calls=1))
        try:
            reply = reply or waiting_for(self.name, lambda: self._reply_to(messages, tools))
        except GridlabError as error:
            log(error=self._redact(str(error)))
            raise
        log(reply)
        self._count(Usage(0, reply.input_tokens, reply.output_tokens))
        self.history = (*self.history, Exchange(shown, reply))[-_HISTORY_LENGTH:]
        if recorder and is_new:
            native = self.supports_tools
            recorder.append(
                Entry(model=self.name, native_tools=native, messages=messages, tools=names, reply=reply)
            )
        return reply

    def ask(self, prompt: Conversation, *, system: str | None = None) -> str:
        """The model's answer as text, without its thinking."""
        return self.ask_parsed(prompt, str, system=system, attempts=1)

    def ask_all(self, prompts: Iterable[Conversation], *, system: str | None = None) -> list[str]:
        """`ask` for each prompt. A local model answers several at once. For samples, repeat a prompt."""
        if isinstance(prompts, str):
            raise InputError("ask_all takes a list of prompts. For a single one, use ask.")
        conversations = [as_messages(prompt, system) for prompt in prompts]
        with self.expecting((messages, []) for messages in conversations):
            return [self.ask(messages) for messages in conversations]

    @contextmanager
    def expecting(self, prompts: Iterable[tuple[list[Message], list[str]]]) -> Iterator[None]:
        """Name the messages and the tools of calls that the `with` block will probably make.

        A local model then works on several at once. Each is still counted and recorded only when it is made.
        """
        yield

    def read_ahead(self, messages: list[Message]) -> None:
        """A local model reads all but the last message now, so that it answers sooner when it is asked."""

    def ask_parsed(
        self,
        prompt: Conversation,
        parse: Callable[[str], Answer],
        *,
        system: str | None = None,
        attempts: int = 3,
    ) -> Answer:
        """`parse(answer)`. If that raises ReplyError, the model hears why and tries again."""
        messages = as_messages(prompt, system)
        return self._ask_until_usable(messages, [], lambda reply: parse(answer_text(reply.text)), attempts)

    def ask_structured(
        self,
        prompt: Conversation,
        schema: type[Schema],
        *,
        system: str | None = None,
        check: Callable[[Schema], object] | None = None,
        examples: Sequence[tuple[str, Schema]] = (),
        on_words: Callable[[str], object] | None = None,
        attempts: int = 3,
    ) -> Schema:
        """An instance of a pydantic model, by function calling or else from JSON in the text.

        An answer that doesn't validate, or for which `check` raises ReplyError, goes back to the model.
        `examples` are (question, answer) pairs that are shown to the model first.
        `on_words` gets a reply that is only words, with no call and no JSON. It may raise, to ask no more.
        """
        parameters = schema.model_json_schema()
        tool = Tool(schema.__name__.strip("_"), parameters.pop("description", ""), parameters, required=True)
        if not self.supports_tools:
            wish = f"Answer with one JSON object that fits this schema:\n{json.dumps(parameters)}"
            system = f"{system}\n\n{wish}" if system else wish
        shown: list[Message] = []
        for question, answer in examples:
            shown.append({"role": "user", "content": question})
            if self.supports_tools:
                shown += tool_round(ToolCall(tool.name, answer.model_dump_json()), "Accepted.", len(shown))
            else:
                shown.append({"role": "assistant", "content": answer.model_dump_json()})

        def interpret(reply: Reply) -> Schema:
            if on_words and not reply.tool_calls and not set(reply.text) & set("{["):
                on_words(answer_text(reply.text))
            answer = _validated(reply, tool, schema)
            if check:
                check(answer)
            return answer

        return self._ask_until_usable(
            as_messages([*shown, *as_messages(prompt)], system), [tool], interpret, attempts
        )

    def __repr__(self) -> str:
        return f"<Llm {self.name}>"

    def _count(self, used: Usage) -> None:
        self.usage += used
        for budget in self._limits():
            budget.spent += used

    def _limits(self) -> tuple[Budget, ...]:
        return *self._caps.values(), *self._budgets

    def _redact(self, text: str) -> str:
        return redact(text)

    def _complete_or_explain(self, messages: list[Message], tools: Sequence[Tool]) -> Reply | str:
        try:
            return self.complete(messages, tools)
        except (GridlabError, NotImplementedError):
            raise
        except Exception as error:  # a subclass may use any client, and its error may quote the key
            cause = self._redact(f"{type(error).__name__}: {error}")
        if self.complete.__module__.startswith("gridlab."):
            advice = "This is a fault in gridlab or in a library that it uses, not in your request."
        else:
            advice = f"The error comes from {type(self).__name__}.complete."
        raise ModelError(f"{self.name} failed ({cause}). {advice} Another model may work.")

    def _reply_to(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        """Return the model's reply, with no key in it and with its tokens counted."""
        reply = self._complete_or_explain(messages, tools)
        if not isinstance(reply, Reply):
            reply = Reply(str(reply or ""))
        if len(str(reply)) > MAX_CHARACTERS:
            raise ReplyError(
                f"The reply of {self.name} is over the limit of {MAX_CHARACTERS:,} characters.",
                advice="Lower max_output_tokens, or try another model.",
                command_advice="Lower --max-output-tokens, or try another model.",
            )
        return replace(
            reply,
            text=self._redact(reply.text),
            tool_calls=tuple(
                replace(call, name=self._redact(call.name), arguments=self._redact(call.arguments))
                for call in reply.tool_calls
            ),
            input_tokens=reply.input_tokens or len(transcript(messages)) // 4,
            output_tokens=reply.output_tokens or ceil(len(str(reply)) / 4),
        )

    def _ask_until_usable(
        self, messages: list[Message], tools: list[Tool], interpret: Callable[[Reply], Answer], attempts: int
    ) -> Answer:
        if attempts < 1:
            raise InputError(f"attempts is {attempts}. Give at least 1.")
        for _ in range(attempts):
            reply = self.chat(messages, tools)
            try:
                if reply.cut_off:
                    raise ReplyError(
                        "The reply was cut off at the output limit.", advice="Answer more briefly."
                    )
                if reply.broken:
                    raise BrokenCallError
                return interpret(reply)
            except ReplyError as error:
                log_response("parsing_errors", reply, model=self.name, reason=str(error))
                messages = messages + sent_back(
                    str(reply), f"That answer can't be used. {error}", _LONGEST_ECHO
                )
                last_error = error

        fault = (
            f"{self.name} gave no usable answer in {count_of(attempts, 'attempt')}. "
            f"The fault in the last one: {last_error.fault}"
        )
        if reply.cut_off:
            raise ReplyError(
                fault,
                advice="Raise max_output_tokens, or try another model.",
                command_advice="Raise --max-output-tokens, or try another model.",
            ) from last_error
        raise ReplyError(fault, advice="Reword the request, or try another model.") from last_error


def sent_back(answer: str, feedback: str, longest: int) -> list[Message]:
    """The end of a rejected answer and what was wrong with it, as the two messages of a history."""
    echo = answer[-longest:].strip() or "(no answer)"
    return [{"role": "assistant", "content": echo}, {"role": "user", "content": feedback}]


def as_messages(prompt: Conversation, system: str | None = None) -> list[Message]:
    if isinstance(prompt, str):
        messages = [{"role": "user", "content": prompt}]
    else:
        messages = list(prompt)
    if system:
        return [{"role": "system", "content": system}, *messages]
    return messages


def _validated(reply: Reply, tool: Tool, schema: type[Schema]) -> Schema:
    calls = calls_in(reply, [tool.name]) or [ToolCall(tool.name, json.dumps(parse_json(reply.text)))]
    if len(set(calls)) > 1:
        raise ReplyError(
            "The reply makes several calls.", advice=f"Put everything into one call of {tool.name}."
        )
    if calls[0].name != tool.name:
        raise ReplyError(f"There is no function {calls[0].name[:80]!r}.", advice=f"Call {tool.name}.")
    try:
        return schema.model_validate(arguments_of(calls[0], tool.parameters))
    except ValidationError as error:
        raise ReplyError(f"It doesn't fit the schema of {tool.name}. {first_faults(error)}.") from None
