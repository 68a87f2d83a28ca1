import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs_spot

EXAMPLES = ["fol_hanoi", pytest.param("ltl_lift", marks=needs_spot)]
FORMULAS = {"fol_hanoi": "(not (on large north))", "ltl_lift": "G !roof"}
PLANS = {
    "fol_hanoi": "move small west north\nmove medium west south\nmove large west east\n"
    "move medium south east\nmove small north east",
    "ltl_lift": "1. up\n2. open",
}


def run(folder, typed, *arguments):
    command = [sys.executable, "-B", folder / "auto.py", *arguments]
    options = {"capture_output": True, "encoding": "utf-8", "env": {**os.environ, "PYTHONUTF8": "1"}}
    return subprocess.run(command, input=typed, timeout=120, **options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_baseline_is_refused_and_then_verified(name):
    done = run(ROOT / "examples" / name, "yes\n")
    assert done.returncode == 0 and "breaks" in done.stdout and "Verified in round" in done.stdout


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("typed", ["no\n", ""])
@pytest.mark.slow
def test_nothing_is_planned_without_a_yes(name, typed):
    done = run(ROOT / "examples" / name, typed)
    assert done.returncode == 2 and "Round" not in done.stdout and "Traceback" not in done.stderr


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.slow
def test_a_copy_sends_its_own_prompts_to_a_model(name, tmp_path, server):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / "mine")
    (folder / "first_prompt_formula.txt").write_text("Mine. {language}", encoding="utf-8")
    (folder / "first_prompt_plan.txt").write_text("Mine too. {problem}", encoding="utf-8")
    for reply in (f'{{"formula": "{FORMULAS[name]}"}}', "I cannot solve this.", PLANS[name]):
        server.say(reply)
    done = run(folder, "yes\n", "--model", "openai:any", "--base-url", server.url)
    assert "Verified in round 2" in done.stdout, done.stderr
    formula, plan, repair = (request["messages"] for request in server.requests)
    assert formula[0]["content"].startswith("Mine. The formula") and FORMULAS[name] in plan[0]["content"]
    assert plan[0]["content"].startswith("Mine too.") and "stops short" in repair[-1]["content"]
