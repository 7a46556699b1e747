"""Describes a dice expression in plain English."""

from tableside.rules.dice.syntax_tree import (
    COMPARISON_OPERATORS,
    FUDGE_FACES,
    CallNode,
    ChainNode,
    Clamp,
    Compound,
    DiceModifier,
    DiceNode,
    FaceCondition,
    Node,
    Reroll,
    Select,
)

_OPERATOR_LABELS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", ">=": "is at least", "<=": "is at most"}
_ROUNDING_LABELS = {"floor": "rounded down", "ceil": "rounded up", "round": "rounded to the nearest"}
_CONDITION_SUFFIXES = {"=": "", ">=": " or more", "<=": " or less"}


def describe_expression(node: Node) -> str:
    if isinstance(node, DiceNode):
        return ", ".join([_format_dice(node), *_describe_modifiers(node)])
    return _describe_node(node) + (", rounded down" if _is_fractional(node) else "")


def format_total(node: Node, total: int) -> str:
    """Return `total` as successes or pass/fail; "" if `node` yields a plain number."""
    if _is_comparison(node):
        return "1 (passed)" if total else "0 (failed)"
    return f"{total} success{'' if total == 1 else 'es'}" if counts_successes(node) else ""


def counts_successes(node: Node) -> bool:
    terms = [node]
    if isinstance(node, ChainNode) and node.rest[0][0] in "+-":
        terms = [node.first, *(operand for _, operand in node.rest)]
    rolled = [term for term in terms if not isinstance(term, int)]
    return bool(rolled) and all(isinstance(term, DiceNode) and term.success for term in rolled)


def _is_comparison(node: Node) -> bool:
    return isinstance(node, ChainNode) and node.rest[0][0] in COMPARISON_OPERATORS


def _is_fractional(node: Node) -> bool:
    if isinstance(node, CallNode):
        return node.name == "-" and _is_fractional(node.operand)
    if not isinstance(node, ChainNode) or _is_comparison(node):
        return False
    return _is_fractional(node.first) or any(symbol == "/" or _is_fractional(operand) for symbol, operand in node.rest)


def _describe_node(node: Node) -> str:
    if isinstance(node, int):
        return str(node)
    if isinstance(node, DiceNode):
        steps = _describe_modifiers(node)
        return f"{_format_dice(node)} ({', '.join(steps)})" if steps else _format_dice(node)
    if isinstance(node, CallNode):
        if node.name == "-":
            return f"minus {_describe_operand(node.operand)}"
        return f"{_describe_node(node.operand)}, {_ROUNDING_LABELS[node.name]}"
    if _is_comparison(node):
        ((symbol, target),) = node.rest
        tested = _describe_operand(node.first) if _is_comparison(node.first) else _describe_node(node.first)
        return f"1 if {tested} {_OPERATOR_LABELS[symbol]} {_describe_node(target)}, otherwise 0"
    rest = (f"{_OPERATOR_LABELS[symbol]} {_describe_operand(operand)}" for symbol, operand in node.rest)
    return " ".join([_describe_operand(node.first), *rest])


def _describe_operand(node: Node) -> str:
    is_compound = isinstance(node, ChainNode) or (isinstance(node, CallNode) and node.name != "-")
    return f"({_describe_node(node)})" if is_compound else _describe_node(node)


def _format_dice(dice: DiceNode) -> str:
    if dice.faces == FUDGE_FACES:
        return f"{dice.count} Fudge {'die' if dice.count == 1 else 'dice'}"
    return f"{dice.count}d{len(dice.faces)}"


def _describe_modifiers(dice: DiceNode) -> list[str]:
    steps = [_describe_modifier(modifier) for modifier in dice.modifiers]
    if dice.success:
        steps.append(f"count a success for each {_describe_condition(dice.success)}")
    if dice.failure:
        steps.append(f"take 1 off for each {_describe_condition(dice.failure)}")
    return steps


def _describe_condition(condition: FaceCondition) -> str:
    return f"{condition.number}{_CONDITION_SUFFIXES[condition.symbol]}"


def _describe_modifier(modifier: DiceModifier) -> str:
    if isinstance(modifier, Select):
        end = "highest" if modifier.is_highest else "lowest"
        return f"{'keep' if modifier.is_keep else 'drop'} {end} {modifier.number}"
    if isinstance(modifier, Clamp):
        return f"each die at {'least' if modifier.side == 'min' else 'most'} {modifier.number}"
    trigger = " or ".join(map(_describe_condition, modifier.conditions))
    if isinstance(modifier, Reroll):
        return f"reroll once on {trigger}" if modifier.is_once else f"keep rerolling on {trigger}"
    if isinstance(modifier, Compound):
        return f"explode on {trigger} into the same die"
    return f"explode {'once ' if modifier.is_once else ''}on {trigger}"
