"""Small changes to a function, each of a kind that a student might make."""

import ast
from copy import deepcopy

SWAPS = {
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE], ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.In: [ast.NotIn],
    ast.NotIn: [ast.In], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is], ast.Add: [ast.Sub], ast.Sub: [ast.Add],
    ast.Mult: [ast.Add], ast.Div: [ast.Mult], ast.And: [ast.Or], ast.Or: [ast.And],
}  # fmt: skip


def variants(node):
    """What may stand in a node's place."""

    def changed(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, ast.Compare):
        for place, old in enumerate(node.ops):
            for new in SWAPS[type(old)]:
                yield changed(ops=[*node.ops[:place], new(), *node.ops[place + 1 :]])
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(op=new()) for new in SWAPS.get(type(node.op), ()))
    if isinstance(node, ast.BoolOp):
        for place in range(len(node.values)):
            yield (
                changed(values=node.values[:place] + node.values[place + 1 :])
                if len(node.values) > 2
                else node.values[place]
            )
    if isinstance(node, ast.Constant) and type(node.value) in (int, bool):
        others = [not node.value] if isinstance(node.value, bool) else [node.value - 1, node.value + 1]
        yield from map(ast.Constant, others)
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Call) and len(node.args) > 1:
        yield changed(args=[node.args[1], node.args[0], *node.args[2:]])
    if isinstance(node, ast.Tuple) and len(node.elts) == 2:
        yield changed(elts=node.elts[::-1])
    if isinstance(node, ast.comprehension) and node.ifs:
        yield changed(ifs=[])
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
        yield ast.Pass()


def mutants(source):
    """(what changed, the whole source) for each change."""
    tree = ast.parse(source)
    for place, node in enumerate(ast.walk(tree)):
        for variant in variants(node):
            copy = deepcopy(tree)
            target = list(ast.walk(copy))[place]

            class Swap(ast.NodeTransformer):
                def visit(self, each, target=target, variant=variant):
                    return deepcopy(variant) if each is target else self.generic_visit(each)

            text = ast.unparse(ast.fix_missing_locations(Swap().visit(copy)))
            lines = zip(ast.unparse(tree).splitlines(), text.splitlines(), strict=False)
            if changes := [(old.strip(), new.strip()) for old, new in lines if old != new]:
                old, new = changes[0]
                yield f"without {old}" if new == "pass" else new, text
