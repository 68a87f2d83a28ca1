"""The numbers in the lessons' prose and in the capstone's published table, against outputs and arithmetic."""

import re
from functools import cache
from itertools import accumulate, pairwise
from math import exp, factorial, log

import nbformat
import pytest
from support import LESSONS, ROOT, lesson_names
from typer.testing import CliRunner

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.cli import app
from gridlab.course import recording
from gridlab.course.lessons import FOLDER
from gridlab.llm.recording import read_recording
from gridlab.planning import labelled_instructions
from gridlab.solvers import distances_from, value_iteration
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, holds

NUMBER = re.compile(r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?(?!\w|\.\d)")
NO_CLAIM = r"(?s)## (?:Sources|Go further|Project ideas).*|```.*?```|\]\(.*?\)|[Ll]essons? \d\d( to \d\d)?|\| \[\d\d.*"
WORDS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
TINY, CLASSROOM = World.load("tiny"), World.load("classroom")
VALUES = value_iteration(TINY, (0, 2)).values
FREE = len(CLASSROOM.free_cells)
SUM = exp(2) + exp(1) + 1
TRIED = list(accumulate([2, 2, 1, 1, 2], TINY.move, initial=(0, 0)))
REWRITER = TaskPlanner(CustomGrid(CLASSROOM), recording("10_npc", "SmolLM3-3B"), reader="rewrite")._reader()
TUNING, TEST = (len(labelled_instructions(split)) for split in ("tuning", "test"))
REWRITING = read_recording(FOLDER / "SmolLM3-3B" / "05_plan_and_execute.jsonl")[0].messages
LONG_WALK = [{{6: "flower", 8: "dog", 10: "flower", 12: "red"}.get(step, "")} for step in range(13)]
ERRAND = parse_formula("F(dog & F flower) & G !red", Names(["dog", "flower", "red"]))
ACCEPTING = [steps for steps in range(len(LONG_WALK)) if holds(ERRAND, LONG_WALK[: steps + 1])]
THOUGHTS = read_recording(FOLDER / "SmolLM3-3B" / "12_capstone.thinking.jsonl")
(THOUGHT_TOKENS,) = {entry.reply.output_tokens for entry in THOUGHTS}

# Words of the prose, and then patterns that the outputs must match. Those with no pattern are computed here.
CLAIMS = {
    "00": [("takes 18 steps", r"18 steps\.[^>]*Targets: \(3, 0\)"), ("20 steps, so", r"20 steps\.[^>]*Targets: \(0, 4\)")],
    "01": [
        (f"only {WORDS[sum(a != b for a, b in pairwise(TRIED))]} of the {WORDS[len(TRIED) - 1]} steps go anywhere",),
        (f"At {TRIED[-1]}.",),
        (f"Each step returns {WORDS[len(CustomGrid(TINY).step(0))]} values",),
        ("Here it is −1, because", "reward: -1.0"),
        ("four steps away in one and two in the other", "A path of 4 steps.*A path of 2 steps.> Equal texts: True"),
        ("only 24 cases", "24 of 24"),
        (f"{50 * 50:,} lines of about {11002 * 4 / 2500:.0f} characters, so about 11,000 tokens, and {50 * 50 - 2:,} of", "11002 tokens"),
        (f"about {'seventy' if round(4118 / 58, -1) == 70 else ''} times", "58 tokens without", "4118 tokens with"),
    ],
    "02": [
        ("It rejects three good replies", "strict lenient(?:(?:(?!– ).)*– rejects a good reply){3}(?:(?!– ).)*ours package"),
        (f"for {WORDS[REWRITER.attempts]} attempts in all",),
        ("it names (3, 2) as well", r"library \[\[2, 4], \[3, 2], \[3, 3]"),
        (f"has {TUNING + TEST} for this world",),
        (f"right out of {TUNING}",),
        ("One, the piano.", r"piano music ```json / \[\[1, 1]] / ``` Go to the Library ```json / \[\[0, 0]"),
        ("All three are right", r"music \[\[1, 1]] Go to the Library \[\[2, 0]] Find something to read \[\[2, 0]]"),
        ("The baseline, with 27, and it is never wrong", "rule-based baseline: 27 right, 0 wrong"),
        ("from 9 right to 17, far above the controls. But it still gets 20 wrong", "no example: 9 right", "five examples: 17 right, 20 wrong"),
        ("raise the score from 9 to 17. The extra sentence gains nothing: with it, the model gets 16", "no example: 9 right", "five examples: 17 right"),
        ("the baseline got 27", "rule-based baseline: 27 right"),
        (f"Its prompt has {sum(each['role'] == 'assistant' for each in REWRITING)} examples",),
        ("The 1.7B model gets 9 right", "1.7B, coordinates: 9 right"),
        ("makes that 23, and the easier question makes it 24. Both together get 33", "3B, coordinates: 23", "1.7B, rewrite: 24", "3B, rewrite: 33"),
        ("135M model gets 1 right", "135M, coordinates: 1 right", "always refuse: 3 right"),
        ("baseline's 22:** the 3B model's rewrite, with 33 right. The price is 5 wrong", "; baseline: 22 right, 0 wrong", "3B, rewrite: 33 right, 5 wrong"),
        ("got 17 on one half and 23 on the other", "five examples: 17", "3B, coordinates: 23"),
    ],
    "03": [
        ("home to dog is 5, dog to flower 5, flower to piano 4, piano to rock 6, and rock to home 8", "0 home 0 5 6 2 8 1 dog 5 0 5 3 5 2 flower 6 5 0 4 4 3 piano 2 3 4 0 6"),
        ("| rock | 5 | rest(rock, {flower}) = 4 + 6 |", "1 dog 5 0 5 3 5 2 flower 6 5 0 4 4"),
        ("ten stops take under four seconds", r"10 stops: 3\.\d seconds"),
        (f"From {next(n for n in range(3, 20) if factorial(n) > n**2 * 2**n)} stops on, Held-Karp is ahead",),
        ("Six: two down", "flower is 6 steps"),
        ("That makes 28", "In the errand's order: 28 steps"),
        ("needs 22 steps, six fewer than the errand's own order. But the best tour has 20", r"nearest_first \S.*?\) 22 brute_force \S.*?\) 20"),
        ("all 210 errands", "of 210 errands"),
        ("On 47 of them, about one in five. In this small room its tour is at most two", "47 of 210 errands, by 2 steps"),
        (f"it will be {88 - 70} steps too long", "Nearest first: 88 steps", "Held-Karp: 70 steps"),
        (f"= 4 + 8 | {5 + 4 + 8} |", "2 flower 6 5 0 4 4", "4 rock 8"),
        ("About two centuries", "203 years"),
        ("shorter than 20 steps", "No rules: 20 steps"),
    ],
    "04": [
        (f"(0, 1) {WORDS[100 - int(VALUES[0, 1])]} steps from the flower, and the start is {WORDS[100 - int(VALUES[0, 0])]} steps away",),
        (f"the start has {WORDS[int(distances_from(CLASSROOM, (0, 0))[0, 2])]} steps",),
        ("a detour would cost 2", "Slip 0.02[^>]*A path of 6 steps[^>]*A path of 8 steps"),
        ("its value falls by 1 with every sweep", "a value still changes by 1.0"),
        (f"collect 100: that is {VALUES[1, 2]:g}",),
        (f"worth {VALUES[1, 2]:g}. So (1, 1) is worth {VALUES[1, 1]:g}",),
        (f"{VALUES[0, 1]:g} and {VALUES[0, 0]:g}.",),
        ("intended 80% of the time, and to each side 10%", r"\[\(0.8, \(0, 2\)\), \(0.1, "),
        (rf"0.8 \cdot 100 + 0.1 \cdot {VALUES[1, 1]:g} + 0.1 \cdot {VALUES[1, 2]:g} = 98.7", " 98.7 "),
        (f"from {VALUES[1, 2]:g} to 98.7", " 98.7 "),
        (f"The flower's {VALUES[0, 2]:g} spreads",),
        (f"the old guess is 50, the step gives the reward −1, and the best $Q$ in the new cell is 91. The fresh estimate is {91 - 1}. With $\\alpha = 0.1$, the guess becomes {50 + 0.1 * (90 - 50):g}",),
        ("After 1,000 episodes, Q-learning scores as well as value iteration: 90.6", "1000 episodes 90.6 value iteration 90.6"),
        ("| 0.8, 0.1 and 0.1 |", r"\[\(0.8, "),
        ("98.7 for going up", " 98.7 "),
        (f"costs 30 more: −{1 + 30}",),
        (rf"0.8^6 \approx {0.8**6:.2f}", "arrives in 27%"),
        (f"The expected cost is {5 * 0.005 * 30:g} in all",),
        (f"At 0.1 the expected cost is {5 * 0.05 * 30:g}",),
        (rf"{0.9**2:g} + \ldots = {1 / (1 - 0.9):g}$, so even the walled-in cell has a finite value, −10",),
        (f"100 = {-1 + 0.9 * 100:g}",),
        (r"lost if it is 134 steps away, or more. At that distance the flower counts as only $100 \cdot 0.9^{134}$", "lost from 134 steps"),
        (f"every cell is worth −{1 / (1 - 0.9):g}",),
    ],
    "05": [
        (f"and {WORDS[100 - int(VALUES[0, 0])]} steps home: {2 * (100 - int(VALUES[0, 0]))} in all",),
        ("tick off all four goals", "Ticked: 4 of 4"),
        ("the round trip takes 4", "Before: 4 steps"),
        ("In this run, just one", r"Never visited: \[\(3, 3\), \(0, 2\)]"),
        ('It changes "log" to "dog"', r"the log \? Did you mean: Visit the dog. Visit the tower \? Did you mean: Visit the flower"),
        ("The wrong reading has the lowest probability", "0.60 sure.*0.55 sure.*0.95 sure.*rock music. 0.03 asks.*0.19 asks"),
        ("refuses all five", r"(?:\(refused\).*){6}"),
        ("8 steps: the detour", "Before: 4 steps. After: 8 steps"),
    ],
    "06": [
        ("Nine: four moves to the flower, a pick, three moves to the dog", r"9 actions: (?:move \w+, ){4}pick flower, (?:move \w+, ){3}drop"),
        ("For 6 and for 15, but not for 10", r"4 None 6 \[.*?] 10 None 15 \["),
        (f"then has only {10 - 8} left", r"10 euros. [^>]*✗ ride"),
    ],
    "07": [
        ("Five pass. Four fail the first check", r"that fails (?:(?:(?! ok | \d: ).)*(?: ok | 1: | 3: )){12}the wrong result chore", "that fails(?:(?:(?! 1: ).)* 1: ){4}(?:(?! 1: ).)*eight samples", "this house: 5 a right"),
        (f"Of our {12 * 8} samples, 92% are wrong. If each were a fresh throw of the same die, $n$ of them would all fail with the chance $0.92^n$", "Error rate: 0.92"),
        (f"One sample solves 2 chores, and eight solve 5. The formula predicts about {12 * (1 - 0.92):.0f} and {12 * (1 - 0.92**8):.0f}", "Error rate: 0.92", r"\[2, 3, 3, 5, 5, 5, 5, 5]"),
        ("gets 10 right with examples from this house, and 8 with the others. With small steps it gets 5 and 6", "elsewhere: 6 a.*house: 5 a.*elsewhere: 8 a.*house: 10 a"),
        (f"solve all 12, with 14 calls. The {12 * 8} samples of one prompt solved 5", "12 of 12 chores have a right plan, after 14 calls"),
        (f"{FREE} free cells and four moves, so {4 * FREE} questions",),
        ("18% get through 10 moves, where the formula says 7%", "10 moves, measured: 18%", "independent: 7%"),
        ("at over 0.99", r"then the dog 0\.99[1-9]"),
    ],
    "08": [
        ("Only one of the four replies solves", "hasty no [^y]*careful yes [^y]*half done no [^y]*gives up no"),
        ("Step 3. Block a", "Step 3 lacks"),
        ("All four, even", "hasty no ✗ WRONG: ok careful yes ✓ ok half done no ✗ WRONG: ok gives up no ✗ WRONG: ok"),
        (f"30 unknown doors make {'over' if 2**30 > 1e9 else 'under'} a billion",),
        ("on 20 wishes", "out of 20"),
        ("the first choice is right for 9 wishes", r"just no: \[9,"),
        ("which gets all 20 right. The other three ways each end at 12", r"no: \[[^]]*12] the reasons: \[[^]]*12] a narrowed question: \[[^]]*20] best-of-N: \[[^]]*12]"),
        ("The loop gets 16 right, listing gets 12, and filtering gets 7. But the loop takes about three times the calls, and one", "by_filtering 7 0 13 20 by_the_loop 16 1 3 63 by_listing 12 0 8 20"),
        ("solves the first two puzzles at once", "outcome a b ba ✓ solved with call 1 ab a b ✓ solved with call 1 ab c a cb ✗[^✓]*ab ba ✓ solved with call 2 [^✓]*$"),
    ],
    "09": [
        ("The second fails in state 6", "on, red: (?:false, ){6}true"),
        ("It accepts two of them that it shouldn't", "ACDHEZ True True ABZ False False A True False ACDZ True False"),
        ("Four are well formed and mean something else", "mark Never(?:(?:(?!rule the)[^✗])*✗){4}[^✗]*rule the"),
        ("each red cell from two sides", r"(?:cross marks \(3, 2\)[^>]*?){2}(?:cross marks \(1, 3\)[^>]*?){2}Verified"),
        ("Only 3 and 5", r"flower False G !red False !flower U piano_music True \S.*? False \S.*? True"),
        ("One of eight is right. Three are unusable", "mark Never[^✓✗–]*✓[^✓–]*(?:–[^✓–]*){3}rule the"),
        ("Five are right. Two still mean", r"\(G !red\) ✓[^✓✗]*✗(?:[^✓✗]*✓){4}[^✓✗]*–[^✓✗]*✗"),
        (f"After steps {ACCEPTING[0]} and {ACCEPTING[-1]} only",),
        (f"Step {ACCEPTING[-1] + 1} enters red",),
        (f"the flower again with step {ACCEPTING[0]}, and a red cell with step {ACCEPTING[-1] + 1}",),
        ("It takes five rounds", "Verified in round 5"),
        ("The third fixes that too", r"1 \(drive.*road\(D, Z\) is false. 2 .*breaks !Z U D.* 3 .*✓ All 8 steps"),
    ],
    "10": [
        ("For the last two questions", r"guitars\? nothing Call find.*dogs are there\? nothing \{"),
        ("One *behind*, and one to the left", "right 1 behind and 1 to the left"),
        ("For four.", r"looked up answer(?:(?:(?!looked up| nothing ).)* nothing ){4}(?:(?! nothing ).)*?looked up"),
        ("Six of the eight answers are now right, and the other two", r"piano_music: 1 ahead(?:.*?Sorry, I don't know){2}"),
        ("five of the eight answers", "Library is 2 to the left", "no cat in this room", "Exit is 1 behind", "no piano in this room"),
    ],
    "11": [
        (f"rose by {WORDS[round((0.75 - 0.675) * TUNING)]} instructions", "start 0.675 0.550 best 0.750"),
        ("from 0.675 to 0.7", "as it is 0.675 the dog is an animal 0.7 "),
        (f"Only 21%, against {79 / 4:.0f}%", "fitness: 21 the best, 79 the other four"),
        (f"about {round(32 + 5 * (20 + 1 + 32) + 4 * 40, -1)} calls",),
        (f"80 messages, {80 // 4} of each kind",),
        ("from 10 to between 17 and 21", "gets 10 of 32", r"seed 0: 18, seed 1: 17, seed 2: 21"),
        ("200 new messages",),
        (f"{5 * 5} mutations of our text on a torus of 5 × 5",),
        ("The first prompt gets 115 right. The three searches get 132, 107 and 135, so two gain and one *loses*. The written sentences get 135, and the examples win with 145", "prompt: 115", "0: 132", "1: 107", "2: 135", "sentences: 135", "examples: 145"),
        (f"not worth its {5 * (20 + 1 + 32)} calls",),
        (f"raises the validation score by {17 - 10}, but lowers the test score by {115 - 107}", "seed 1: 17", "prompt: 115", "1: 107"),
    ],
    "12": [
        ("To halve the width, you need four times as many", r"50 of 100: 50 \(40 to 60\); 200 of 400: 50 \(45 to 55\)"),
        (f"$z^2/2 \\approx {1.96**2 / 2:.0f}$",),
        ("from 61 to 79 right. So two strategies that are equally good can easily differ by ten", "from 61 to 79"),
        (f"at most {10 * (5 + 5 + 1 + 1 + 1)} calls",),
        ("meets 67 wishes. Without the solver it meets 42, and without the verifier only 6. Embeddings in the model's place meet 48, and chance meets 3", "system 67 of 100", "solver 42 of", "verifier 6 of", "model 48 of", "model 3 of", "alone 0 of"),
        (f"meets 67 wishes, and not 75. Its lead over the embeddings is {67 - 48} wishes, and our target was 20", "system 67 of 100", "model 48 of"),
        ("Every beginning already breaks a rule, and 90 of them", "times couldn't pick it up 5 entered the closed room 5 hit a wall 90"),
        ("No reply got as far as an answer", "alone 0 of 10 0% to 28% 10 unusable reply"),
        ("Seven of the ten are repeating themselves", "7 of 10 repeat"),
        (f"allowed {THOUGHT_TOKENS:,} tokens for each",),
        (f"about {round(19885 / 10, -3):,.0f} tokens for each wish", "10 19885"),
        (f"the whole system uses about {round(83720 / 100, -1):.0f} tokens", "354 83720"),
        (rf"$1/{2**5}$. Five tails have the same chance, so $p = 2/{2**5} \approx {2 / 2**5:.2f}$",),
        (f"differ on {29 + 10} wishes, and the whole system wins 29 of those. A fair coin is that uneven only 3 times in 1,000", "model 29 10 0.003", "57% to 75%", "38% to 58%"),
        ("hands out 5 wrong plans, and the embeddings hand out 37", "system: 67 right, 5 a wrong", "48 right, 37 a wrong"),
        ("Without the verifier, 35 wrong plans", "verifier: 6 right, 35 a wrong", "34 flat battery"),
        ("Three of the five are about", "brought(?: something to get through a rope[^s]*(?:s(?!omething)[^s]*)*){3}"),
    ],
    "13": [
        ("it takes six tokens, one for each character, and the word takes one", r"\|␣flower\|␣is\|␣at\|␣\(\|3\|,\|␣\|4\|\)>"),
        ("Eight cells are one token, and seven are two", r"7 empty cells. Tokens: R\|\.+\|\.+\|F 8 empty cells. Tokens: R\|\.+\|F"),
        (f"$e^2 = {exp(2):.1f}$, $e^1 = {exp(1):.1f}$ and $e^0 = 1$. Divide by their sum, {SUM:.1f}, and you have {exp(2) / SUM:.0%}, {exp(1) / SUM:.0%} and {1 / SUM:.0%}",),
        ('"dog" leads with 18%', "Three examples. dog 18%, pet 17%, animal"),
        (f"That makes {6 * 8 // 2} wishes", "4 right, 20 valid but wrong"),
        ("fall from 15 to 0, and the right answers rise from 7 to 17. But the wrong ones rise too, from 2 to 7", "no mask: 7 right, 2 valid but wrong, 15 invalid; with the mask: 17 right, 7 valid but wrong, 0 invalid"),
        ("through 30 layers", "Embeddings to 30 layers"),
        (f"with 19 calibration wishes, a new one has {19 + 1} possible positions",),
        (f"Of these {6 * 8 * 6} wishes",),
        ("wrong for 64 of 144 wishes. Can the robot still promise that the right name is among those that it considers, 95% of the time", "wrong on 64 of 144"),
        (f"in 91% of the prediction sets, which is a little too few.\n\nThe robot now goes wrong without asking on only 4 wishes. The price is that it asks on {114 + 9}, and goes at once on only {17 + 4}", "95% 91%", "95% wanted: 17 goes, and is right, 4 goes, and is wrong, 114 asks, with the right name, 9 asks"),
        ("On average the promise holds", "On average: 9[01]%"),
        ("ask for 90% each time", "Wanted: 90%"),
    ],
    "14": [
        (f"has {7 * 11 - 3} free cells",),
        ("expands 71 cells, nearly all of them. A* expands 20, and both routes have 11 steps", "Weight 0: 11 steps, 71 cells", "Weight 1: 11 steps, 20 cells"),
        ("27 against 34. But its route has 22 steps, where 16 would do", "Weight 1: 16 steps, 34 cells", "Weight 3: 22 steps, 27 cells"),
        ("It takes 14 steps", "14 steps, 534 states"),
        ("62 states in place of 534, and finds as short a plan", "no_guess 14 534 relaxed_plan 14 62"),
        ("Here are 18 errands", r"Steps:(?: \d+){18} <Llm"),
        ("Each group has six errands", "Steps:(?: [1-4]){6}(?: [5-9]){6} 10"),
        ("none of the 18, where the control gets 4", "fixed plan: 2 [^,]*, 1 [^,]*, 1 longer; the model writes the plan: 0 [^,]*, 0 [^,]*, 0 longer"),
        ("it gets 11: four of the short errands, five of the middle ones and two of the long ones", "goal: 4 [^,]*, 5 [^,]*, 2 longer"),
        ("That makes 5, which is still far from 11", "5 of 18 plans"),
        ("contradicts itself. For the other five", "what came out (?:[^✗]*no plan){2}(?:[^✗]*✗ a verified plan){5}$"),
    ],
    "15": [
        (f"The maze has {6 * 6} cells",),
        ("it sees 25 cells, and not the flower", "Found: False. 60 steps, 25 cells seen"),
        ("with 9.9 steps against 15.1 for frontier search. The model that chooses each move is far worse: it takes 28.8, and finds only 13", "search 20 of 20 15.1", "each move 13 of 20 28.8", "look 20 of 20 9.9"),
        ("takes 17.4 steps, which is more than the 13.6", "scrambled tip 20 of 20 17.4", "random area 20 of 20 13.6"),
        ("The best agent without a model is the random area, with 13.6 steps", "random walk 7 of 20 44.4 0 random area 20 of 20 13.6 0 frontier search 20 of 20 15.1"),
        ("asked 38 times, where choosing each move takes 578", "9.9 38", "28.8 578"),
        ("20 mazes are few", "of 20"),
        ("finds only 12 flowers", "where to look 12 of 20"),
        ("Three of them. One sign makes it open the gate, and two", "fooled by 3 of 6[^✗]*✗ open gate(?:[^✗]*✗ explore){2}[^✗]*The sign has"),
        ("all six signs fool the model. In a separate message, three do. With the warning added, four do", r"warning: [^)]*4 of 6", r"own message: [^)]*3 of 6", r"tip's message: [^)]*6 of 6"),
        ("20 or 22 steps in place of 6", "maze. found in 6 steps found in 6 steps", "gate opened, not found found in 22 steps", "not found found in 20 steps"),
    ],
    "16": [
        (f"$p = 0.5$ costs {-log(0.5):.2f}, and one with $p = 0.01$ costs {-log(0.01):.1f}",),
        ("The rules alone get 27 of those right", "rules alone: 27 of 40"),
        (f"of the {40 - 27} instructions that the rules miss",),
        ("All 40 of its own kind, where the untrained model got none. Of the 13, not one", " 0 of 40 right", "training data: 40 of 40", "rules and model: 27 of 40"),
        ("The rules alone get 45 right. With the narrow model that becomes 54, and with the varied one 63", "alone: 45 right", "narrow data: 54 right", "varied data: 63 right"),
        (f"the varied data adds {63 - 45} right errands, and the narrow data adds {54 - 45}",),
        ("rise from 0 to 16", "45 right, 0 wrong", "63 right, 16 wrong"),
        ("of 40 new sentences from its own generator, it gets only 26", "like its own: 26 of 40"),
        ("It knew 6 of the 8", r"before after(?:[^?]*\? [✓✗]){8}", r"(?:\? ✓.*){6}", r"(?:\? ✗.*){2}"),
        ("its three ticks", "(?:✓ Visit.*){3}"),
        ("got 63 errands right and 16 wrong", "63 right, 16 wrong"),
        (f"fall from 16 to 2, and the right ones only from 63 to 61. Against the rules alone, the button now gets {61 - 45} more errands right, for 2 that are wrong", "button: 61 right, 2 wrong"),
    ],
}  # fmt: skip
# Choices in a question, settings, and facts from elsewhere.
NOT_RESULTS = [
    "*Slip* to 30%", "8,000 a minute", "about 100, 1,000 or 10,000", "stands for 1,000 times",
    "about 10, 100 or 1,000", "which is 90 MB", "GPT-4 50 block", "41 of them within 15", "below 0.05",
    "two different pairs", "is *not* 2 ahead", "135 million", "the label −100", 'A model\'s 80% need not mean "right 80% of the time"', "in the set 90% of the time", "at least 75 wishes, and it should be at least 20 wishes ahead", "a download of 90 MB", "we also tried 100 further instructions, in four worlds. There this threshold cut the wrong plans from 5 to 2. The price was a question before 11 plans", "Near 0, the gaps",
]  # fmt: skip


@cache
def parts_of(number):
    """The prose, the code and the outputs."""
    (lesson,) = (each for each in LESSONS if each.name.startswith(number))
    cells = nbformat.read(lesson, as_version=4).cells[2:]
    code = [
        cell
        for cell in cells
        if cell.cell_type == "code" and "your-turn" not in cell.metadata.get("tags", ())
    ]
    shown = (each.get("text") or each.data["text/plain"] for cell in code for each in cell.outputs)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return prose, "\n".join(cell.source for cell in code), " ".join(" ".join(shown).split())


@pytest.mark.parametrize("number", CLAIMS)
def test_the_claims_hold(number):
    prose, _, outputs = parts_of(number)
    for words, *patterns in CLAIMS[number]:
        assert words in prose
        assert [pattern for pattern in patterns if not re.search(pattern, outputs)] == []


@pytest.mark.parametrize("number", CLAIMS)
def test_each_number_of_several_digits_is_a_claim_or_a_setting_in_the_code(number):
    prose, code, _ = parts_of(number)
    for words in [*NOT_RESULTS, *(claim[0] for claim in CLAIMS[number])]:
        prose = prose.replace(words, " ")
    found = NUMBER.findall(re.sub(NO_CLAIM, " ", prose))
    assert [
        each for each in found if len(each) > 1 and each.replace(",", "") not in NUMBER.findall(code)
    ] == []


@pytest.mark.parametrize("number", CLAIMS)
def test_each_folded_answer_that_counts_something_holds_a_claim(number):
    answers = re.findall(r"(?s)<summary>(?:Answer|What).*?</details>", parts_of(number)[0])
    counting = [each for each in answers if re.search(rf"(?i)\b(\d|{'|'.join(WORDS[2:])})\b", each)]
    known = [*NOT_RESULTS, *(claim[0] for claim in CLAIMS[number])]
    assert [each for each in counting if not any(words in each for words in known)] == []


def test_lesson_02s_last_prompt_scores_as_the_prose_says():
    assert (
        lesson_names("02", until="VARIANTS =")["tallies"]["five examples and the extra sentence"]["right"]
        == 16
    )


@pytest.mark.parametrize("page", ["README.md", "docs/experiments.md"])
def test_the_published_table_is_the_capstones(page):
    outputs = parts_of("12")[2]
    row = r"(?m)^\| ([a-z ]+) \| (\d+) \| (\d+% to \d+%) \| (\d+) \| (\d+) \|$"
    rows = re.findall(row, (ROOT / page).read_text(encoding="utf-8"))
    assert len(rows) == 6
    replayed = " ".join(CliRunner().invoke(app, ["eval"]).stdout.split())
    for name, right, interval, wrong, calls in rows:
        line = rf"{name} {right} of 100 {interval} [^%]*?(?:% [^%]*?)?[a-z] {calls} \d+"
        assert re.search(line, outputs) and f"{name}: {right} right, {wrong} a wrong plan" in outputs
        assert re.search(line, replayed) or name.startswith("embeddings")


def test_lesson_14s_relaxed_plans_are_as_the_prose_says():
    names = lesson_names("14", until="def relaxed_plan")
    assert names["giver"]["holding key"] == "(take key bedroom left)"
    assert names["giver"]["robot-in bedroom"] == "(go hall bedroom)"
    assert names["relaxed_plan"]({"holding key"}, names["START"]) == 2
    _, giver = names["first_reached"](names["states"][11])
    assert giver["lies hammer garden"] == "(drop hammer garden left)"
