"""Rolls a dice expression and records each die's history for display."""

from collections.abc import Iterator, Sequence

from tableside.rules.dice.syntax_tree import (
    FUNCTIONS,
    OPERATIONS,
    CallNode,
    Clamp,
    Compound,
    DiceNode,
    Explode,
    Node,
    Ratio,
    Reroll,
    Select,
)
from tableside.rules.dice.term import DrawFunction
from tableside.rules.errors import RuleError

MAX_DICE = 10_000


class RolledDie:
    __slots__ = ("is_kept", "text", "value")

    def __init__(self, face: int) -> None:
        self.value = face
        self.text = str(face)
        self.is_kept = True


class Evaluator:
    """Evaluates one roll of one expression."""

    def __init__(self, draw: DrawFunction) -> None:
        self.draw = draw
        self.drawn_count = 0
        self.terms: list[tuple[DiceNode, list[RolledDie]]] = []

    def evaluate_total(self, node: Node) -> int:
        total: int = FUNCTIONS["floor"](*self._evaluate_node(node))[0]
        return total

    def format_terms(self) -> Iterator[str]:
        """Yield the formatted dice of each rolled term, in order."""
        for dice, pool in self.terms:
            yield " ".join([_format_die(dice, die) for die in pool])

    def _evaluate_node(self, node: Node) -> Ratio:
        if isinstance(node, int):
            return node, 1
        if isinstance(node, DiceNode):
            return self._roll_dice(node), 1
        if isinstance(node, CallNode):
            return FUNCTIONS[node.name](*self._evaluate_node(node.operand))
        value = self._evaluate_node(node.first)
        for symbol, operand in node.rest:
            value = OPERATIONS[symbol](*value, *self._evaluate_node(operand))
        return value

    def _draw_faces(self, count: int, faces: range) -> Sequence[int]:
        self.drawn_count += count
        if self.drawn_count > MAX_DICE:
            raise RuleError(
                f"The roll was stopped at the limit of {MAX_DICE:,} dice. "
                "Use fewer dice, or explode and reroll on fewer faces."
            )
        return self.draw(count, faces) if count else ()

    def _roll_dice(self, dice: DiceNode) -> int:
        pool = [RolledDie(face) for face in self._draw_faces(dice.count, dice.faces)]
        for modifier in dice.modifiers:
            if isinstance(modifier, Select):
                _apply_selection(modifier, pool)
            elif isinstance(modifier, Clamp):
                _apply_clamp(modifier, pool)
            else:
                pool = [new for die in pool for new in self._roll_chain(modifier, die, dice.faces)]
        self.terms.append((dice, pool))
        return sum([dice.compute_score(die.value) for die in pool if die.is_kept])

    def _roll_chain(self, modifier: Explode | Compound | Reroll, die: RolledDie, faces: range) -> list[RolledDie]:
        chain, face = [die], die.value
        while die.is_kept and modifier.matches_face(face):
            (face,) = self._draw_faces(1, faces)
            if isinstance(modifier, Compound):
                die.value += face
                die.text += f"!{face:+}"
                continue
            if isinstance(modifier, Reroll):
                die.is_kept = False
            else:
                die.text += "!"
            chain.append(die := RolledDie(face))
            if modifier.is_once:
                break
        return chain


def _apply_selection(select: Select, pool: list[RolledDie]) -> None:
    ranked = sorted([die for die in pool if die.is_kept], key=lambda die: die.value)
    for die in ranked:
        die.is_kept = False
    for die in ranked[select.get_kept_slice(len(ranked))]:
        die.is_kept = True


def _apply_clamp(clamp: Clamp, pool: list[RolledDie]) -> None:
    for die in pool:
        if die.is_kept and (value := clamp.apply(die.value)) != die.value:
            die.value = value
            die.text += f"→{value}"


def _format_die(dice: DiceNode, die: RolledDie) -> str:
    if not die.is_kept:
        return f"~{die.text}~"
    if dice.success is None:
        return die.text
    return die.text + ("", "*", "f")[dice.compute_score(die.value)]
