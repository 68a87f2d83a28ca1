from collections import Counter
from random import Random

from verify.adl import FACTS, RandomTask, text

from gridlab.verify import PddlVerifier


def test_verdicts_agree_with_a_simulator():
    random, kinds = Random(0), Counter()
    for _ in range(150):
        task = RandomTask(random)
        verifier = PddlVerifier(*task.texts())
        for plan in (task.plan(), task.plan()):
            verdict = verifier.verify("\n".join(map(text, plan)))
            assert (verdict.kind, verdict.step) == task.simulate(plan, task.start), (*task.texts(), plan)
            assert verdict.cost == (sum(task.actions[step[0]][3] for step in plan) if verdict else None)
            kinds[verdict.kind] += 1
    assert len(kinds) == 3 and min(kinds.values()) > 30


def test_with_unknown_facts_a_plan_fails_where_any_start_first_makes_it():
    random, mattered = Random(1), 0
    for _ in range(150):
        task = RandomTask(random)
        unknown, plan = (
            random.sample([fact for fact in FACTS if "k" in fact[-1:] or not fact[1:]], 3),
            task.plan(),
        )
        starts = [
            task.start - {*unknown} | {f for n, f in enumerate(unknown) if bits >> n & 1} for bits in range(8)
        ]
        outcomes = {task.simulate(plan, start) for start in starts}
        verdict = PddlVerifier(*task.texts(), unknown=map(text, unknown)).verify("\n".join(map(text, plan)))
        assert (verdict.kind, verdict.step) == min(
            outcomes, key=lambda each: (each[0] == "ok", each[1] or 99)
        )
        mattered += len(outcomes) > 1
    assert mattered > 30
