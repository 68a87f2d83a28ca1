"""Taking a local model into memory. This file imports torch."""

from pathlib import Path

import psutil
import torch
import transformers

from gridlab.errors import ModelError
from gridlab.jobs import tell
from gridlab.llm.downloading import download
from gridlab.llm.generation import Generator
from gridlab.llm.hardware import KNOWN_MODELS, Hardware, within_container
from gridlab.llm.quantizing import quantize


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
            folder = download(model, revision)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ModelError(f"{model} is not a chat model: it has no chat template. Use an Instruct model.")
        network = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
        ).to(device)
    except (OSError, ValueError) as error:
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
