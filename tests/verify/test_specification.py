import pytest
from support import Scripted, needs_spot

from gridlab.errors import InputError, InstructionError, RejectedError, ReplyError
from gridlab.verify import InvariantLanguage, LtlLanguage, blocksworld, confirm, draft_specification

LTL = LtlLanguage(["dog", "flower", "red", "piano_music", "visited_dog"])
BLOCKS = InvariantLanguage(*blocksworld(["ac", "b"], ["cba"]))


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("Visit the dog and the flower", "F dog & F flower"),
        ("Go to the dog or the piano music", "F(dog | piano_music)"),
        ("First the dog, then the flower, and finally red", "F(dog & F(flower & F red))"),
        ("Visit dog, flower and red in this order", "(!flower U dog) & (!red U flower) & F red"),
        ("Be at the dog and the flower before red", "(!red U dog) & (!red U flower) & F red"),
        ("Never step on red cells", "G !red"),
        ("Avoid red and dogs", "G !(red | dog)"),
        ("Don’t visit the flower until you have seen the dog", "!flower W dog"),
        ("Whenever you see the dog, go to the flower", "G(dog -> F flower)"),
        ("Right after red, go to the dog", "G(red -> X dog)"),
        ("Once you reach the dog, avoid red", "G(dog -> WX G !red)"),
        ("Visit the dog, but avoid red. Find the flower.", "F dog & G !red & F flower"),
    ],
)
def test_the_baselines_patterns(rule, formula):
    assert LTL.guess(rule) == formula


@pytest.mark.parametrize(
    "rule",
    [
        "Visit the cat",
        "Visit the dog twice",
        "Don't avoid red",
        "dog until",
        "Avoid red and visit the dog or flower before",
    ],
)
def test_the_baseline_refuses_the_rest(rule):
    with pytest.raises(InstructionError):
        LTL.guess(rule)


def test_a_new_verb_ends_a_ban():
    assert LTL.guess("Avoid red and visit the dog") == "G !red & F dog"
    assert LTL.guess("Avoid red, go to the dog") == "G !red & F dog"
    assert LTL.guess("Never enter red or visit the dog") == "G !(red | dog)"


@needs_spot
def test_a_formula_is_read_back_with_examples():
    drafted = draft_specification("Whenever you see the dog, go to the flower", LTL)
    assert drafted.words == "At every step, if you are at dog, then now or later, you are at flower."
    assert (drafted.passing, drafted.failing) == ("{} → {dog} → {flower}", "{} → {flower} → {dog}")
    assert drafted.author == "rule-based baseline, not an LLM" and not drafted.warning


@needs_spot
def test_useless_formulas_are_flagged():
    assert "contradicts" in LTL.review("F dog & G !dog").warning
    assert "always true" in LTL.review("F dog | G !dog").warning


@needs_spot
def test_parse_errors_and_unknown_names_go_back_to_the_model():
    llm = Scripted({"formula": "G(!red"}, {"formula": "G !lava"}, {"formula": "G!Red"})
    assert draft_specification("Stay safe", LTL, llm, prompt="Mine. {language}").formula == "G !red"
    feedback = [message["content"] for message in llm.history[-1].messages]
    assert feedback[0].startswith("Mine. ") and "piano_music" in feedback[0]
    assert "bracket" in feedback[-3] and "'lava'" in feedback[-1]


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("Never put a on b", "(not (on a b))"),
        ("b must always stay on the table", "(on-table b)"),
        ("Put nothing on c", "(forall (?x1) (not (on ?x1 c)))"),
        ("Don't hold b", "(not (holding b))"),
        ("Never put anything on c.", "(forall (?x1) (not (on ?x1 c)))"),
        ("a must never be on the table", "(not (on-table a))"),
        ("Keep c clear", "(clear c)"),
    ],
)
def test_the_baselines_invariants(rule, formula):
    assert draft_specification(rule, BLOCKS).formula == formula


@pytest.mark.parametrize(
    "rule",
    [
        "Never put a block on c",
        "On b, never put c",
        "Never put c on a block",
        "Never put nothing on c",
        "Put anything on c",
        "Never put a on b or c",
        "Never put on b a",
        "a may be on b",
        "Put a on b",
    ],
)
def test_the_baseline_drafts_no_invariant_from_other_forms(rule):
    with pytest.raises(InstructionError, match="Never put a on b"):
        BLOCKS.guess(rule)


def test_an_invariant_is_read_back_and_flagged():
    reviewed = BLOCKS.review("(forall (?x - block) (not (on ?x b)))")
    assert reviewed.words == "In every state, for every block X, X is not on b."
    assert reviewed.passing == "the start, as it is" and reviewed.failing.endswith(" b)")
    assert "contradicts" in BLOCKS.review("(and (clear a) (forall (?x) (not (clear ?x))))").warning
    assert "always true" in BLOCKS.review("(exists (?x) (= ?x a))").warning
    with pytest.raises(InstructionError):
        BLOCKS.guess("Never put a on b unless c is clear")


def test_a_model_that_never_writes_an_invariant_fails():
    with pytest.raises(ReplyError, match="unknown predicate under"):
        draft_specification("Be careful", BLOCKS, Scripted({"formula": "(not (under a b))"}))


def test_accept_reject_and_edit():
    drafted, seen = draft_specification("Never put a on b", BLOCKS), []

    def edit_once(specification):
        seen.append(specification.formula)
        return len(seen) > 1 or "(not (on b a))"

    assert confirm(drafted, edit_once).formula == seen[1] == "(not (on b a))"
    for answer in (False, None):
        with pytest.raises(RejectedError):
            confirm(drafted, lambda _, answer=answer: answer)
    with pytest.raises(InputError, match="unknown name z"):
        confirm(drafted, lambda _: "(on a z)")


def test_a_model_is_not_asked_for_a_rule_about_nothing():
    with pytest.raises(InputError, match="no propositions"):
        draft_specification("Avoid red", LtlLanguage([]), Scripted({"formula": "G !red"}))


@needs_spot
@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("F[0..2] dog", "At some step that is 0 to 2 ahead (unless the trace ends sooner), you are at dog."),
        ("F[0..2!] dog", "At some step that is 0 to 2 ahead (the trace may not end sooner), you are at dog."),
        (
            "G[1..] dog",
            "At every step that is 1 or more ahead (unless the trace ends sooner), you are at dog.",
        ),
        ("X[3] dog", "At the step that is 3 ahead (unless the trace ends sooner), you are at dog."),
    ],
)
def test_a_bound_is_read_back_with_whether_it_must_be_met(formula, words):
    assert LTL.review(formula).rows()["It says"] == words
