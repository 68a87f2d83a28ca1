"""Where a local model runs, in which number type, and whether it fits. Nothing here needs torch."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gridlab.errors import ModelError

# By size, with the revisions that were tested, and their parameters.
KNOWN_MODELS = {
    "HuggingFaceTB/SmolLM3-3B": ("fcdab600285a1a9288ed2b08a38e2499bb9cca79", 3.08e9),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": ("31b70e2e869a7173562077fd711b654946d38674", 1.71e9),
    "HuggingFaceTB/SmolLM2-360M-Instruct": ("a10cc1512eabd3dde888204e902eca88bddb4951", 0.36e9),
    "HuggingFaceTB/SmolLM2-135M-Instruct": ("12fd25f77366fa6b3b4b768ec3050bf629380bac", 0.13e9),
}
_WORKING_BYTES = 0.8e9  # beside the weights: cached prompts, and what a pass needs
_MOST_FLOAT32_PARAMETERS = 0.5e9
# Seconds for each billion parameters on two cores: a first prompt with its examples, and a further one.
_SECONDS = {"bfloat16 instructions": (8, 1.5), "none": (11, 2)}
_CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Hardware:
    """Memory is what is free, in bytes. `cuda_capability` is the major number, or 0 with no such GPU."""

    memory: float
    cpu_has_bfloat16: bool = False
    cpu_has_int8: bool = False
    cuda_capability: int = 0
    cuda_memory: float = 0
    has_mps: bool = False

    def placement(self, parameters: float) -> tuple[str, str] | None:
        """The best device that a model fits on, and its number type there."""
        options = [
            # A T4 says that it supports bfloat16, but only emulates it. The weights pass through the host.
            (
                "cuda",
                "bfloat16" if self.cuda_capability >= 8 else "float16",
                min(self.cuda_memory, self.memory),
            ),
            ("mps", "float16", self.memory if self.has_mps else 0),
            ("cpu", "float32", self.memory if parameters <= _MOST_FLOAT32_PARAMETERS else 0),
            ("cpu", "bfloat16", self.memory),
        ]
        fitting = ((device, dtype) for device, dtype, free in options if _needed(parameters, dtype) <= free)
        return next(fitting, None)

    def quantizes(self, device: str, dtype: str) -> bool:
        """Whether a model with this placement is converted to 8 bits once it is loaded."""
        return (device, dtype) == ("cpu", "bfloat16") and self.cpu_has_int8 and not self.cpu_has_bfloat16

    def too_small(self, model: str, parameters: float) -> ModelError:
        smaller = next((name for name, (_, size) in KNOWN_MODELS.items() if self.placement(size)), None)
        if smaller:
            advice = f"use the smaller local:{smaller}"
        else:
            advice = "use a hosted model"
        return ModelError(
            f"{model} needs {gigabytes(_needed(parameters, 'bfloat16'))} of memory, and "
            f"{gigabytes(self.memory)} is free. "
            f"Close other notebooks and programs, or {advice}."
        )

    def cpu_notice(self, model: str, parameters: float) -> str:
        rates = _SECONDS["bfloat16 instructions" if self.cpu_has_bfloat16 else "none"]
        first, further = (max(2, round(rate * parameters / 1e9)) for rate in rates)
        return (
            f"{model} runs on the CPU. Expect about {first} seconds for the first short answer, and "
            f"{further} for each further one. On Colab, a GPU is much faster: "
            "Runtime > Change runtime type > T4 GPU."
        )


def local_offer(model: str) -> str:
    """Return a known model's name with what it costs, on a CPU of the slower kind."""
    _, parameters = KNOWN_MODELS[model]
    first, further = (round(rate * parameters / 1e9) for rate in _SECONDS["none"])
    size = gigabytes(2 * parameters)
    return (
        f"local {Path(model).name}: {size} to download; on a CPU about {first} s, then {further} s an answer"
    )


def within_container(free: float) -> float:
    """A container, as on a JupyterHub, may allow less memory than its machine has free."""
    with suppress(OSError, ValueError):  # no cgroup, or a limit of "max"
        limit = int((_CGROUP / "memory.max").read_text())
        used = dict(map(str.split, (_CGROUP / "memory.stat").read_text().splitlines()))
        return min(free, limit - int(used["anon"]))
    return free


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def _needed(parameters: float, dtype: str) -> float:
    return parameters * (4 if dtype == "float32" else 2) + _WORKING_BYTES
