"""The combined bonuses of a character's martial arts. They apply only while unarmed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from tableside.rules.games.anima.martial_schema import MartialArt
from tableside.rules.modifiers import Modifier

ART_PREFIX = "martial_art:"
FOCUS_OPTIONS = ("attack", "block", "dodge", "damage", "initiative")
RECKLESS = "reckless"
RECKLESS_DEFENSE_PENALTY = -30
MIN_COUNTER_STRENGTH_MODIFIER = 5
POINTS_PER_ART = 40


class UnarmedStyle:
    def __init__(self, arts: Sequence[MartialArt], better_defense: str, bonus_limits: Mapping[str, int]) -> None:
        """`bonus_limits` is what the class bonuses leave of their cap, for "attack", "block" and "dodge"."""
        self.arts = arts
        self._modifiers: defaultdict[str, list[Modifier]] = defaultdict(list)
        for art in arts:
            for key, amount in art.bonuses.items():
                stat_key = better_defense if key == "better defence" else key
                self._modifiers[stat_key].append(Modifier(art.name, amount, art.origin))
            if art.advanced:
                self._modifiers["damage"].append(Modifier(art.name, art.damage, art.origin))
        for key, limit in bonus_limits.items():
            if (excess := self.get_bonus(key) - limit) > 0:
                self._modifiers[key].append(Modifier("cap on class bonuses", -excess, "public"))

    def get_bonus(self, key: str) -> int:
        return sum([modifier.amount for modifier in self._modifiers.get(key, ())])

    def list_modifiers(self, key: str, choices: Sequence[str] = ()) -> list[Modifier]:
        """`choices` are those of the `style` command. The default focus is the first of `FOCUS_OPTIONS`."""
        modifiers = list(self._modifiers.get(key, ()))
        if key == (choices[0] if choices else FOCUS_OPTIONS[0]):
            modifiers += self._modifiers.get("focus", ())
        for bonus in self._modifiers.get(RECKLESS, ()) if RECKLESS in choices else ():
            amounts = {"attack": bonus.amount, "block": RECKLESS_DEFENSE_PENALTY, "dodge": RECKLESS_DEFENSE_PENALTY}
            modifiers.append(Modifier(RECKLESS, amounts.get(key, 0), bonus.origin))
        return modifiers

    def iter_base_damages(self, get_modifier: Callable[[str], Modifier]) -> Iterator[tuple[Modifier, Modifier]]:
        """Yield the damage of each basic art, with its characteristic's modifier."""
        for art in self.arts:
            if not art.advanced:
                modifier = get_modifier(art.characteristic)
                label = modifier.reason if art.factor == 1 else f"{modifier.reason} ×{art.factor}"
                scaled = Modifier(label, art.factor * modifier.amount, modifier.origin)
                yield Modifier(art.name, art.damage, art.origin), scaled
