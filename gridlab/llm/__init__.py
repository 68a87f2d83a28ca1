"""Language models: connecting, asking, reading replies, recording and replaying."""

from gridlab.llm.base import Llm
from gridlab.llm.connecting import connect, model_name
from gridlab.llm.hosted import ColabLlm, GroqLlm, OpenAILlm
from gridlab.llm.local import LocalLlm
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
from gridlab.llm.parsing import parse_coordinates, parse_json, parse_score, parse_truth, strip_thinking
from gridlab.llm.replay import Replay
