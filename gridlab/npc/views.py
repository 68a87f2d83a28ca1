"""ChatGUI: steer the robot, see what it sees, and ask a guide."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

from ipywidgets import Dropdown

from gridlab.errors import InputError
from gridlab.language import Request, Stop
from gridlab.npc.character import NPC, NPCReply
from gridlab.npc.tools import observe
from gridlab.planning import Execution, TaskPlanner
from gridlab.text import NO_MATH, count_of, escape
from gridlab.ui.player import Player
from gridlab.ui.scene import Scene, cell_size
from gridlab.ui.widgets import button, error_html, folds, frame, labelled, paragraph, row, styled
from gridlab.world import Action, Cell, CustomGrid, Picture, field_of_view

_BOARD_PIXELS, _MOST_SHOWN = 420, 50


class _ChatScene(Scene):
    """The conversation is the checklist, and the plan is the way to the place that a guide has named."""

    execution: Execution | None = None
    replayable_steps = 0

    def __init__(self, env: CustomGrid, npcs: list[NPC]) -> None:
        self.env, self.npcs = env, npcs
        self.speaker = npcs[0]
        self.said: deque[tuple[int, str, NPCReply]] = deque(maxlen=_MOST_SHOWN)  # number, speaker, reply
        self._heading_for: Cell | None = None

    @property
    def target(self) -> Cell | None:
        return self.said[-1][2].target if self.said else None

    def ask(self, question: str) -> list[NPCReply]:
        npc = self.speaker
        npc.world = self.env.world
        replies = npc.feed(observe(self.env, question))
        first = self.said[-1][0] + 1 if self.said else 0
        self.said += [(number, npc.config.name, reply) for number, reply in enumerate(replies, first)]
        return replies

    def suggestions(self) -> Sequence[str]:
        return self.said[-1][2].suggestions if self.said else ()

    def set_out(self, target: Cell) -> None:
        planner, request = TaskPlanner(self.env), Request((Stop(str(target), (target,)),), home=False)
        self._heading_for, self.plan, self.execution = target, None, None
        with self.keeping_the_fault():
            self.plan = planner.plan(request)
            self.execution = planner.execute(self.plan)

    def steer(self, turn: int) -> None:
        """A quarter turn to the left is 1, and 0 is a step forward."""
        self.plan = self.execution = self.fault = None
        self.env.heading = Action((self.env.heading + turn) % 4)
        if not turn:
            self.env.step(self.env.heading)

    def rewind(self) -> None:
        self.plan = self.execution = self.fault = None
        self.env.reset()

    def follow_world(self) -> None:
        if self.execution and not self.execution.finished:
            with self.keeping_the_fault():
                self.execution.replan()
        elif self.fault and self._heading_for:
            self.set_out(self._heading_for)
        elif self.env.position != self._heading_for:  # it had arrived, and was dragged away
            self.plan = self.execution = None

    def draw(self, at: int | None) -> Picture:
        env, walk = self.env, self.execution
        return env.world.draw(
            agent=env.position,
            heading=env.heading,
            visible=field_of_view(env.world, env.position, env.heading),
            people={npc.config.name: npc.config.at for npc in self.npcs if npc.config.at},
            targets=[self.target] if self.target else [],
            path=walk.ahead if walk and not walk.finished and not self.fault else (),
            cell_size=cell_size(env.world, _BOARD_PIXELS),
        )

    def headline(self, state: str) -> str:
        steps = count_of(self.steps, "step")
        news = {"done": f"Arrived after {steps}. ", "stuck": f"Stuck after {steps}. ", "paused": "Paused. "}
        return f"{news.get(state, '')}At {self.env.position}, facing {self.env.heading.name.lower()}"

    def checklist(self, at: int | None) -> str:
        exchanges = "".join(_exchange(*each) for each in self.said)
        who = paragraph(f"{self.speaker.config.name}: {self.speaker.model_name}")
        return f'{who}<div class="gridlab-chat {NO_MATH}" role="log"><div>{exchanges}</div></div>'


class ChatGUI(Player):
    """A chat with one NPC or several, beside the board. `replies` holds the latest, oldest first."""

    _scene: _ChatScene

    def __init__(self, env: CustomGrid, npcs: NPC | Iterable[NPC], *, plain: bool = False) -> None:
        self.npcs = [npcs] if isinstance(npcs, NPC) else list(npcs)
        if not isinstance(env, CustomGrid) or not self.npcs:
            raise InputError("ChatGUI needs an environment and an NPC: ChatGUI(env, load_npcs(env.world)).")
        super().__init__(_ChatScene(env, self.npcs), env, plain, "Message", "Ask")
        self.env = env
        self._answered = ""
        self._has_planned = True  # Reset is of use from the start
        self.message, self.ask_button = self._box, self._submit_button
        self.message.placeholder = "Where is the dog?  What can I see?  How do I get there?"
        self.go_button = styled(
            button("Take me there", "Plan a way, and walk it", self._go, "success"), "walk"
        )
        names = [(npc.config.name, number) for number, npc in enumerate(self.npcs)]
        self.npc_chooser = self._redrawing(Dropdown(options=names, **labelled("Talk to")))
        self.left_button, self.forward_button, self.right_button = (
            self._button(label, "Steer the robot", partial(self._scene.steer, turn))
            for label, turn in (("Turn left", 1), ("Forward", 0), ("Turn right", -1))
        )
        controls = [self.left_button, self.forward_button, self.right_button]
        if not plain:
            controls.append(self.pause_button)
        controls.append(self.reset_button)
        if len(names) > 1:
            controls.append(self.npc_chooser)
        asking = row(self.message, self.ask_button, self.go_button)
        self.widget = frame(asking, self._stage(), row(*controls), folds(self._editing()))
        self._refresh()

    @property
    def replies(self) -> list[NPCReply]:
        return [reply for _, _, reply in self._scene.said]

    def __repr__(self) -> str:
        return f"<ChatGUI with {', '.join(npc.config.name for npc in self.npcs)}>"

    def _submit(self) -> None:
        question = self.message.value

        def ask() -> None:
            if not any(reply.error for reply in self._scene.ask(question)):
                self._answered = question

        if question.strip():
            self._pause(then=ask)

    def _go(self) -> None:
        target = self._scene.target
        if target and not self._job:
            self._do(lambda: self._scene.set_out(target))
            if not self.error:
                self._execute()

    def _draw_scene(self, state: str) -> None:
        self._scene.speaker = self.npcs[self.npc_chooser.value]
        answered, self._answered = self._answered, ""
        if self.message.value == answered:  # else the next question is being typed
            self.message.value = ""
        super()._draw_scene(state)

    def _set_controls(self, state: str) -> None:
        super()._set_controls(state)
        self.go_button.disabled = state in ("asking", "running") or not self._scene.target


def _exchange(number: int, name: str, reply: NPCReply) -> str:
    if reply.error:
        answer = error_html(reply.error)
    else:
        answer = paragraph(f"{name}: {reply.text}", "answer")
    calls = escape("\n\n".join(map(str, reply.lookups)))
    summary = f"<summary>{count_of(len(reply.lookups), 'tool call')}</summary>"
    folded = f'<details data-place="{number}">{summary}<pre tabindex="0">{calls}</pre></details>'
    return paragraph(reply.question, "question") + answer + (folded if calls else "")
