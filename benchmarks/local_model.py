"""Times four instructions on SmolLM3-3B, each way in a process of its own, one after the other.

python benchmarks/local_model.py --earlier FOLDER --llama PYTHON GGUF

FOLDER holds the package of an earlier version. PYTHON has llama-cpp-python, and GGUF is the same model.
To measure as on a CPU without bfloat16 instructions, set
ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

MODEL = "HuggingFaceTB/SmolLM3-3B"
INSTRUCTIONS = [
    "Find the square that has the colour of grass",
    "Pop over to the animal that barks, but see the way out first",
    "Go and look at the bunch of blossoms",
    "Take me to where the books are, and then to the keyboard",
]
Answer = Callable[[int], str]  # from the number of an instruction to the reply


def with_gridlab(prompts: Path, reads_ahead: bool = False) -> Answer:
    """Also writes the prompts down as text, for the peers."""
    from gridlab import GridlabError, World, connect
    from gridlab.planning import RewriteReader

    llm: Any = connect("local")
    reader, world = RewriteReader(llm, attempts=1), World.load("classroom")
    if reads_ahead:
        reader.read_ahead(world)

    def answer(number: int) -> str:
        try:
            reader.read(INSTRUCTIONS[number], world)
        except GridlabError as refusal:  # it has taken its time all the same
            print(refusal, file=sys.stderr)
        text = llm._generator.tokenizer.apply_chat_template(
            list(llm.history[-1].messages), add_generation_prompt=True, enable_thinking=False, tokenize=False
        )
        (prompts / str(number)).write_text(text, encoding="utf-8")
        return str(llm.history[-1].reply.text)

    return answer


def with_generate(prompts: Path) -> Answer:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network: Any = AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16")
    tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)

    def answer(number: int) -> str:
        inputs = tokenizer((prompts / str(number)).read_text(encoding="utf-8"), return_tensors="pt")
        tokens = network.generate(**inputs, do_sample=False, max_new_tokens=60)[0]
        return str(tokenizer.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True))

    return answer


def with_llama_cpp(prompts: Path, weights: str) -> Answer:
    from llama_cpp import Llama

    cores = os.cpu_count()
    llama = Llama(weights, n_ctx=2048, n_threads=cores, n_threads_batch=cores, verbose=False)

    def answer(number: int) -> str:
        reply = llama((prompts / str(number)).read_text(encoding="utf-8"), max_tokens=60, temperature=0)
        return str(reply["choices"][0]["text"])

    return answer


def measure(way: str, prompts: Path, weights: str) -> None:
    ways: dict[str, Callable[[], Answer]] = {
        "gridlab": lambda: with_gridlab(prompts),
        "gridlab, reading ahead": lambda: with_gridlab(prompts, reads_ahead=True),
        "earlier": lambda: with_gridlab(prompts),
        "llama.cpp": lambda: with_llama_cpp(prompts, weights),
        "plain generate": lambda: with_generate(prompts),
    }
    start = perf_counter()
    answer = ways[way]()
    loading, seconds, replies = perf_counter() - start, [], []
    for number in range(1 if way == "plain generate" else len(INSTRUCTIONS)):  # it keeps nothing for the next
        start = perf_counter()
        replies.append(answer(number))
        seconds.append(round(perf_counter() - start, 1))
    memory = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, 1)
    print(
        json.dumps(
            {"way": way, "loading": round(loading, 1), "seconds": seconds, "GB": memory, "replies": replies}
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", metavar="FOLDER")
    parser.add_argument("--llama", nargs=2, metavar=("PYTHON", "GGUF"))
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        way, prompts, weights = options.measure
        measure(way, Path(prompts), weights)
        return

    def run(way: str, python: str = sys.executable, weights: str = "", package: str = "") -> None:
        path = os.pathsep.join(filter(None, [package, os.environ.get("PYTHONPATH")]))
        command = [python, __file__, "--measure", way, prompts, weights]
        subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, check=True)

    with tempfile.TemporaryDirectory() as prompts:
        if options.earlier:
            run("earlier", package=options.earlier)
        run("gridlab")
        run("gridlab, reading ahead")
        if options.llama:
            run("llama.cpp", *options.llama)
        run("plain generate")


if __name__ == "__main__":
    main()
