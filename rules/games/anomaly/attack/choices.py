"""What each side of an attack has chosen, and the rolls that result."""

from typing import Literal, Self

import msgspec

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.games.anomaly import roll_modifiers
from tableside.rules.games.anomaly.combatant import Combatant, CombatStats, Cover
from tableside.rules.games.anomaly.roll_modifiers import ModifiedRoll, RollExtras
from tableside.rules.games.anomaly.schema import Feat, Weapon
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace

EXTRA_ATTACK_COST = {"stamina": 1}
EXTRA_DEFENSE_COST = {"swiftness": 1}


class CombatChoices(msgspec.Struct, frozen=True, cache_hash=True):
    character: Character
    weapon: Weapon
    gamble: Feat | None = None
    stake: int = 0
    feats: tuple[Feat, ...] = ()
    modifier: Modifier = NO_MODIFIER

    def _list_gamble_modifiers(self, applies_to: Literal["payoff", "odds"]) -> tuple[Modifier, ...]:
        """The stake is added to the value that the gamble raises, and subtracted from the other."""
        if (feat := self.gamble) is None:
            return ()
        return (Modifier(feat.name, self.stake if feat.gamble == applies_to else -self.stake, feat.origin),)

    def build_roll_extras(self, penalties: tuple[str, ...] = (), dice: tuple[Modifier, ...] = ()) -> RollExtras:
        return RollExtras((*self._list_gamble_modifiers("odds"), self.modifier), dice, penalties, self.feats)

    def build_payoff_extras(self) -> RollExtras:
        """Return the extras of the Damage or Toughness roll."""
        return RollExtras(self._list_gamble_modifiers("payoff"), feats=self.feats)

    def copy_for_next_attack(self) -> Self:
        """Return the same choices without the feats that would have to be paid for again before the roll."""
        feats = tuple(feat for feat in self.feats if feat.impact)
        if self.gamble and (self.gamble.cost or self.gamble.steps or self.gamble.is_expendable):
            return replace(self, feats=feats, gamble=None, stake=0)
        return replace(self, feats=feats)

    def list_step_feats(self) -> list[Feat]:
        return [feat for feat in (self.gamble, *self.feats) if feat and feat.steps]

    def list_prepaid_feats(self) -> list[Feat]:
        """Return the feats to pay for before the roll. An Impact feat is paid for only if it triggers."""
        return [feat for feat in (self.gamble, *self.feats) if feat and not feat.impact]


class AttackChoices(CombatChoices, frozen=True):
    penalties: tuple[str, ...] = ()


class DefenseChoices(CombatChoices, frozen=True):
    name: Literal["Parry", "Dodge", ""] = ""
    """Empty for a target who cannot defend."""
    burns_swiftness: bool = False
    """Whether to burn Swiftness once the free defences are used."""
    has_extra_defense_penalty: bool = False
    cover: Cover = "none"

    def compute_next_defense(self, defender: Combatant) -> tuple[DefenseChoices, dict[str, int]]:
        """Return these choices as the next defence of `defender`, and its cost in pools."""
        if not defender.has_used_free_defenses:
            return self, {}
        can_pay = self.burns_swiftness and defender.pool_values["swiftness"] > 0
        return replace(self, has_extra_defense_penalty=not can_pay), EXTRA_DEFENSE_COST if can_pay else {}

    def build_roll(self, stats: CombatStats, is_ranged: bool) -> ModifiedRoll:
        penalty = Modifier("further defence", -self.has_extra_defense_penalty, "house")
        extras = self.build_roll_extras(dice=(penalty, roll_modifiers.get_cover_dice(self.cover)))
        if self.name == "Parry":
            return roll_modifiers.build_parry_roll(stats, self.weapon, extras)
        return roll_modifiers.build_dodge_roll(stats, is_ranged, extras)
