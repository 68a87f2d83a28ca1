"""What a reader is, and the rule-based one. It is not an LLM, but a floor for models to beat."""

from typing import Protocol

from gridlab.language import Request, read_request
from gridlab.llm import model_name
from gridlab.planning._plan import plan_request
from gridlab.world import Cell, World


class Reader(Protocol):
    """Turns words into something checked against the world. `agent` is where the agent stands now."""

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request: ...

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]: ...


class RequestReader:
    """For a reader that writes only `read`. `name` is shown beside what it understood."""

    name: str

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        raise NotImplementedError

    def identify_targets(self, text: str, world: World, agent: Cell | None = None) -> list[Cell]:
        plan = plan_request(world, self.read(text, world, agent), agent)
        return [visit.cell for visit in sorted(plan.stops, key=lambda visit: visit.mention)]


class BaselineReader(RequestReader):
    """Reads English and German by the one grammar. It accounts for every word, or refuses."""

    name = model_name(None)

    def read(self, text: str, world: World, agent: Cell | None = None) -> Request:
        return read_request(text, world, agent)
