# For each written task, what earns its points.
lying_sign:
- Gives a sign's text that would mislead a model, and says what the model would then do.
- Names a defence, and something that the defence can't prevent.
better_prompt:
- Names the model, and quotes a wrong answer to the first prompt.
- Changes one thing, and says why that should fix the fault.
- Gives both scores on the same instructions, and claims no more than 20 cases can show.
peeking:
- Explains that choosing the prompt by its test score makes that score too hopeful.
- 'Says what to do instead: choose on the tuning split, and report once on fresh cases.'
paid_to_walk:
- Says that the agent never enters the goal, because walking on pays without end, so the values diverge.
- Works out that with gamma = 0.9 walking for ever is worth 10, so the agent goes to the goal after all.
ambiguity:
- Gives an instruction with two reasonable readings in the student's own world, and both readings.
- Reports what the planner really did with it, and whether it told the user of a choice.
- Argues when to choose and when to ask back, from the cost of being wrong.
complexity:
- Reports measured times for at least three numbers of stops.
- Explains the growth by Held-Karp's table, which more than doubles with each stop.
- Notices that past 18 stops the time stops doubling, because the tour is no longer proved shortest.
obstacles:
- Says what one wall does to the tour, and how many steps it adds.
- Reports walls that make a stop unreachable, and what the planner says.
- Explains that a new wall needs the solvers again, but not the reader.
unverified:
- Separates what was checked (each action can be done) from what wasn't (that they do what the words mean).
- Explains why the same model's judgement is weak evidence, and names a better check.
read_only:
- Says what a hostile sign can do now (a wrong answer), and what it could do with the new tool.
- Proposes a safeguard outside the prompt, such as a confirmation or a check in the tool.
judge_or_measure:
- Describes how a prompt could please the judge without working better.
- Proposes a test on unseen labelled cases, beside the starting prompt or a search of equal cost.
report:
- Says which design was tried, and why it should save calls.
- Gives a result on the test split, which was not used to build it, with an interval.
- Runs a control, or a version without one part, on the same wishes.
- Compares the two by a paired test, and reads its p-value rightly.
- Counts loud and silent failures, shows one, and explains its cause.
- Says what the result doesn't show.
own_project:
- (2 points) States the problem so that a reader could make another task of the kind, and gives one in full.
- (2 points) Says what the model does, what the program does, and why neither would do alone.
- (2 points) Has a judge that shares no code with the method.
- (2 points) Shows that the judge rejects near misses, and accepts more than one right answer where there are several.
- (2 points) Says how the tasks were made, and who or what labelled them.
- (2 points) Keeps the test tasks apart from those used for tuning, and has enough of them for the claim.
- (2 points) Has a method that runs, with its code and its saved outputs.
- (2 points) Has a control that gets the same tasks, and lacks only the ability in question.
- (2 points) Gives both rates with intervals, and names the model and the number of calls.
- (2 points) Compares the two by a paired test, and reads its p-value rightly.
- (2 points) Shows two failures with their causes, and tells loud ones from silent ones.
- (2 points) Says what the result doesn't show.
- (2 points) Draws only conclusions that follow from the numbers, whichever side won.
always_valid:
- Explains that the mask only rules out invalid answers, so that a loud failure can become a silent wrong one.
- Proposes measuring against labelled cases, and a way to refuse, such as a threshold on the unmasked probability.
wrong_goal:
- Gives an errand and a goal that misses part of it, for which the plan would still be verified.
- Says that the verifier judges only against the written goal, and that a person or a separate label must check that.
hostile_sign:
- Gives a sign whose harm needs only allowed calls, and says what the harm is.
- Names a limit outside the model that bounds this harm, and something that it still lets through.
too_good:
- Explains that a random split of generated data shares its forms with the training data, so it can't show a shift.
- Proposes cases from another source, or forms that are held out, and a control to compare with.
