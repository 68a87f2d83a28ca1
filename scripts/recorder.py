"""Runs in a lesson's kernel while it is recorded, and puts a live model in the place of a recording."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import gridlab
import gridlab.course
import gridlab.llm.local
from gridlab.course.lessons import FOLDER
from gridlab.llm import Llm, Message, Reply, Tool
from gridlab.llm.recording import Entry, RecordedReplies, read_recording

# A recording such as "08_verification_fol.sampled" is made with the settings of its ending.
VARIANTS = {
    ".sampled": {"temperature": 1, "seed": 0},
    ".tuning": {"max_output_tokens": 2},
    ".test": {"max_output_tokens": 2},
    ".thinking": {"thinking": True, "max_output_tokens": 1_500},
}
_until_the_kernel_ends = ExitStack()


def start(spec: str, settings: dict[str, Any], old_model: str, folder: str, keep: bool) -> None:
    """From now on, each recording of `old_model` is the live model, which writes a draft into `folder`."""
    replay = gridlab.course.recording
    gridlab.llm.local.BATCH_TOKENS = 5_000  # fewer batches end sooner, but need more memory

    @cache
    def live(name: str) -> Llm:
        llm = gridlab.connect(spec, load=False, **settings | VARIANTS.get(Path(name).suffix, {}))
        llm.record(Path(folder, f"{name}.draft"), resume=True)
        old = [entry for path in FOLDER.glob(f"{old_model}/{name}.jsonl") for entry in read_recording(path)]
        if keep:
            _answer_from(old, llm)
        else:  # most prompts stay the same, so a local model can answer the old ones in batches
            prompts = [(entry.messages, entry.tools) for entry in old]
            _until_the_kernel_ends.enter_context(llm.expecting(prompts))
        if not llm.settings["temperature"]:
            _until_the_kernel_ends.enter_context(llm.through(_asking_once()))
        return llm

    gridlab.course.recording = lambda name, model: live(name) if model == old_model else replay(name, model)


def _answer_from(old: Sequence[Entry], llm: Llm) -> None:
    """Have the model asked only what the old recording lacks."""
    replies, ask = RecordedReplies(old, str), llm.complete

    def complete(messages: list[Message], tools: Sequence[Tool]) -> Reply | str:
        waiting = replies.to(messages, [tool.name for tool in tools])
        return waiting.popleft() if waiting else ask(messages, tools)

    llm.complete = complete


def _asking_once() -> Callable[[str, Callable[[], Reply]], Reply]:
    """At temperature 0, a prompt that comes again needs no second reply."""
    replies: dict[str, Reply] = {}

    def go_between(request: str, ask: Callable[[], Reply]) -> Reply:
        if request not in replies:
            replies[request] = ask()
        return replies[request]

    return go_between
