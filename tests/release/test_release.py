"""What was released keeps working. docs/testing.md says how the files beside this one were made."""

import io
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path
from pkgutil import resolve_name

import pytest
from release import stored, surface
from support import ROOT, Scripted, give_up, program

from gridlab import World, connect
from gridlab.llm.recording import read_recording
from gridlab.verify import (
    InvariantLanguage,
    ModelProposer,
    PddlVerifier,
    RepairLoop,
    blocksworld,
    draft_specification,
)
from gridlab_kit import grade

RELEASE = "7e19f20"
FILES = Path(__file__).with_name("files")
SURFACE = json.loads((FILES / "surface.json").read_bytes())
MOVED_TO_THE_KIT = tuple(
    f"gridlab.course:{name}" for name in ("Grade", "grade", "stamp_in", "write_handouts")
)
RESULTS = json.loads((FILES / "results.json").read_bytes())


def as_json(value):
    return json.loads(json.dumps(value))


def breaks(released, today):
    """Why a call that fitted the released parameters could fail with today's."""
    by_place = [[p for p in each if "POSITIONAL" in p.split()[0]] for each in (released, today)]
    moved = [old for old, new in zip(*by_place, strict=False) if old != new]
    lost = [old for old in released if old not in today]
    required = [new for new in today if new not in released and "=" not in new and "VAR_" not in new]
    return [*moved, *lost, *required]


def test_the_comparison_sees_each_kind_of_break():
    def released(a, b=1, *, c=2): ...

    changes = [
        lambda b=1, a=0, *, c=2: 0,
        lambda a, b=2, *, c=2: 0,
        lambda a, b=1: 0,
        lambda a, b=1, *, c=2, d: 0,
        lambda a, d=0, b=1, *, c=2: 0,
    ]
    assert all(breaks(surface.parameters(released), surface.parameters(change)) for change in changes)
    assert not breaks(surface.parameters(released), surface.parameters(lambda a, b=1, d=0, *, c=2, e=0: 0))


@pytest.mark.parametrize("name", [name for name in SURFACE["names"] if not name.startswith(MOVED_TO_THE_KIT)])
def test_a_released_name_takes_the_same_calls(name):
    owner, _, member = name.rpartition(".")
    is_field = ":" in owner and any(f" {member}" in p for p in surface.parameters(resolve_name(owner)))
    if not is_field or SURFACE["names"][name]:
        assert not breaks(SURFACE["names"][name], surface.parameters(resolve_name(name)))


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_released_command_takes_the_same_flags(command):
    released, today = SURFACE["commands"][command], surface.commands()[command]
    # These two became the model's own, which for every released model are the same numbers.
    assert set(released) - {"--timeout=60.0", "--max-output-tokens=2000"} <= set(today)
    assert {flag.split("=")[0] for flag in released} <= {flag.split("=")[0] for flag in today}
    assert [flag for flag in today if "required" in flag] == [flag for flag in released if "required" in flag]


def test_the_released_tasks_are_worth_the_same():
    assert SURFACE["tasks"].items() <= surface.tasks().items()


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copy(FILES / name, tmp_path)


def test_a_world_opens_whole():
    assert World.load(FILES / "world.yaml") == stored.world()


@pytest.mark.parametrize("talk", stored.CONVERSATIONS, ids=lambda talk: talk.__name__)
def test_a_recording_replays(talk):
    llm = connect(f"replay:{FILES / 'recording.jsonl'}")
    assert as_json(talk(llm)) == RESULTS[talk.__name__]
    assert llm.usage.calls >= 3


def test_a_recording_from_before_the_plan_tool_and_the_types_replays():
    path = FILES / "recording_d4a3663.jsonl"
    llm, task = connect(f"replay:{path}"), blocksworld(["ab", "c", "d"], ["ca"])
    draft = draft_specification("Never put b on the table", InvariantLanguage(*task), llm)
    assert draft.formula == "(not (on-table b))"
    last = read_recording(path)[-1]
    loop = RepairLoop(PddlVerifier(*blocksworld(["ac", "b"], ["cba"])), max_rounds=3)
    loop.run(ModelProposer(llm, last.messages[0]["content"], "{problem}"))
    assert loop.error is None and loop.rounds[2].reply == last.reply.text


def test_a_plan_library_spares_the_model(copy):
    llm = Scripted("unused")
    assert stored.with_library(llm, copy("library.db")).verified
    assert llm.usage.calls == 0


def test_an_evolution_resumes(copy):
    llm = Scripted("unused")
    assert repr(stored.evolution(llm, copy("evolution.json")).individuals) == RESULTS["evolution"]
    assert llm.usage.calls == 0


def test_an_evaluation_resumes(copy):
    llm = Scripted("unused")
    with pytest.warns(UserWarning, match="3 answers came from an older file"):
        result = stored.evaluation(llm, copy("evaluation.json"))
    assert as_json(result.summary()) == RESULTS["evaluation"] and "settings are unknown" in repr(result)
    assert llm.usage.calls == 0


def test_an_exported_htn_plan_says_the_same():
    """gridlab doesn't read these, but programs do."""
    released = json.loads((FILES / "htn_plan.json").read_bytes())
    assert released.items() <= json.loads(stored.htn_plan().to_json()).items()


@pytest.fixture(scope="module")
def released_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    command = [program("git"), "archive", RELEASE, "exercises/solutions"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        give_up(f"this copy lacks the history of {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")
def test_the_released_solutions_get_full_marks(released_course, tmp_path):
    grades = grade(released_course / "exercises" / "solutions", tmp_path, seed=0, progress=False)
    points = {result.task: result.points for each in grades for result in each.results}
    assert len(grades) == 11
    assert [each.score for each in grades] == [each.out_of for each in grades]
    assert points == {name: SURFACE["tasks"][name][1] for name in points}
    assert not [problem for each in grades for problem in each.problems]
