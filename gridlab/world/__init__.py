"""The grid world: its data, its Gymnasium environment, its files, and how it reads and looks."""

from gridlab.world.cells import Action, Cell, Contents, ItemKind, directions_along
from gridlab.world.descriptions import describe, text_map
from gridlab.world.drawing import draw
from gridlab.world.env import CustomGrid, GridState, field_of_view
from gridlab.world.files import builtin_worlds
from gridlab.world.generators import maze, rooms
from gridlab.world.houses import house
from gridlab.world.picture import Picture, side_by_side
from gridlab.world.world import World
