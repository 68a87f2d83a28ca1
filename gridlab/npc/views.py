"""ChatGUI: steer the robot, see what it sees, and ask a guide."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

from ipywidgets import HTML, Dropdown

from gridlab.errors import InputError
from gridlab.language import Request, Stop
from gridlab.npc.character import NPC, NPCReply
from gridlab.npc.tools import observe
from gridlab.planning import Execution, TaskPlanner
from gridlab.text import NO_MATH, count_of, escape
from gridlab.ui.panel import Player, Scene
from gridlab.ui.widgets import button, error_html, frame, labelled, paragraph, row
from gridlab.world import Action, Cell, CustomGrid, Picture, field_of_view

_BOARD_PIXELS, _MOST_SHOWN = 420, 50


class _ChatScene(Scene):
    execution: Execution | None = None
    target: Cell

    @property
    def steps(self) -> int:
        return self.execution.steps if self.execution else 0

    def set_out(self, target: Cell) -> None:
        planner, request = TaskPlanner(self.env), Request((Stop(str(target), (target,)),), home=False)
        self.target, self.execution = target, None
        with self.keeping_the_fault():
            self.execution = planner.execute(planner.plan(request))

    def steer(self, turn: int) -> None:
        """A quarter turn to the left is 1, and 0 is a step forward."""
        self.execution, self.fault = None, None
        self.env.heading = Action((self.env.heading + turn) % 4)
        if not turn:
            self.env.step(self.env.heading)

    def rewind(self) -> None:
        self.execution, self.fault = None, None
        self.env.reset()

    def follow_world(self) -> None:
        if self.execution and not self.execution.finished:
            with self.keeping_the_fault():
                self.execution.replan()
        elif self.fault:
            self.set_out(self.target)


class ChatGUI(Player[_ChatScene]):
    """A chat with one NPC or several, beside the board. `replies` holds the latest, oldest first."""

    def __init__(self, env: CustomGrid, npcs: NPC | Iterable[NPC], *, plain: bool = False) -> None:
        self.npcs = [npcs] if isinstance(npcs, NPC) else list(npcs)
        if not isinstance(env, CustomGrid) or not self.npcs:
            raise InputError("ChatGUI needs an environment and an NPC: ChatGUI(env, load_npcs(env.world)).")
        self.env = env
        super().__init__(_ChatScene(env), plain)
        self._said: deque[tuple[str, NPCReply]] = deque(maxlen=_MOST_SHOWN)
        self._asked, self._answered = 0, ""
        self.message, self.ask_button = self._entry("Message", "Ask", "Send the message", self._ask)
        self.message.placeholder = "Where is the dog?  What can I see?  How do I get there?"
        self.go_button = button("Take me there", "Hand the answer to the planner", self._go, "success")
        names = [(npc.config.name, number) for number, npc in enumerate(self.npcs)]
        self.npc_chooser = Dropdown(options=names, **labelled("Talk to"))
        self.npc_chooser.observe(lambda _: self._refresh(), "value")
        self.left_button, self.forward_button, self.right_button = (
            self._button(label, "Steer the robot", partial(self._scene.steer, turn))
            for label, turn in (("Turn left", 1), ("Forward", 0), ("Turn right", -1))
        )
        self._panels = self._speaker, self._transcript = HTML(), self._foldable()
        controls = [self.left_button, self.forward_button, self.right_button]
        if not plain:
            controls.append(self.pause_button)
        controls.append(self.reset_button)
        if len(names) > 1:
            controls.append(self.npc_chooser)
        self.widget = frame(
            row(self.message, self.ask_button, self.go_button),
            self._board_and_panels(),
            row(*controls, self.item_chooser),
            self._editing(),
        )
        self._offer_items()
        self._refresh()

    @property
    def replies(self) -> list[NPCReply]:
        return [reply for _, reply in self._said]

    def __repr__(self) -> str:
        return f"<ChatGUI with {', '.join(npc.config.name for npc in self.npcs)}>"

    def _ask(self) -> None:
        npc, question = self.npcs[self.npc_chooser.value], self.message.value

        def ask() -> None:
            npc.world = self.env.world
            replies = npc.feed(observe(self.env, question))
            self._said += [(npc.config.name, reply) for reply in replies]
            self._asked += len(replies)
            if any(reply.error for reply in replies):
                self._answered = ""
            else:
                self._answered = question

        if question.strip():
            self._pause(then=ask)

    def _suggestions(self) -> Sequence[str]:
        return self.replies[-1].suggestions if self._said else ()

    def _go(self) -> None:
        if not self._job and self._said and (target := self.replies[-1].target):
            self._do(lambda: self._scene.set_out(target))
            if not self.error:
                self._execute()

    def _picture(self) -> Picture:
        env, walk = self.env, self._scene.execution
        target = self.replies[-1].target if self._said else None
        return env.world.draw(
            agent=env.position,
            heading=env.heading,
            visible=field_of_view(env.world, env.position, env.heading),
            people={npc.config.name: npc.config.at for npc in self.npcs if npc.config.at},
            targets=[target] if target else [],
            path=walk.ahead if walk and self._running else (),
            cell_size=self._scene.cell_size(_BOARD_PIXELS),
        )

    def _headline(self) -> str:
        steps = count_of(self._scene.steps, "step")
        news = {"done": f"Arrived after {steps}. ", "stuck": f"Stuck after {steps}. ", "paused": "Paused. "}
        return f"{news.get(self.state, '')}At {self.env.position}, facing {self.env.heading.name.lower()}"

    def _set_controls(self, state: str) -> None:
        super()._set_controls(state)
        self.go_button.disabled = state in ("asking", "running") or not (
            self._said and self.replies[-1].target
        )

    def _fill_panels(self) -> None:
        npc = self.npcs[self.npc_chooser.value]
        self._speaker.value = paragraph(f"{npc.config.name}: {npc.model_name}")
        if self.message.value == self._answered:  # else the next question is being typed
            self.message.value = ""
        self._answered = ""
        first = self._asked - len(self._said)
        exchanges = "".join(_exchange(number, *said) for number, said in enumerate(self._said, first))
        self._transcript.value = (
            f'<div class="gridlab-chat {NO_MATH}" role="log"><div>{exchanges}</div></div>'
        )


def _exchange(number: int, name: str, reply: NPCReply) -> str:
    if reply.error:
        answer = error_html(reply.error)
    else:
        answer = paragraph(f"{name}: {reply.text}", "answer")
    calls = escape("\n\n".join(map(str, reply.lookups)))
    summary = f"<summary>{count_of(len(reply.lookups), 'tool call')}</summary>"
    folded = f'<details data-place="{number}">{summary}<pre tabindex="0">{calls}</pre></details>'
    return paragraph(reply.question, "question") + answer + (folded if calls else "")
