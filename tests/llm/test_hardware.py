"""The choice of device and number type, which needs none of the devices."""

import pytest

from gridlab.llm import hardware as _hardware
from gridlab.llm.hardware import Hardware

T4 = {"cuda_capability": 7, "cuda_memory": 15.6e9}


@pytest.mark.parametrize(
    ("hardware", "parameters", "placement"),
    [
        (Hardware(11e9, **T4), 3.08e9, ("cuda", "float16")),
        (Hardware(11e9, cuda_capability=8, cuda_memory=40e9), 3.08e9, ("cuda", "bfloat16")),
        (Hardware(11e9, cuda_capability=8, cuda_memory=4e9), 3.08e9, ("cpu", "bfloat16")),
        (Hardware(11e9, has_mps=True), 3.08e9, ("mps", "float16")),
        (Hardware(11e9), 3.08e9, ("cpu", "bfloat16")),
        (Hardware(11e9), 0.13e9, ("cpu", "float32")),
        (Hardware(1.2e9), 0.13e9, ("cpu", "bfloat16")),
        (Hardware(4e9, **T4), 3.08e9, None),
        (Hardware(6e9, has_mps=True), 3.08e9, None),
    ],
)
def test_placement(hardware, parameters, placement):
    assert hardware.placement(parameters) == placement


@pytest.mark.parametrize(
    ("memory", "advice"), [(6e9, "SmolLM2-1.7B"), (2e9, "SmolLM2-360M"), (0.5e9, "hosted")]
)
def test_a_refusal_names_the_largest_model_that_fits(memory, advice):
    assert advice in str(Hardware(memory).too_small("big", 3.08e9))


def test_on_a_cpu_the_wait_and_the_way_to_a_gpu_are_told():
    slow, fast = (Hardware(11e9, cpu_has_bfloat16=has).cpu_notice("big", 3.08e9) for has in (False, True))
    assert "Change runtime type" in slow
    assert "seconds" in slow != fast


@pytest.mark.parametrize(("limit", "free"), [("4000", 3000), ("max", 9000)])
def test_a_containers_limit_counts(tmp_path, monkeypatch, limit, free):
    monkeypatch.setattr(_hardware, "_CGROUP", tmp_path)
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    (tmp_path / "memory.stat").write_text("anon 1000\nfile 2500\n")
    assert _hardware.within_container(9000) == free
