"""The default model's own tokenizer, chat template and architecture, on a tiny network with random weights.

`make test` runs this on the newest transformers that pyproject.toml allows, and on Colab's.
"""

import pytest
from support import need_the_local_extra
from typer.testing import CliRunner

from gridlab import connect
from gridlab.cli import app
from gridlab.errors import ModelError
from gridlab.llm.hardware import KNOWN_MODELS
from gridlab.llm.local import _tokenized
from gridlab.llm.settings import LOCAL_MODEL

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::FutureWarning")]


def chat_about(animal):
    turns = ["Name a colour.", "Red.", "Name a town.", "Bonn.", f"What does a {animal} eat?"]
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_the_local_extra()
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    revision, _ = KNOWN_MODELS[LOCAL_MODEL]
    config = AutoConfig.from_pretrained(LOCAL_MODEL, revision=revision)
    # Weights this large make each token depend on all the earlier ones.
    config.update({"hidden_size": 64, "intermediate_size": 64, "initializer_range": 0.5})
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("tiny model")
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(LOCAL_MODEL, revision=revision).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def llm(folder):
    return connect(f"local:{folder}", max_output_tokens=8)


def test_the_prompt_is_the_same_on_any_day(llm):
    tokenizer = llm._generator.tokenizer
    prompt = tokenizer.decode(_tokenized(chat_about("dog"), tokenizer)[0])
    assert "Today Date: 01 July 2025\nReasoning Mode: /no_think" in prompt


def test_thinking_is_a_switch(llm, folder):
    tokenizer = llm._generator.tokenizer
    off, on = (tokenizer.decode(_tokenized(chat_about("dog"), tokenizer, each)[0]) for each in (False, True))
    assert off.endswith("<think>\n\n</think>\n")
    assert on.endswith("assistant\n<think>\n") and "Mode: /think" in on
    thinker = connect(f"local:{folder}", max_output_tokens=8, thinking=True)
    assert thinker.chat(chat_about("dog")).text != llm.chat(chat_about("dog")).text
    assert thinker.history[-1].reply.text.startswith("<think>\n")
    assert thinker.settings != llm.settings


def test_a_batch_agrees_with_single_prompts(llm):
    chats = [chat_about("dog"), chat_about("very large cat"), chat_about("dog")[2:]]
    with llm.expecting((chat, []) for chat in chats):
        together = [llm.chat(chat).text for chat in chats]
    assert together == [llm.chat(chat).text for chat in chats]


def test_cached_and_uncached_replies_agree(llm):
    import torch

    network, tokenizer = llm._generator.network, llm._generator.tokenizer

    def without_any_cache(messages):
        tokens, _ = _tokenized(messages, tokenizer)
        for _ in range(8):
            with torch.inference_mode():
                row = torch.tensor([tokens], device=network.device)
                scores = network(row, use_cache=False, logits_to_keep=1).logits
            tokens.append(int(scores.argmax()))
        return tokenizer.decode(tokens[-8:], skip_special_tokens=True, clean_up_tokenization_spaces=False)

    chats = [chat_about("dog"), chat_about("cat"), chat_about("dog")]
    replies = [llm.chat(chat).text for chat in chats]
    assert replies == [without_any_cache(chat) for chat in chats]
    assert replies[0] != replies[1]


def test_a_cache_that_is_ignored_is_an_error(llm, monkeypatch):
    monkeypatch.setattr(llm._generator, "_cache_keyword", "a_keyword_that_has_gone")
    with pytest.raises(ModelError, match="ignores the cache"):
        llm.ask("Hello")


def test_a_fault_of_ours_is_called_so(llm, monkeypatch):
    monkeypatch.setattr("gridlab.llm.local._with_a_fixed_date", "not callable")
    with pytest.raises(ModelError, match=r"TypeError.*a fault in gridlab") as raised:
        llm.ask("Hello")
    assert "again" not in str(raised.value)


def test_the_readmes_command_gets_as_far_as_the_reply(llm, folder):
    text = "Pop over to the animal that barks, but see the way out first"
    result = CliRunner().invoke(app, ["plan", text, f"--model=local:{folder}", "--max-output-tokens=2"])
    assert "cut off" in result.stderr
