"""Amounts in steps: a number, dice, or a formula of traits such as `2*Essence + 1d6`.

Names are replaced by numbers and the dice parser reads the result, so nothing is evaluated as Python.
"""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

import msgspec

from tableside.rules.errors import RuleError
from tableside.rules.text import normalize_name
lazy from tableside.rules.dice.notation import Notation, parse_notation

UNITS, DAMAGE = "units", "damage"
"""Variables that every game has: the units bought with a power, and the damage that fired a trigger."""

_ARITHMETIC = re.compile(r"(?:[0-9]{1,6}(?![0-9])|d(?=[0-9])|k[hl]|[-+*/()]|\{[0-9]+\})+")
_MISSING_OPERATOR = re.compile(r"[\d}] +\d|[\d}] *\{")
_SYMBOLS = str.maketrans("×÷−–—", "*/---")


@lru_cache(1024)
def _parse_expression(text: str) -> Notation:
    return parse_notation(text)


class Amount(msgspec.Struct, frozen=True):
    text: str
    template: str
    """Dice notation in which "{0}" stands for the value of `names[0]`."""
    names: tuple[str, ...] = ()

    @property
    def has_dice(self) -> bool:
        return "d" in self.template

    def build_expression(self, get_value: Callable[[str], int]) -> Notation:
        values = [get_value(name) for name in self.names]
        # A negative number of dice is no dice.
        template = re.sub(r"\{(\d+)\}d", lambda found: f"{max(0, values[int(found[1])])}d", self.template)
        return _parse_expression(template.format(*(f"({value})" if value < 0 else value for value in values)))

    def compute_value(self, get_value: Callable[[str], int]) -> int:
        """Return the value of an amount without dice."""
        if not self.names and self.template.isdecimal():
            return int(self.template)
        return _compute_formula(self, tuple([get_value(name) for name in self.names]))


@lru_cache(1024)
def _compute_formula(amount: Amount, values: tuple[int, ...]) -> int:
    values_by_name = dict(zip(amount.names, values, strict=True))
    return amount.build_expression(values_by_name.__getitem__).roll_dice(lambda count, die: ())


def parse_amount(text: str, known_names: Collection[str], allow_dice: bool = True) -> Amount:
    """Parse `text`, whose names must be among `known_names`. "2L" means "2*L"."""
    by_key = {normalize_name(name): name for name in (*known_names, UNITS, DAMAGE)}
    names: list[str] = []

    def replace_name(found: re.Match[str]) -> str:
        names.append(by_key[found[2]])
        return f"{found[1]}{'*' if found[1] else ''}{{{len(names) - 1}}}"

    normalized = normalize_name(text).translate(_SYMBOLS)
    alternatives = "|".join(re.escape(key) for key in sorted(by_key, key=len, reverse=True) if key in normalized)
    # The size of a die is not a coefficient: "1d6 L" lacks an operator.
    name_pattern = rf"((?<![0-9d])[0-9]+|) ?(?<![^\W\d])({alternatives or '(?!)'})(?!\w)"
    spaced = re.sub(name_pattern, replace_name, normalized)
    amount = Amount(text.strip(), re.sub(r"\((\{\d+\})\)d", r"\1d", spaced.replace(" ", "")), tuple(names))
    if "{" in text or _MISSING_OPERATOR.search(spaced) or not _ARITHMETIC.fullmatch(amount.template):
        raise RuleError(
            f"“{amount.text}” is not an amount.",
            "Expected a number, dice or a formula of traits: 5, 2d6+1, 2*" + next(iter(known_names), UNITS) + ".",
            code="invalid_amount",
        )
    if amount.has_dice and not allow_dice:
        raise RuleError(f"“{amount.text}” has dice.", "Expected a number or a formula here.", code="invalid_amount")
    if re.search(r"/[^1-9]", amount.template):
        raise RuleError(f"“{amount.text}” may divide by zero.", "Divide by a number above 0.", code="invalid_amount")
    if not amount.template.isdecimal():
        amount.build_expression(lambda _: 1)
    return amount


def build_constant(value: int) -> Amount:
    return Amount(str(value), str(value))
