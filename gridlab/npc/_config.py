"""One entry under `npc:` in a world file."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gridlab._redaction import redact
from gridlab.errors import InputError
from gridlab.llm import Llm, connect_by_name
from gridlab.world import Cell

_NAMES_A_KEY = re.compile(r"api[\s_-]?key|^key$|secret|token$|password", re.IGNORECASE)
_KEY_IN_A_URL = re.compile(r"//[^/]*@|[?&][\w-]*(?:key|token)=", re.IGNORECASE)


class NPCConfig(BaseModel):
    """Subclass this to add settings of your own.

    `max_interaction_turn` bounds both the exchanges that are remembered, and the model calls for one answer.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    name: str = Field(min_length=1, max_length=100)
    at: Cell | None = None
    model_name: str | None = None
    api_base_url: str | None = None
    system_prompt: str | None = None
    max_interaction_turn: int = Field(default=5, ge=1, le=50)

    def __init__(self, /, **settings: Any) -> None:
        for name, value in settings.items():
            in_url = name == "api_base_url" and _KEY_IN_A_URL.search(str(value))
            if _NAMES_A_KEY.search(name) or in_url or redact(str(value)) != str(value):
                raise InputError(
                    f"npc: '{redact(name)}' holds a key, and world files get shared. Remove it, and set "
                    "GROQ_API_KEY, OPENAI_API_KEY or GRIDLAB_API_KEY with GRIDLAB_BASE_URL, in the "
                    "environment or in Colab's secrets."
                )
        try:
            super().__init__(**{re.sub(r"[\s-]", "_", name.lower()): v for name, v in settings.items()})
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            known = ", ".join(type(self).model_fields)
            raise InputError(f"npc: {faults}. The settings are: {known}.") from None

    def connect(self) -> Llm | None:
        """The model named here. A bare `model_name` goes to the server, or to the provider with a key."""
        return connect_by_name(self.model_name, self.api_base_url)
