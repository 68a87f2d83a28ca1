# A box is [x, y, its heading, a line below that]. An arrow is [from, to, its label].
repair loop:
  title: The repair loop
  boxes:
    task: [70, 86, Task, in words]
    model: [240, 86, Model, proposes]
    verifier: [470, 86, Verifier, decides]
    plan: [680, 86, Plan, that works]
    next: [355, 196, Your program, writes the next question]
  arrows:
    - [task, model, ""]
    - [model, verifier, a proposal]
    - [verifier, plan, "yes"]
    - [verifier, next, "no, and why"]
    - [next, model, ask again]
whole system:
  title: The whole system
  boxes:
    wish: [70, 86, Wish, in words]
    model: [230, 86, Model, chooses things]
    solver: [420, 86, Solver, finds the tour]
    verifier: [610, 86, Verifier, checks the rules]
    next: [420, 196, Shorter list, without the refused things]
    robot: [680, 196, Robot, walks]
  arrows:
    - [wish, model, ""]
    - [model, solver, things]
    - [solver, verifier, tour]
    - [verifier, next, "no"]
    - [next, model, ask again]
    - [verifier, robot, "yes"]
agent loop:
  title: The agent's loop
  boxes:
    observe: [100, 86, Observe, look around]
    memory: [330, 86, Memory, the map so far]
    think: [560, 86, Think, a rule or a model]
    act: [560, 196, Act, run the tool]
    world: [100, 196, World, hidden from the agent]
  arrows:
    - [observe, memory, new cells]
    - [memory, think, what is known]
    - [think, act, a call]
    - [act, world, a step]
    - [world, observe, what is in sight]
lora:
  title: One layer with LoRA
  boxes:
    x: [70, 141, x, 576 numbers]
    w: [350, 86, W, "frozen: 576 × 576"]
    a: [245, 196, A, "trained: 16 × 576"]
    b: [455, 196, B, "trained: 576 × 16"]
    y: [680, 141, y = Wx + BAx, 576 numbers]
  arrows:
    - [x, w, ""]
    - [w, y, Wx]
    - [x, a, ""]
    - [a, b, 16 numbers]
    - [b, y, BAx]
network:
  title: From a text to its next token
  boxes:
    text: [80, 86, Text, so far]
    tokens: [300, 86, Tokens, a number for each piece]
    vectors: [560, 86, Embeddings, 576 numbers for each token]
    layers: [560, 196, 30 layers, each token looks at earlier ones]
    scores: [300, 196, Scores, one for each possible token]
    next: [80, 196, Next token, one is picked]
  arrows:
    - [text, tokens, split]
    - [tokens, vectors, look up]
    - [vectors, layers, ""]
    - [layers, scores, ""]
    - [scores, next, softmax]
    - [next, text, append]
