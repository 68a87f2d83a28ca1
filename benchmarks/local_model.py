"""A local model's second instruction, beside a plain `generate` on the same prompt. Needs the local extra.

To measure as on a CPU without bfloat16 instructions, set
ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import resource
import sys
from time import perf_counter

from gridlab import World, connect
from gridlab.planning import RewriteReader

FIRST = "Find the square that has the colour of grass"
SECOND = "Pop over to the animal that barks, but see the way out first"


def main(spec: str = "local") -> None:
    llm, world = connect(spec), World.load("classroom")
    assert llm is not None
    seconds = []
    for text in (FIRST, SECOND):
        start = perf_counter()
        RewriteReader(llm, attempts=1, sure=0).read(text, world)
        seconds.append(perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    exchange = llm.history[-1]
    print(f"{llm.name}: {exchange.reply.input_tokens} tokens in, {exchange.reply.output_tokens} out")
    print(f"first instruction {seconds[0]:.1f} s, second {seconds[1]:.1f} s, peak memory {peak / 1e9:.1f} GB")

    network, tokenizer = llm._generator.network, llm._generator.tokenizer  # type: ignore[attr-defined]
    for layer in network.modules():
        vars(layer).pop("forward", None)  # transformers' own products again
    inputs = tokenizer.apply_chat_template(
        list(exchange.messages), add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
    ).to(network.device)
    tokens = exchange.reply.output_tokens
    start = perf_counter()
    network.generate(**inputs, do_sample=False, min_new_tokens=tokens, max_new_tokens=tokens)
    plain = perf_counter() - start
    print(f"plain generate {plain:.1f} s: the second instruction takes {seconds[1] / plain:.0%} of that")


if __name__ == "__main__":
    main(*sys.argv[1:])
