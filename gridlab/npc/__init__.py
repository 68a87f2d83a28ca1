"""A guide who lives in the world, and answers from what is really there."""

from gridlab.llm import Lookup
from gridlab.npc._character import NPC, NPCReply, load_npcs
from gridlab.npc._config import NPCConfig
from gridlab.npc._observation import Robot, observe
from gridlab.npc._tools import Tools
from gridlab.world import field_of_view

__all__ = [
    "NPC",
    "Lookup",
    "NPCConfig",
    "NPCReply",
    "Robot",
    "Tools",
    "field_of_view",
    "load_npcs",
    "observe",
]
