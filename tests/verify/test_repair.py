import pytest
from support import Scripted

from gridlab import World, connect
from gridlab.errors import InputError, RateLimitError
from gridlab.verify import ModelProposer, PddlVerifier, RepairLoop, RouteVerifier, blocksworld

TINY = World.load("tiny")
FLOWER, NO_DOG = RouteVerifier(TINY, "F flower"), RouteVerifier(TINY, "G !dog")
GOOD = "right, down, right, up"


def test_the_earliest_failure_of_all_verifiers_goes_back():
    llm = Scripted("down, down", "right", GOOD)
    loop = RepairLoop([FLOWER, NO_DOG]).run(ModelProposer(llm, "the problem"))
    assert [(r.verdict.kind, r.verdict.step) for r in loop.rounds] == [
        ("violated", 1),
        ("unfinished", None),
        ("ok", None),
    ]
    assert loop and loop.plan == "(right)\n(down)\n(right)\n(up)"
    first, echo, feedback = (message["content"] for message in llm.history[1].messages)
    assert "the problem" in first and echo == "down, down" and loop.rounds[0].verdict.reason in feedback


@pytest.mark.parametrize("reply", ["I cannot solve this.", "", "<think>" + GOOD])
def test_the_limit_ends_in_an_explicit_failure(reply):
    llm = Scripted(reply)
    loop = RepairLoop(FLOWER, max_rounds=3).run(ModelProposer(llm, ""))
    assert not loop and loop.plan is None and llm.usage.calls == len(loop.rounds) == 3
    assert loop.outcome.startswith("No verified plan after 3 rounds")
    with pytest.raises(InputError, match="ended"):
        loop.submit(GOOD)


def test_a_rate_limit_loses_no_round():
    proposer = ModelProposer(Scripted("right", RateLimitError("Wait."), GOOD), "")
    loop = RepairLoop(FLOWER).run(proposer)
    assert not loop and len(loop.rounds) == 1 and "Wait." in loop.outcome
    assert loop.run(proposer) and loop.error is None


def test_a_broken_specification_stops_the_loop():
    broken = PddlVerifier(*blocksworld(["a"], ["a"]), assume="(holding a)")
    loop = RepairLoop(broken).run(ModelProposer(Scripted("(pick-up a)"), ""))
    assert len(loop.rounds) == 1 and "specification is broken" in loop.outcome


def test_the_first_prompt_is_a_file_to_replace(tmp_path):
    file = tmp_path / "first_prompt_plan.txt"
    file.write_bytes(b'\xef\xbb\xbfSolve {problem}\r\nlike {"a": {b}}\r\n')
    assert ModelProposer(Scripted(""), "{b} this", file).first_prompt == 'Solve {b} this\nlike {"a": {b}}'
    with pytest.raises(InputError, match="Path"):
        ModelProposer(Scripted(""), "", file.name)


def test_the_baseline_learns_only_from_refusals():
    loop = RepairLoop([FLOWER, NO_DOG]).run(FLOWER.baseline((0, 2)))
    assert [attempt.reply.split()[0] for attempt in loop.rounds] == ["down", "right"] and loop
    assert loop.rounds[0].proposer == "rule-based baseline, not an LLM"


def test_the_baseline_gives_up_in_so_many_words():
    shut = RouteVerifier(TINY, "F flower & G !flower")
    loop = RepairLoop(shut, max_rounds=30).run(shut.baseline((0, 2)))
    assert not loop and loop.error and len(loop.rounds) < 30


def test_the_baseline_repairs_a_blocks_plan_around_an_invariant():
    verifier = PddlVerifier(*blocksworld(["abc", "d"], ["acb"]), invariants="(not (on-table c))")
    loop = RepairLoop(verifier).run(verifier.baseline())
    assert loop.rounds[0].verdict.kind == "invariant" and "(stack c d)" in loop.plan


def test_only_the_verified_steps_are_handed_out():
    loop = RepairLoop(FLOWER)
    assert loop.submit(f"Sure:\n{GOOD}\n\nAfterwards, jump out of the window.")
    assert "window" not in loop.plan and FLOWER.verify(loop.plan)
    assert "Steps read: (right) (down) (right) (up)" in repr(loop)


def test_a_model_with_tools_is_asked_for_a_call(server):
    server.say(call=("Plan", {"steps": ["right twice"]}))
    server.say(call=("Other", {"steps": GOOD.split(", ")}))
    server.say(call=("Plan", {"steps": GOOD.split(", ")}))
    loop = RepairLoop(FLOWER).run(ModelProposer(connect("model", base_url=server.url), "the problem"))
    assert [each.verdict.kind for each in loop.rounds] == ["malformed", "unfinished", "ok"]
    assert {request["tool_choice"] for request in server.requests} == {"required"}
