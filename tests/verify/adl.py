"""Random ADL tasks, with a simulator that shares nothing with the package. The benchmarks use them too."""

from itertools import product

OBJECTS = {"red": ["k", "r1"], "blue": ["b1", "b2"], "green": ["g1"]}
OBJECTS |= {"warm": OBJECTS["red"] + OBJECTS["green"], "object": ["k", "r1", "b1", "b2", "g1"]}
OBJECTS["(either red blue)"] = OBJECTS["red"] + OBJECTS["blue"]
ARITY = {"p": 0, "q": 1, "s": 1, "t": 2}
FACTS = [(name, *things) for name, n in ARITY.items() for things in product(OBJECTS["object"], repeat=n)]


def text(part):
    return part if isinstance(part, str) else f"({' '.join(map(text, part))})"


def holds(formula, state, names):
    match formula:
        case ("and" | "or" as op, *parts):
            return (all if op == "and" else any)(holds(part, state, names) for part in parts)
        case ("not", part):
            return not holds(part, state, names)
        case ("imply", one, other):
            return not holds(one, state, names) or holds(other, state, names)
        case ("forall" | "exists" as op, (name, _, kind), body):
            values = (holds(body, state, {**names, name: thing}) for thing in OBJECTS[kind])
            return (all if op == "forall" else any)(values)
    fact = tuple(names.get(word, word) for word in formula)
    return fact[1] == fact[2] if fact[0] == "=" else fact in state


def changes(effect, state, names):
    match effect:
        case ("and", *parts):
            return [each for part in parts for each in changes(part, state, names)]
        case ("forall", (name, _, kind), body):
            return [each for thing in OBJECTS[kind] for each in changes(body, state, {**names, name: thing})]
        case ("when", condition, body):
            return changes(body, state, names) if holds(condition, state, names) else []
        case ("not", fact):
            return [(False, tuple(names.get(word, word) for word in fact))]
    return [(True, tuple(names.get(word, word) for word in effect))]


class RandomTask:
    """Without `unusual`, it has no `either`, and no variable hides another."""

    def __init__(self, random, unusual=True):
        self.random, self.unusual = random, unusual
        self.kinds = [kind for kind in OBJECTS if unusual or "either" not in kind]
        self.actions = {}
        for name in ("ping", "plan-it", "swap"):
            kinds = {f"?x{n}": random.choice(self.kinds) for n in range(random.randint(0, 2))}
            effect = ("and", *(self.effect([*kinds]) for _ in range(random.randint(1, 3))))
            self.actions[name] = kinds, self.condition([*kinds]), effect, random.randint(0, 9)
        self.start = {fact for fact in FACTS if random.random() < 0.5}
        self.goal = self.condition([])

    def atom(self, names):
        name = self.random.choice([*ARITY])
        return name, *self.random.choices([*names, *names, "k"], k=ARITY[name])

    def quantified(self, op, body, names, depth):
        name = f"?x{self.random.randint(0, len(names)) if self.unusual else len(names)}"
        return op, (name, "-", self.random.choice(self.kinds)), body([*names, name], depth - 1)

    def condition(self, names, depth=2):
        op = self.random.choice(["and", "or", "not", "imply", "forall", "exists", "=", ""] if depth else [""])
        if op in ("forall", "exists"):
            return self.quantified(op, self.condition, names, depth)
        if op == "=":
            return op, *self.random.choices([*names, "k"], k=2)
        return (
            (op, *(self.condition(names, depth - 1) for _ in range(2 - (op == "not"))))
            if op
            else self.atom(names)
        )

    def effect(self, names, depth=2):
        op = self.random.choice(["forall", "when", ""] if depth else [""])
        if op == "forall":
            return self.quantified(op, self.effect, names, depth)
        if op == "when":
            return op, self.condition(names), self.effect(names, 0)
        return self.random.choice([self.atom(names), ("not", self.atom(names))])

    def texts(self):
        actions = (
            f"(:action {name} :parameters ({' '.join(f'{x} - {kind}' for x, kind in kinds.items())}) "
            f":precondition {text(needs)} :effect {text((*effect, f'(increase (total-cost) {cost})'))})"
            for name, (kinds, needs, effect, cost) in self.actions.items()
        )
        domain = f"""(define (domain d) (:requirements :adl :action-costs)
            (:types red green - warm warm blue - object) (:constants k - red)
            (:predicates (p) (q ?a) (s ?a) (t ?a ?b)) (:functions (total-cost) - number)
            {" ".join(actions)})"""
        problem = f"""(define (problem e) (:domain d) (:objects r1 - red b1 b2 - blue g1 - green)
            (:init (= (total-cost) 0) {" ".join(map(text, sorted(self.start)))}) (:goal {text(self.goal)})
            (:metric minimize (total-cost)))"""
        return domain, problem

    def after(self, state, step):
        kinds, needs, effect, _ = self.actions[step[0]]
        names = dict(zip(kinds, step[1:], strict=True))
        if not holds(needs, state, names):
            return None
        found = changes(effect, state, names)
        return state - {fact for value, fact in found if not value} | {fact for value, fact in found if value}

    def plan(self):
        """Most of its steps can be done."""
        steps = [
            (name, *things)
            for name, (kinds, *_) in self.actions.items()
            for things in product(*(OBJECTS[kind] for kind in kinds.values()))
        ]
        plan, state = [], self.start
        for _ in range(self.random.randint(1, 6)):
            tried = self.random.choices(steps, k=5)
            plan.append(next((step for step in tried if self.after(state, step) is not None), tried[0]))
            if (state := self.after(state, plan[-1])) is None:
                break
        return plan

    def simulate(self, plan, state):
        """The verdict's kind and step."""
        for number, step in enumerate(plan, 1):
            if (state := self.after(state, step)) is None:
                return "precondition", number
        return "ok" if holds(self.goal, state, {}) else "unfinished", None
