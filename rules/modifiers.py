"""Modifiers, and totals that keep their parts so that the log can explain them."""

from collections.abc import Iterable

from tableside.rules.serialization import Origin, Stored


class Modifier(Stored, frozen=True, array_like=True):
    reason: str
    amount: int
    origin: Origin | None = None
    """The source of the rule; None for a rating or the GM's adjustment."""


class EffectModifier(Modifier, frozen=True):
    """A modifier from an effect. It exists in memory only: the log stores a plain `Modifier`."""

    effect_id: str = ""


def strip_effect_ids(modifiers: Iterable[Modifier]) -> tuple[Modifier, ...]:
    return tuple(Modifier(each.reason, each.amount, each.origin) for each in modifiers)


class ModifierTotal(Stored, frozen=True):
    parts: tuple[Modifier, ...] = ()

    @property
    def total(self) -> int:
        # Here and below, loops take half the time of comprehensions for so few parts.
        total = 0
        for part in self.parts:
            total += part.amount
        return total

    def add_modifiers(self, *modifiers: Modifier) -> ModifierTotal:
        parts = self.parts
        for part in modifiers:
            if part.amount:
                parts += (part,)
        return self if parts is self.parts else ModifierTotal(parts)

    def format_breakdown(self) -> str:
        """Return text such as "Melee 5 + Signature Weapon 1 - wounds 2"."""
        return format_modifiers(self.parts)


def sum_modifiers(base: Modifier, *modifiers: Modifier) -> ModifierTotal:
    """Return a total that always includes `base`, and the other modifiers only if they are not zero."""
    return ModifierTotal((base,)).add_modifiers(*modifiers)


def format_modifiers(parts: Iterable[Modifier]) -> str:
    terms: list[str] = []
    for part in parts:
        if terms:
            terms.append(f"{'-' if part.amount < 0 else '+'} {part.reason} {abs(part.amount)}")
        else:
            terms.append(f"{part.reason} {part.amount}")
    return " ".join(terms)
