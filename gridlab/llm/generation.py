"""Generating tokens with a local model, for one prompt or several at once. This file imports torch."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from inspect import signature
from itertools import pairwise, takewhile
from threading import Lock
from typing import Any

import torch
from transformers import DynamicCache

from gridlab.errors import ModelError

Piece = tuple[int, ...]
Prefix = tuple[Piece, ...]  # a piece, after all those before it
Layers = list[tuple[Any, Any]]  # the keys and values of some tokens, in each layer
Choose = Callable[[Any], int]  # from the scores of all tokens to one token
_KEPT_NUMBERS = 200_000_000  # of all the keys and values that are kept between prompts
_SHORTEST_PIECE, _LONGEST_PASS = 128, 256  # tokens. Each pass reads all the weights, however short it is
_LONGEST_GUESS, _LONGEST_MATCH = 6, 3


class Draft:
    """A prompt and its reply so far, of up to `most` tokens. At `cuts`, another prompt may begin to differ.

    Rounding depends on which tokens share a pass. So a prompt is always cut into the same pieces, and only
    whole pieces are kept: a reply doesn't depend on what was asked before, nor on an interrupt.
    """

    def __init__(self, prompt: list[int], cuts: Sequence[int], choose: Choose, most: int) -> None:
        kept_cuts = [0]
        for cut in cuts:
            if cut - kept_cuts[-1] >= _SHORTEST_PIECE or cut == cuts[-1]:
                kept_cuts.append(cut)
        parts = pairwise([*kept_cuts, len(prompt)])
        starts = [at for start, end in parts for at in range(start, end, _LONGEST_PASS)]
        *pieces, last = (tuple(prompt[start:end]) for start, end in pairwise([*starts, len(prompt)]))
        self.prefixes = [tuple(pieces[: number + 1]) for number in range(len(pieces))]
        self.unread = list(last)  # the tokens that the network hasn't seen yet
        self.prompt = prompt
        self.reply: list[int] = []
        self.probabilities: list[float] = []
        self.has_ended = False  # by the model's own choice
        self._choose, self._most = choose, most

    @property
    def is_finished(self) -> bool:
        return self.has_ended or len(self.reply) >= self._most

    def add_token(self, scores: Any, ends: Collection[int]) -> int:
        token = self._choose(scores)
        self.reply.append(token)
        self.probabilities.append(float(f"{scores.softmax(-1)[token]:.4g}"))
        self.unread = [token]
        self.has_ended = token in ends
        return token


class Generator:
    """A network and its tokenizer. `guesses` is for hardware on which a few tokens cost as much as one."""

    def __init__(self, network: Any, tokenizer: Any, guesses: bool) -> None:
        self.network, self.tokenizer, self.guesses = network, tokenizer, guesses
        ends = network.generation_config.eos_token_id
        self.ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        # transformers renamed this keyword, and `forward` ignores any that it doesn't know.
        has_new_name = "cache" in signature(network.forward).parameters
        self._cache_keyword = "cache" if has_new_name else "past_key_values"
        self.lock = Lock()
        self._kept: OrderedDict[Prefix, Layers] = OrderedDict()  # the last used come last

    @torch.inference_mode()
    def write(self, drafts: Sequence[Draft]) -> Iterator[None]:
        """Finish the drafts. This pauses after each pass through the network, so that it can be stopped."""
        read: dict[Prefix, Layers] = {}
        for draft in drafts:
            yield from self.read(draft)
            read |= {prefix: self._kept[prefix] for prefix in draft.prefixes}
            self._forget_the_oldest()
        cache = _joined(read.values())
        if len(drafts) == 1:
            yield from self._write_alone(drafts[0], cache)
        else:
            yield from self._write_together(drafts, cache, list(read))

    @torch.inference_mode()
    def read(self, draft: Draft) -> Iterator[None]:
        """Compute and keep those pieces of the prompt that aren't kept yet."""
        known = list(takewhile(self._kept.__contains__, draft.prefixes))
        missing = draft.prefixes[len(known) :]
        cache = _joined(self._kept[prefix] for prefix in known if missing)
        for prefix in missing:
            self._scores(prefix[-1], cache, [-1])
            new = (..., slice(-len(prefix[-1]), None), slice(None))
            self._kept[prefix] = [(each.keys[new].clone(), each.values[new].clone()) for each in cache.layers]
            yield
        for prefix in reversed(draft.prefixes):  # so that no piece is dropped before those that need it
            self._kept.move_to_end(prefix)

    def _forget_the_oldest(self) -> None:
        size = sum(map(_numbers_in, self._kept.values()))
        while size > _KEPT_NUMBERS:
            size -= _numbers_in(self._kept.popitem(last=False)[1])

    def _write_alone(self, draft: Draft, cache: Any) -> Iterator[None]:
        """Each pass may also try a guess at the next few tokens, and keeps those that were right."""
        while not draft.is_finished:
            guess = _guess(draft.prompt + draft.reply) if self.guesses else []
            all_scores = self._scores(draft.unread + guess, cache, range(-len(guess) - 1, 0))
            unconfirmed = list(guess)
            for scores in all_scores:
                token = draft.add_token(scores, self.ends)
                if draft.is_finished or unconfirmed[:1] != [token]:
                    break
                unconfirmed.pop(0)
            if unconfirmed:
                cache.crop(-len(unconfirmed))
            yield

    def _write_together(self, drafts: Sequence[Draft], cache: Any, read: list[Prefix]) -> Iterator[None]:
        """All the drafts share one row of the cache, so what their prompts have in common stands there once.

        `sees[d, t]` says whether token t of the cache belongs to draft d. The mask hides all other tokens.
        """
        lengths = torch.tensor([len(prefix[-1]) for prefix in read], dtype=torch.long)
        has_piece = [[prefix in draft.prefixes for prefix in read] for draft in drafts]
        sees = torch.tensor(has_piece, dtype=torch.bool).repeat_interleave(lengths, dim=1)
        while not all(draft.is_finished for draft in drafts):
            going_on = {number: draft for number, draft in enumerate(drafts) if not draft.is_finished}
            tokens, owners, positions, lasts = (list[int]() for _ in range(4))
            for number, draft in going_on.items():
                length = len(draft.prompt) + len(draft.reply)
                tokens += draft.unread
                owners += [number] * len(draft.unread)
                positions += range(length - len(draft.unread), length)
                lasts.append(len(tokens) - 1)
            earlier = sees.shape[1]
            sees = torch.cat([sees, torch.arange(len(drafts))[:, None] == torch.tensor(owners)], dim=1)
            mask = sees[owners].tril(earlier)  # and no token sees a later one
            all_scores = self._scores(
                tokens, cache, lasts, attention_mask=mask[None, None], position_ids=torch.tensor([positions])
            )
            for draft, scores in zip(going_on.values(), all_scores, strict=True):
                draft.add_token(scores, self.ends)
            yield

    def _scores(self, tokens: Sequence[int], cache: Any, places: Iterable[int], **more: Any) -> Any:
        """Add the tokens to the cache, and return the scores for what follows those at `places`."""
        given = {"input_ids": torch.tensor([tokens]), "logits_to_keep": torch.tensor(list(places)), **more}
        given = {name: tensor.to(self.network.device) for name, tensor in given.items()}
        length_before = cache.get_seq_length()
        output = self.network(given.pop("input_ids"), use_cache=True, **given, **{self._cache_keyword: cache})
        if cache.get_seq_length() != length_before + len(tokens):
            raise ModelError(
                "This model ignores the cache of earlier tokens, so its replies would be wrong. "
                "Use another model, or a version of transformers that gridlab's 'local' extra allows."
            )
        scores = output.logits[0].float().cpu()
        if scores.isnan().any():
            raise ModelError(f"This model's numbers overflow in {self.network.dtype}. Use another model.")
        return scores


def _joined(pieces: Iterable[Layers]) -> Any:
    cache = DynamicCache()
    for number, parts in enumerate(zip(*pieces, strict=True)):
        keys, values = (torch.cat(tensors, dim=-2) for tensors in zip(*parts, strict=True))
        cache.update(keys, values, number)
    return cache


def sampler(temperature: float, seed: int | None) -> Choose:
    """At temperature 0 the likeliest token. The randomness is its own, so torch's seed is left alone."""
    random = torch.Generator()
    if seed is None:
        random.seed()
    else:
        random.manual_seed(seed)

    def choose(scores: Any) -> int:
        if not temperature:
            return int(scores.argmax())
        chances = ((scores - scores.max()).double() / temperature).softmax(-1)
        return int(torch.multinomial(chances, 1, generator=random))

    return choose


def _guess(text: list[int]) -> list[int]:
    """What followed the text's ending when it last occurred ("prompt lookup")."""
    for length in range(_LONGEST_MATCH, 0, -1):
        ending = text[-length:]
        for after in range(len(text) - 1, length - 1, -1):
            if text[after - 1] == ending[-1] and text[after - length : after] == ending:
                return text[after : after + _LONGEST_GUESS]
    return []


def _numbers_in(layers: Layers) -> int:
    return sum(keys.numel() + values.numel() for keys, values in layers)
