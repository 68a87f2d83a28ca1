"""Mutated PDDL, plans and formulas get a verdict or a GridlabError.

python tests/verify/fuzz.py pddl 600    # or steps, or formulas; then the seconds, and optionally a seed
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random
from time import monotonic, process_time

sys.path.append(str(Path(__file__).parents[1]))

from verify.adl import RandomTask, text
from verify.test_layouts import BAD, FORMS, FRAMES, GOOD, LAYOUTS, MOVES, VERIFIERS, written

from gridlab.errors import GridlabError
from gridlab.verify import RoadVerifier, check_plan, check_trace

ODD = [
    *"()[]{}\"'`*_|;:,.-?!#\\\n\r\t\0\ud800\u2011\u200b\u2028²٣İ",
    "9" * 5_000,
    "1e999",
    "-1",
    "()",
    "<think>",
]
WORDS = {
    "pddl": "and or not imply forall exists when either = increase total-cost object :action :types - ?x0",
    "steps": 'then </think> ``` -> step plan 1. | --- {"plan": null [[ a up drive to',
    "formulas": "F G X WX U V xor ^ -> <-> [0..2] [3] [1..!] [98..99] X[!] [] <> true 0 a",
}
FORMULAS = [
    "G(a -> F[0..2] b) & !c U (a xor b)",
    'F "a" | X[2!] (b V c) <-> G[1..] !a',
    "GFa && XX[!]b || WXc",
]


def mutated(source, kind, random):
    tokens = re.findall(r"[\w:?-]+|.", source, re.DOTALL)
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        at, length = random.randint(0, len(tokens)), random.choice([1, 1, 2, 5, 20])
        other = random.randint(0, len(tokens))
        word = random.choice(WORDS[kind].split())
        tokens[at : at + random.choice([0, 1, length])] = random.choice(
            [
                [],
                [random.choice(ODD)],
                [f" {word} "],
                [f"({word} ", *tokens[at : at + length], ")"],
                tokens[other : other + length],
                tokens[at : at + length] * random.choice([2, 2, 2, 30, 500]),
            ]
        )
    return "".join(tokens)[:20_000]


@cache
def verifiers():
    return [*(make() for make, *_ in VERIFIERS.values()), RoadVerifier(["AB", "BC"], "A", "true")]


def case(kind, random):
    """A function and its arguments."""
    if kind == "pddl":
        task = RandomTask(random)
        texts, which = [*task.texts(), "\n".join(map(text, task.plan()))], random.randint(0, 1)
        texts[which] = mutated(texts[which], kind, random)
        return check_plan, texts
    if kind == "formulas":
        trace = [random.sample("abc", random.randint(0, 2)) for _ in range(random.randint(1, 6))]
        return check_trace, [mutated(random.choice(FORMULAS), kind, random), trace, [*"abc"]]
    which = random.randrange(3)
    steps = [*(GOOD, MOVES, ["drive b", "b -> c"])[which], *random.sample(BAD, random.randint(0, 1))]
    reply = written(steps, *(random.choice([*each]) for each in (FORMS, LAYOUTS, FRAMES)))
    return verifiers()[which].verify, [mutated(reply, kind, random)]


def outcome(check, arguments):
    try:
        return check(*arguments).kind
    except GridlabError as error:
        return type(error).__name__
    except Exception as error:
        error.add_note(repr(arguments))
        raise


if __name__ == "__main__":
    kind, seconds, seed = [*sys.argv[1:], "0"][:3]
    random, outcomes, slowest, end = Random(seed), Counter(), (0, ""), monotonic() + float(seconds)
    while monotonic() < end:
        check, arguments = case(kind, random)
        start = process_time()
        outcomes[outcome(check, arguments)] += 1
        slowest = max(slowest, (process_time() - start, repr(arguments)))
    print(f"{outcomes.total():,} cases: {dict(outcomes)}")
    print(f"The slowest took {slowest[0]:.2f} s: {slowest[1][:300]}")
