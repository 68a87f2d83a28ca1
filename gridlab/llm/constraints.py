"""Constrained decoding: only tokens that keep a reply within a JSON schema or a grammar can be chosen."""

from typing import Any
from weakref import WeakKeyDictionary

import llguidance
import llguidance.hf
import llguidance.numpy

from gridlab.errors import InputError, ModelError
from gridlab.llm.generation import Choose, Generator

_vocabularies: WeakKeyDictionary[Generator, Any] = WeakKeyDictionary()  # each takes a second to build


def constrained(choose: Choose, form: dict[str, Any] | str, generator: Generator) -> Choose:
    """`choose`, for one reply that fits a JSON schema (a dict) or a Lark grammar (a text)."""
    if generator not in _vocabularies:
        width = generator.network.get_output_embeddings().out_features
        _vocabularies[generator] = llguidance.hf.from_tokenizer(
            generator.tokenizer, n_vocab=width, eos_token=sorted(generator.ends)
        )
    vocabulary = _vocabularies[generator]
    # Free whitespace could use up the whole reply.
    spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    if isinstance(form, str):
        grammar = llguidance.LLMatcher.grammar_from_lark(form)
    else:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(form, overrides=spacing)
    matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
    if matcher.is_error():  # llguidance raises nothing
        raise InputError(f"The schema or grammar can't be used: {matcher.get_error()[:300]}")
    mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)

    def choose_allowed(scores: Any) -> int:
        allowed = scores.clone()
        llguidance.numpy.fill_next_token_bitmask(matcher, mask)
        llguidance.numpy.apply_token_bitmask_inplace(allowed.numpy(), mask)
        token = choose(allowed)
        if not matcher.consume_token(token):
            raise ModelError(f"The reply can't be kept to the schema or grammar: {matcher.get_error()[:300]}")
        return token

    return choose_allowed
