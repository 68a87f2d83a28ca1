"""Language models: connecting, asking, reading replies, recording and replaying."""

from gridlab.llm._asking_again import accepted_answers as accepted_answers, sent_back as sent_back
from gridlab.llm._base import Llm
from gridlab.llm._budget import Budget
from gridlab.llm._calls import arguments_of as arguments_of, calls_in as calls_in
from gridlab.llm._connect import SPECS as SPECS, connect, connect_by_name as connect_by_name, model_name
from gridlab.llm._keys import Settings as Settings, find_key as find_key
from gridlab.llm._local import LocalLlm
from gridlab.llm._messages import (
    Exchange,
    Message,
    Reply,
    Tool,
    ToolCall,
    Usage,
    tool_round,
    transcript,
)
from gridlab.llm._parsing import parse_coordinates, parse_json, strip_thinking, to_cell as to_cell
from gridlab.llm._providers import ColabLlm, GroqLlm, OpenAILlm
from gridlab.llm._recording import PLAN_TOOL_NAME as PLAN_TOOL_NAME
from gridlab.llm._replay import Replay
from gridlab.llm._short_answers import parse_score, parse_truth
from gridlab.llm._tool_loop import (
    Lookup as Lookup,
    answer_with_tools as answer_with_tools,
    lookup_messages as lookup_messages,
)

__all__ = [
    "Budget",
    "ColabLlm",
    "Exchange",
    "GroqLlm",
    "Llm",
    "LocalLlm",
    "Message",
    "OpenAILlm",
    "Replay",
    "Reply",
    "Tool",
    "ToolCall",
    "Usage",
    "connect",
    "model_name",
    "parse_coordinates",
    "parse_json",
    "parse_score",
    "parse_truth",
    "strip_thinking",
    "tool_round",
    "transcript",
]
