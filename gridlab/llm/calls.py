"""Function calls: as text for a model that takes no tools, and back from every form that models write."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gridlab.errors import ReplyError
from gridlab.llm.messages import Message, Reply, Tool, ToolCall
from gridlab.llm.parsing import parse_json, strip_thinking

_OPENS_A_CALL = re.compile(r"(?:<tool_call>\s*)?<function=([\w.-]*)>?|<tool_call>")
_CLOSES_A_CALL = re.compile(r"</function>|</tool_call>")
_PARAMETER = re.compile(r"<parameter=([\w.-]+)>")
_HOW_TO_CALL = (
    "You can call these functions:\n{functions}\n\n"
    'Write a call like this: <tool_call>{{"name": ..., "arguments": {{...}}}}</tool_call>{demand}'
)


class BrokenCallError(ReplyError):
    def __init__(self) -> None:
        super().__init__(
            "The function call in it is malformed.", advice="Answer again, with valid JSON in any call."
        )


def written_tools(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Message]:
    """The conversation in text alone, with the tags that most open models were trained on."""
    written: list[Message] = []
    for message in messages:
        role, content = message["role"], message.get("content") or ""
        for call in message.get("tool_calls", ()):
            name, arguments = json.dumps(call["function"]["name"]), call["function"]["arguments"]
            content += f'<tool_call>\n{{"name": {name}, "arguments": {arguments}}}\n</tool_call>'
        if role == "tool":
            role, content = "user", f"<tool_response>\n{content}\n</tool_response>"
        written.append({"role": role, "content": content})
    if not tools:
        return written
    offer = _HOW_TO_CALL.format(
        functions="\n".join(json.dumps(function_of(tool), ensure_ascii=False) for tool in tools),
        demand="\nAnswer with one call." if any(tool.required for tool in tools) else "",
    )
    if written and written[0]["role"] == "system":
        system = f"{written.pop(0)['content']}\n\n"
    else:
        system = ""
    return [{"role": "system", "content": system + offer}, *written]


def function_of(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def with_written_calls(reply: Reply, tools: Sequence[Tool]) -> Reply:
    """The reply to `written_tools`, as a server with function calling would give it."""
    with suppress(ReplyError):  # whoever reads the reply finds the same fault, and tells the model
        if tools and not reply.cut_off and (calls := _tagged_calls(strip_thinking(reply.text))):
            return replace(reply, text="", tool_calls=tuple(calls))
    return reply


def calls_in(reply: Reply, names: Sequence[str] | None = None) -> list[ToolCall]:
    """The calls that a reply makes, natively or in its text. Raises ReplyError for a broken one.

    With `names`, plain JSON is a call only if it has one of them and arguments, since an answer is JSON too.
    """
    if reply.broken:
        raise BrokenCallError
    calls = list(reply.tool_calls) or _tagged_calls(strip_thinking(reply.text))
    if calls:
        return calls
    with suppress(ReplyError):
        data = parse_json(reply.text)
        call = _call_from(data)
        if names is None or (call.name in names and data.keys() & {"arguments", "parameters"}):
            return [call]
    return []


def arguments_of(call: ToolCall, parameters: dict[str, Any]) -> Any:
    """The call's arguments as data. The JSON schema `parameters` tells a text from a list within a text."""
    text = call.arguments.strip()
    with suppress(ValueError, RecursionError):
        inner = json.loads(text)
        if isinstance(inner, str):  # encoded twice
            text = inner.strip()
    return _repaired(
        {} if text in ("", "null") else parse_json(text), parameters, parameters.get("$defs", {})
    )


def _repaired(value: Any, schema: Any, definitions: dict[str, Any]) -> Any:
    """The slips that have one meaning: null for an empty list, and a list or an object inside a text."""
    if not isinstance(schema, dict):
        return value
    if "$ref" in schema:
        return _repaired(value, definitions.get(schema["$ref"].rpartition("/")[2]), definitions)
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        if len(options) == 1 and value is not None:
            return _repaired(value, options[0], definitions)
        return value
    kind = schema.get("type")
    if kind in ("array", "object") and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if kind == "array" and isinstance(value, list | None):
        return [_repaired(item, schema.get("items"), definitions) for item in value or ()]
    if kind == "object" and isinstance(value, dict):
        known = schema.get("properties", {})
        return {key: _repaired(item, known.get(key), definitions) for key, item in value.items()}
    return value


def _tagged_calls(text: str) -> list[ToolCall]:
    _, *parts = _OPENS_A_CALL.split(text)
    calls = []
    for name, rest in zip(parts[::2], parts[1::2], strict=True):
        body = _CLOSES_A_CALL.split(rest, maxsplit=1)[0].strip()
        _, *parameters = _PARAMETER.split(body)
        if name is None:
            try:
                calls.append(_call_from(parse_json(body)))
            except ReplyError:
                raise BrokenCallError from None
        elif parameters:
            values = (value.partition("</parameter>")[0].strip() for value in parameters[1::2])
            calls.append(ToolCall(name, json.dumps(dict(zip(parameters[::2], values, strict=True)))))
        else:
            calls.append(ToolCall(name, body.removesuffix(">")))
    return calls


def _call_from(data: Any) -> ToolCall:
    if not isinstance(data, dict) or not (name := data.get("tool") or data.get("name")):
        raise BrokenCallError
    return ToolCall(str(name), json.dumps(data.get("arguments", data.get("parameters", {}))))
