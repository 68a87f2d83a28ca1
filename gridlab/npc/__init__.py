"""A guide who lives in the world, and answers from what is really there."""

from gridlab.llm.tool_loop import Lookup
from gridlab.npc.character import NPC, NPCConfig, NPCReply, load_npcs
from gridlab.npc.tools import Robot, Tools, observe
from gridlab.world.env import field_of_view
