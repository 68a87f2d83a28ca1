"""What the agent can see."""

from gridlab.world._cells import Action, Cell
from gridlab.world._world import World

_SIGHT = 8


def field_of_view(world: World, position: Cell, heading: int, reach: int = _SIGHT) -> list[Cell]:
    """The cells in a quarter circle ahead, the robot's own too, that no wall or blocked cell hides."""
    position, facing = world.check_cell(position), Action(heading)
    rows = range(max(0, position[0] - reach), min(world.rows, position[0] + reach + 1))
    cols = range(max(0, position[1] - reach), min(world.cols, position[1] + reach + 1))
    around = ((row, col) for row in rows for col in cols)
    sides = ((cell, *facing.ahead_and_left(position, cell)) for cell in around)
    return [cell for cell, ahead, left in sides if abs(left) <= ahead and _in_sight(world, position, cell)]


def _in_sight(world: World, cell: Cell, target: Cell) -> bool:
    """Follows the line between the cells' centres. It can graze a corner that is open on one side."""
    rows, cols = abs(target[0] - cell[0]), abs(target[1] - cell[1])
    vertical = Action.DOWN if target[0] > cell[0] else Action.UP
    sideways = Action.RIGHT if target[1] > cell[1] else Action.LEFT
    crossed_rows = crossed_cols = 0
    while cell != target:
        lead = (2 * crossed_rows + 1) * cols - (2 * crossed_cols + 1) * rows
        steps = [vertical] if lead < 0 else [sideways] if lead > 0 else [vertical, sideways]
        wanted = cell[0] + sum(s.offset[0] for s in steps), cell[1] + sum(s.offset[1] for s in steps)
        if all(_walked(world, cell, way) != wanted for way in (steps, steps[::-1])):
            return False
        cell, crossed_rows, crossed_cols = wanted, crossed_rows + (lead <= 0), crossed_cols + (lead >= 0)
    return True


def _walked(world: World, cell: Cell, steps: list[Action]) -> Cell:
    for step in steps:
        cell = world.move(cell, step)
    return cell
