"""Loading a local model, and generating tokens with it. Importing this file imports torch."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from inspect import signature
from itertools import pairwise, takewhile
from pathlib import Path
from threading import Lock
from typing import Any

import huggingface_hub as hub
import psutil
import torch
import transformers
from transformers import DynamicCache

from gridlab.errors import ModelError
from gridlab.llm.hardware import KNOWN_MODELS, Hardware, gigabytes, within_container

Tokens = tuple[int, ...]
Choose = Callable[[Any], int]  # from the scores of all tokens to one token
_CACHE_BYTES = 400_000_000
_LONGEST_PASS = 256  # tokens
_LONGEST_GUESS, _LONGEST_MATCH = 6, 3


class Generator:
    """A network and its tokenizer.

    Rounding depends on which tokens share a pass. So a prompt is always cut into the same pieces, and only
    whole pieces are kept: a reply doesn't depend on what was asked before, nor on an interrupt.
    """

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer
        ends = network.generation_config.eos_token_id
        self.ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        # transformers renamed this keyword, and `forward` ignores any that it doesn't know.
        has_new_name = "cache" in signature(network.forward).parameters
        self._cache_keyword = "cache" if has_new_name else "past_key_values"
        self.lock = Lock()
        # By all the pieces up to it, a piece's keys and values in each layer. The last used come last.
        self._kept: OrderedDict[Hashable, list[tuple[Any, Any]]] = OrderedDict()

    @torch.inference_mode()
    def passes(self, prompt: Sequence[int], cuts: Sequence[int], choose: Choose) -> Iterator[list[int]]:
        """The tokens that each pass through the network adds to the reply, without end.

        `cuts` are where another prompt may begin to differ. Each pass also tries a guess at the next few
        tokens, which costs little, and keeps those that `choose` would have chosen anyway.
        """
        starts = [
            at for a, b in pairwise(sorted({0, *cuts, len(prompt)})) for at in range(a, b, _LONGEST_PASS)
        ]
        *pieces, unread = (tuple(prompt[a:b]) for a, b in pairwise([*starts, len(prompt)]))
        cache, text = DynamicCache(), list(prompt)
        for _ in self._read(pieces, cache):
            yield []
        while True:
            guess, added = _guess(text), []
            for guessed, scores in zip(
                [*guess, None], self._scores([*unread, *guess], cache, len(guess) + 1), strict=True
            ):
                added.append(choose(scores))
                if added[-1] != guessed or guessed in self.ends:
                    break
            wrong = len(guess) + 1 - len(added)
            if wrong:
                cache.crop(-wrong)
            text, unread = text + added, (added[-1],)
            yield added

    def _read(self, pieces: list[Tokens], cache: Any) -> Iterator[None]:
        """Fills the cache, and pauses after each piece that had to be computed."""
        keys = [tuple(pieces[: number + 1]) for number in range(len(pieces))]
        known = list(takewhile(self._kept.__contains__, keys))
        for number, parts in enumerate(zip(*(self._kept[key] for key in known), strict=True)):
            cache.update(*(torch.cat(tensors, dim=-2) for tensors in zip(*parts, strict=True)), number)
        for key in keys[len(known) :]:
            self._scores(key[-1], cache, 1)
            new = (..., slice(-len(key[-1]), None), slice(None))
            self._kept[key] = [(layer.keys[new].clone(), layer.values[new].clone()) for layer in cache.layers]
            yield
        for key in reversed(keys):  # so that no piece is dropped before those that need it
            self._kept.move_to_end(key)
        size = sum(map(_bytes_of, self._kept.values()))
        while size > _CACHE_BYTES:
            size -= _bytes_of(self._kept.popitem(last=False)[1])

    def _scores(self, tokens: Sequence[int], cache: Any, last: int) -> Any:
        inputs = torch.tensor([tokens], device=self.network.device)
        length_before = cache.get_seq_length()
        output = self.network(inputs, use_cache=True, logits_to_keep=last, **{self._cache_keyword: cache})
        if cache.get_seq_length() != length_before + len(tokens):
            raise ModelError(
                "This model ignores the cache of earlier tokens, so its replies would be wrong. "
                "Use another model, or a version of transformers that gridlab's 'local' extra allows."
            )
        scores = output.logits[0, -last:].float().cpu()
        if scores.isnan().any():
            raise ModelError(f"This model's numbers overflow in {self.network.dtype}. Use another model.")
        return scores


def sampler(temperature: float, seed: int | None) -> Choose:
    """At temperature 0 the likeliest token. The randomness is its own, so torch's seed is left alone."""
    random = torch.Generator()
    random.seed() if seed is None else random.manual_seed(seed)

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


def _bytes_of(layers: list[tuple[Any, Any]]) -> int:
    return sum(keys.nbytes + values.nbytes for keys, values in layers)


_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.safetensors", "*.jinja", "*.model", "merges.txt"],
    "ignore_patterns": ["*/*", "consolidated*"],  # other formats of the same weights
}
_WEIGHTS_AT_ONCE = 2**20  # as float32, they stay in the processor's cache


def load(model: str) -> Generator:
    """Refuses a model that won't fit before it downloads the weights. No code from the model's files runs."""
    revision, _ = KNOWN_MODELS.get(model, (None, 0))
    hardware = this_hardware()
    try:
        config = transformers.AutoConfig.from_pretrained(model, revision=revision, trust_remote_code=False)
        with torch.device("meta"):
            parameters = transformers.AutoModelForCausalLM.from_config(config).num_parameters()
        placement = hardware.placement(parameters)
        if not placement:
            raise hardware.too_small(model, parameters)
        device, dtype = placement
        if Path(model).is_dir():
            folder = model
        else:
            folder = _downloaded(model, revision)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ModelError(f"{model} is not a chat model: it has no chat template. Use an Instruct model.")
        network = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
        ).to(device)
    except (OSError, ValueError, hub.errors.DryRunError) as error:
        raise ModelError(
            f"The model {model} can't be loaded. Check its name, the connection and the free disk space.\n"
            f"The cause: {str(error).strip().splitlines()[0][:300]}"
        ) from None
    if device == "cpu":
        _tell(hardware.cpu_notice(Path(model).name if Path(model).is_dir() else model, parameters))
        if dtype == "bfloat16" and not hardware.cpu_has_bfloat16:
            multiply_in_float32(network)
    return Generator(network, tokenizer)


def this_hardware() -> Hardware:
    has_cuda = torch.cuda.is_available()
    return Hardware(
        memory=within_container(psutil.virtual_memory().available),
        # oneDNN also says yes to older AVX-512, on which it emulates.
        cpu_has_bfloat16=torch.ops.mkldnn._is_mkldnn_bf16_supported()
        and torch.cpu._is_avx512_bf16_supported()
        if torch.backends.mkldnn.is_available()
        else False,
        cuda_capability=torch.cuda.get_device_capability()[0] if has_cuda else 0,
        cuda_memory=torch.cuda.mem_get_info()[0] if has_cuda else 0,
        has_mps=torch.backends.mps.is_available(),
    )


def multiply_in_float32(network: Any) -> None:
    """For a CPU without bfloat16 instructions, whose product of several tokens is otherwise very slow.

    The weights stay in bfloat16, and pass through one small float32 buffer a few rows at a time.
    """
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear)]
    buffer = torch.empty(max(_WEIGHTS_AT_ONCE, *(layer.in_features for layer in layers)))

    def product(inputs: Any, weight: Any, bias: Any) -> Any:
        columns = inputs.flatten(0, -2).float().T
        if columns.shape[1] == 1:
            return torch.nn.functional.linear(inputs, weight, bias)
        result, rows = torch.empty(len(weight), columns.shape[1]), len(buffer) // weight.shape[1]
        for block, part in zip(weight.split(rows), result.split(rows), strict=True):
            torch.mm(buffer[: block.numel()].view(block.shape).copy_(block), columns, out=part)
        outputs = result.T if bias is None else result.T + bias
        return outputs.to(inputs.dtype).contiguous().view(*inputs.shape[:-1], -1)

    for layer in layers:
        layer.forward = partial(product, weight=layer.weight, bias=layer.bias)


def _downloaded(model: str, revision: str | None) -> str:
    try:
        files = hub.snapshot_download(model, revision=revision, dry_run=True, tqdm_class=_Silent, **_FILES)
    except hub.errors.DryRunError:  # offline, where an earlier download will do
        files = []
    size = sum(file.file_size for file in files if file.will_download)
    if size:
        _tell(f"Downloading {model}: {gigabytes(size)}. It is kept in {hub.constants.HF_HUB_CACHE}.")
    return str(hub.snapshot_download(model, revision=revision, local_files_only=not size, **_FILES))


class _Silent(hub.utils.tqdm):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **{**settings, "disable": True})


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)  # not stdout, which may be a command's JSON
