"""Downloading a local model, and taking it into memory. This file imports torch."""

from pathlib import Path
from typing import Any

import huggingface_hub as hub
import psutil
import torch
import transformers

from gridlab.errors import ModelError
from gridlab.jobs import tell
from gridlab.llm.generation import Generator
from gridlab.llm.hardware import KNOWN_MODELS, Hardware, gigabytes, within_container
from gridlab.llm.quantizing import quantize

_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.safetensors", "*.jinja", "*.model", "merges.txt"],
    "ignore_patterns": ["*/*", "consolidated*"],  # other formats of the same weights
}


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
    except Exception as error:
        # huggingface_hub passes on the errors of its HTTP library, which is httpx or httpx2.
        if type(error).__module__.startswith("httpx"):
            raise ModelError(
                f"The download of {model} broke off. Check the connection, and run this again. "
                "The files that were complete are kept, and it goes on with the others."
            ) from None
        if not isinstance(error, OSError | ValueError | hub.errors.DryRunError):
            raise
        raise ModelError(
            f"The model {model} can't be loaded. Check its name, the connection and the free disk space.\n"
            f"The cause: {str(error).strip().splitlines()[0][:300]}"
        ) from None
    if device == "cpu":
        tell(hardware.cpu_notice(Path(model).name if Path(model).is_dir() else model, parameters))
    is_quantized = hardware.quantizes(device, dtype)
    if is_quantized:
        quantize(network, folder)
    return Generator(network, tokenizer, guesses=not is_quantized)


def this_hardware() -> Hardware:
    has_cuda = torch.cuda.is_available()
    has_onednn = torch.backends.mkldnn.is_available()
    instructions = torch.backends.cpu.get_cpu_capability()  # this heeds ATEN_CPU_CAPABILITY
    return Hardware(
        memory=within_container(psutil.virtual_memory().available),
        cpu_has_bfloat16=has_onednn and instructions == "AVX512" and torch.cpu._is_avx512_bf16_supported(),
        cpu_has_int8=has_onednn and instructions in ("AVX2", "AVX512"),
        cuda_capability=torch.cuda.get_device_capability()[0] if has_cuda else 0,
        cuda_memory=torch.cuda.mem_get_info()[0] if has_cuda else 0,
        has_mps=torch.backends.mps.is_available(),
    )


def _downloaded(model: str, revision: str | None) -> str:
    try:
        files = hub.snapshot_download(model, revision=revision, dry_run=True, tqdm_class=_Silent, **_FILES)
    except hub.errors.DryRunError:  # offline, where an earlier download will do
        files = []
    size = sum(file.file_size for file in files if file.will_download)
    if size:
        tell(f"Downloading {model}: {gigabytes(size)}. It is kept in {hub.constants.HF_HUB_CACHE}.")
    return str(hub.snapshot_download(model, revision=revision, local_files_only=not size, **_FILES))


class _Silent(hub.utils.tqdm):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **{**settings, "disable": True})
