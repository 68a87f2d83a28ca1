# For the class sheets. `minutes` has a number for each of the lesson's sections, in turn.
"00":
  minutes: [5, 5, 3, 2]
  live: Plan and Execute one errand, and build a wall in front of the robot. Then type an errand that a student calls out.
  discuss:
  - The panel refuses a sentence that you understand at once. Would you rather that it guessed?
  - Which of the three pieces (reader, solver, walker) would you trust a language model with, and why?
  skip: The table of live models. No lesson needs one.
"01":
  minutes: [10, 8, 10, 10, 7]
  live: The two worlds with one description, in section 4. Ask for the steps to the flower before you show the boards.
  discuss:
  - What else does our description leave out, and for which question would that matter?
  - Quoting the sign lets a careful reader tell it apart. Why is that no guarantee with a model?
  skip: Section 2, but for the `with_...` methods.
"02":
  minutes: [5, 12, 15, 8, 18, 12]
  live: Drag the slider through the model's answers in section 5, and have the room say what went wrong in each.
  discuss:
  - One reader is right more often, and another is never wrong. For which robot would you choose which?
  - Our advice to the model became its answer. What else in a prompt might be copied?
  skip: Section 4, and the lenient parser of section 3.
"03":
  minutes: [12, 8, 10, 5, 20, 10]
  live: The wave of breadth-first search, and then one entry of Held-Karp's formula on the board.
  discuss:
  - Why may Held-Karp forget the order in which the visited places were seen? Name a rule under which it may not.
  - When is a quick tour with no proof better than the shortest one?
  skip: Section 6. Lesson 05 uses its result, but not its code.
"04":
  minutes: [10, 15, 10, 8, 15, 7]
  live: The slip slider by the water, in section 4. Take a vote on where the route will change.
  discuss:
  - The agent takes a detour at a very small risk. Which number would you change to make it bolder?
  - A discount fixes one fault and brings another. What does it mean, for a robot, to value later rewards less?
  skip: Section 6.
"05":
  minutes: [12, 15, 13, 10, 15]
  live: The walker that ticks off stops which it never visited, in section 2.
  discuss:
  - What should a tick in a checklist be evidence of? Where else do programs report a plan as a result?
  - The model picks a flower for "something beautiful". Should it have asked?
  skip: The panel at the end of section 5, which students can try at home.
"06":
  minutes: [10, 18, 15, 14, 8]
  live: The tree with the taxi that is tried and taken back. Then move the flower in the panel while the robot walks.
  discuss:
  - What can this planner never find, however long it searches?
  - After a surprise, why re-plan the smallest task and not the whole errand? When is that a mistake?
  skip: Section 5.
"07":
  minutes: [8, 15, 12, 17, 11, 12]
  live: Have the room judge the twelve proposals before the checks do. Then compare the four prompts in section 4.
  discuss:
  - Eight samples of one prompt did less than one reply to each of two prompts. Why, and when would samples win?
  - Two sentences with opposite meanings get nearly the same embedding. What is similarity still good for?
  skip: Sections 5 and 6.
"08":
  minutes: [10, 10, 18, 7, 12, 18, 15]
  live: The checker that accepts "I cannot solve this", and the two timelines. Take the break after section 4.
  discuss:
  - Why does a checker that was tested only on good plans look perfect?
  - The proof is right and the formula is wrong. Who could have noticed, and how?
  skip: The blocks in section 7. With one sitting only, do sections 1, 6 and 7.
"09":
  minutes: [15, 12, 13, 15, 8, 14, 8]
  live: Step the walk and its automaton side by side, in section 3.
  discuss:
  - Which rules of a real road are safety rules, and which are liveness rules?
  - The product search is right by construction. What is the repair loop still good for?
  skip: Sections 5 and 7.
"10":
  minutes: [8, 4, 15, 15, 13]
  live: The enchanted forest, and then the chat panel with the room's own questions.
  discuss:
  - The answer about the piano was grounded, and false. What does that say about testing tools?
  - Which tool would you never give this guide, and why?
  skip: Section 1, but for the function `side`.
"11":
  minutes: [10, 12, 13, 10, 22, 13]
  live: The torus from generation to generation, and then the winner's score on the test half.
  discuss:
  - The fitness rose and the test score didn't. What exactly was learnt?
  - Twelve more examples beat three searches. On what kind of task would you expect a search to win?
  skip: Section 2.
"12":
  minutes: [7, 10, 10, 12, 13, 13, 10]
  live: Have the room rank the six strategies before you unfold the chart in section 5.
  discuss:
  - We designed the task so that each part has a job. Name a task on which the model would be useless, and one for the verifier.
  - The verifier accepted plans that the judge then failed. What does the judge know that no verifier can?
  skip: The simulation in section 4.
"13":
  minutes: [10, 10, 13, 10, 15, 12]
  live: The temperature slider, and `pieces` on the students' own names. Have everyone run the first cells before class, for the download.
  discuss:
  - The mask left no invalid answers. For whom is that an improvement?
  - What would a wrong errand have to cost, for you to accept a robot that nearly always asks back?
  skip: The sampling table in section 3, and the chat template in section 4.
"14":
  minutes: [17, 12, 15, 16, 20]
  live: Drag a U of walls round the flower, and have the room say which cells will light up.
  discuss:
  - The relaxed plan ignores that the robot has only two hands. In which house would that mislead it most?
  - With LLM+P, who wrote the actions? What would it take to let a model write those too?
  skip: Section 4. The house is small enough for `no_guess`.
"15":
  minutes: [8, 14, 15, 22, 16]
  live: The fog slider in section 3, and the model's two trails in section 4.
  discuss:
  - Which decision in this loop needs a language model at all?
  - The check lets "explore top right" through. Could any check tell a hostile sign from an honest tip?
  skip: The first "Your turn", and the chart in section 4.
"16":
  minutes: [10, 8, 15, 12, 20, 7, 8]
  live: Have everyone start Run all as the class begins, so that training goes on while you explain sections 1 to 3.
  discuss:
  - We wrote the varied data after reading the tuning half. What would have been wrong with reading the test set?
  - When would you fine-tune a small model, and when would you prompt a large one?
  skip: The comparison with `peft`, and section 6.
