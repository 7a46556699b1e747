"""Randomly generated notation lines, each with its distribution as an icepool die.

Nothing here uses tableside: a line's text and its meaning are built side by side.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor
from random import Random
from typing import NamedTuple

import icepool

SIGNS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ROUNDINGS = {"floor": floor, "ceil": ceil, "round": lambda value: floor(value + Fraction(1, 2))}


class GeneratedLine(NamedTuple):
    text: str
    die: Callable[[], icepool.Die]


def compute_explosion_depth(sides: int) -> int:
    """Return the explosion depth beyond which the probability is negligible."""
    return next(n for n in range(60) if sides ** (n + 1) > 1e13)


def generate_dice_term(random: Random, max_dice: int, side_counts: list[int]) -> GeneratedLine:
    count, sides = random.randint(1, max_dice), random.choice(side_counts)
    face, kept = random.randint(2, sides - 1), random.randint(1, count)
    low = range(1, face + 1)
    changes = {
        "": lambda die: die,
        f"ro<={face}": lambda die: die.reroll(low, depth=1),
        f"rr<={face}": lambda die: die.reroll(low, depth="inf"),
        f"min{face}": lambda die: die.clip(min_outcome=face),
        f"max{face}": lambda die: die.clip(max_outcome=face),
        "!!": lambda die: die.explode(depth=compute_explosion_depth(sides)),
    }
    selects = {
        "": lambda die: count @ die,
        f"kh{kept}": lambda die: die.highest(count, kept),
        f"kl{kept}": lambda die: die.lowest(count, kept),
        f"dl{kept - 1}": lambda die: die.highest(count, count - kept + 1),
        f"cs>={face}": lambda die: count @ die.map(lambda value: int(value >= face)),
        f"cs>={face}f1": lambda die: count @ die.map(lambda value: (value >= face) - (value == 1)),
    }
    change, select = random.choice([*changes, "", ""]), random.choice([*selects, "", ""])
    return GeneratedLine(f"{count}d{sides}{change}{select}", lambda: selects[select](changes[change](icepool.d(sides))))


def generate_expression(random: Random, size: int, term: Callable[[Random], GeneratedLine]) -> GeneratedLine:
    """Return an expression of `size` operations, whose value may be a fraction."""
    if size == 0:
        return term(random)
    text, die = generate_expression(random, size - 1, term)
    number = random.randint(2, 9)
    form = random.choice(["dice", "dice", "number", "number", "half", "share", "round", "test"])
    if form in ("dice", "number"):
        sign = random.choice("++-*")
        other = term(random) if form == "dice" else GeneratedLine(str(number), lambda: number)
        return GeneratedLine(f"({text}){sign}{other.text}", lambda: ARITHMETIC[sign](die(), other.die()))
    if form == "half":
        return GeneratedLine(f"({text})/-{number}", lambda: die().map(lambda v: Fraction(v, -number)))
    if form == "share":
        return GeneratedLine(f"({text})/d{number}", lambda: icepool.map(Fraction, die(), icepool.d(number)))
    if form == "round":
        name = random.choice(list(ROUNDINGS))
        return GeneratedLine(f"{name}({text})", lambda: die().map(lambda v: ROUNDINGS[name](v)))
    sign = random.choice([">=", "<="])
    return GeneratedLine(f"({text}){sign}{number}", lambda: die().map(lambda v: int(SIGNS[sign](v, number))))


def generate_line(random: Random, size: int, max_dice: int, sides: list[int]) -> GeneratedLine:
    text, die = generate_expression(random, size, lambda random: generate_dice_term(random, max_dice, sides))
    return GeneratedLine(text, (lambda: die().map(lambda value: floor(value))) if "/" in text else die)


def generate_stacked_line(random: Random) -> str:
    """Return large pools with several modifiers. Many exceed the budget; a few are invalid."""

    def generate_term() -> str:
        count = random.choice([2, 4, 8, 20, 50, 100, 300])
        sides = random.choice([4, 6, 10, 20, 100, 1000, 10_000])
        select_count, low = random.randint(1, count), random.randint(1, sides // 3)
        modifiers = (
            f"kh{select_count} kl{select_count} dl1 dh1 x xo !! x{low} x>={sides - low} "
            f"ro<={low} rr<={low} min{low + 1} max{sides - 1}"
        )
        stack = random.choices(modifiers.split(), k=random.randint(0, 4))
        return f"{count}d{sides}{''.join(stack)}{random.choice(['', '', f'cs>={sides - low}'])}"

    return generate_term() + "".join(random.choice("++-*/") + generate_term() for _ in range(random.randint(0, 2)))


def get_die_chances(die: icepool.Die) -> dict[int, float]:
    denominator = die.denominator()
    return {total: weight / denominator for total, weight in die.items()}
