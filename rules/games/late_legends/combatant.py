"""A character's numbers in play, derived from the profile, the state and the effects."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from tableside.rules.engine import effects
from tableside.rules.engine.combatant import BaseCombatant, BaseCombatStats
from tableside.rules.engine.entities import EFFECTS
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.games.late_legends import stat_keys
from tableside.rules.games.late_legends.profile import Grip, Profile
from tableside.rules.games.late_legends.schema import Rules
from tableside.rules.games.late_legends.state import GameContext, State
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat

MIN_HEALTH = -9999
MAX_ADVANTAGE = 20

_EMPTY_TOTAL = ModifierTotal()


class Health(NamedTuple):
    current: int
    shield: int = 0
    temporary: int = 0
    """The temporary health of effects. It is lost before `shield`."""

    def apply_damage(self, amount: int, min_health: int) -> Health:
        temporary_loss = min(self.temporary, amount)
        shield_loss = min(self.shield, amount - temporary_loss)
        current = max(min_health, self.current - amount + temporary_loss + shield_loss)
        return Health(current, self.shield - shield_loss, self.temporary - temporary_loss)

    def apply_healing(self, amount: int, max_health: int, overflows_to_shield: bool) -> Health:
        gained = min(amount, max_health - self.current)
        return Health(
            self.current + gained, self.shield + (amount - gained if overflows_to_shield else 0), self.temporary
        )


class CombatStats(BaseCombatStats[Rules, Profile, None]):
    """No roll reads the state, so `roll_state` is None."""

    def compute_fields(self) -> None:
        self.settings = self.rulebook.settings
        self.compute_stat = cache(self._compute_stat)
        self.compute_advantage = cache(self._compute_advantage)
        self.max_health = max(1, self.compute_stat("health").total)

    def _compute_stat(self, stat: str, *extra_modifiers: Modifier, merge_sheet_parts: bool = False) -> ModifierTotal:
        """With `merge_sheet_parts`, the modifiers from the sheet are listed as one."""
        total = self.profile.stats.get(stat, _EMPTY_TOTAL)
        if merge_sheet_parts:
            total = _EMPTY_TOTAL.add_modifiers(Modifier(stat_keys.STAT_LABELS[stat], total.total))
        total = total.add_modifiers(*extra_modifiers, *self.list_effect_modifiers(*stat_keys.get_modifier_keys(stat)))
        if stat in stat_keys.BATTLE_STATS and stat not in stat_keys.CHANCE_STATS and total.total < 0:
            return total.add_modifiers(Modifier("never below 0", -total.total, "house"))
        return total

    def _compute_advantage(self, roll_kind: str, extra_advantage: int = 0) -> ModifierTotal:
        """Each effect counts once, regardless of its stack count."""
        keys, totals = stat_keys.get_advantage_keys(roll_kind), self.profile.stats
        sheet_modifiers = [part for key in keys if key in totals for part in totals[key].parts]
        return _EMPTY_TOTAL.add_modifiers(
            *sheet_modifiers, *self.list_effect_modifiers(*keys), Modifier("GM", extra_advantage)
        )

    def get_element_status(self, element: str) -> str:
        for effect in reversed(self.effects):
            for status, key in zip(stat_keys.ELEMENT_STATUSES, stat_keys.STATUS_KEYS[element], strict=True):
                if key in effect.modifiers:
                    return status
        return self.profile.element_statuses.get(element, "neutral")

    def list_affinities(self) -> list[str]:
        keys = [key for effect in self.effects for key in effect.modifiers if key in stat_keys.AFFINITIES]
        return [*self.profile.affinities, *(stat_keys.AFFINITIES[key] for key in keys)]


class Combatant(BaseCombatant[Rules, State, Profile]):
    def compute_fields(self) -> None:
        state, self.settings = self.state, self.rulebook.settings
        self.stats = CombatStats.from_combatant(self, None)
        self._variants_by_stacks: dict[tuple[tuple[str, int | None], ...], Combatant] = {}
        self.max_health = self.stats.max_health
        self.min_health = MIN_HEALTH if self.is_hero else 0
        """Only a legend's health goes below 0."""
        self.health = Health(
            max(self.min_health, self.max_health - state.lost_health), state.shield, self.temporary_health
        )
        self.status: CharacterStatus = "dead" if state.is_dead else "up" if self.health.current > 0 else "down"

    def spend_stacks(self, *keys: str) -> Combatant:
        """Return the combatant with one stack fewer on each effect that modifies any of `keys`.

        Variants with equal stack counts are the same object, so the odds can merge equal paths.
        """
        spent_ids = [
            effect.id
            for effect in self.effects
            if effect.stack_count is not None and not effect.modifiers.keys().isdisjoint(keys)
        ]
        if not spent_ids:
            return self
        remaining_effects = [
            replace(effect, stack_count=(effect.stack_count or 0) - 1) if effect.id in spent_ids else effect
            for effect in self.effects
            if effect.id not in spent_ids or effect.stack_count != 1
        ]
        variant = self.with_state(self.state, remaining_effects)
        variant._variants_by_stacks = self._variants_by_stacks
        stack_counts = tuple((effect.id, effect.stack_count) for effect in remaining_effects)
        return self._variants_by_stacks.setdefault(stack_counts, variant)

    def count_stacks(self, effect_id: str) -> int:
        return next((effect.stack_count or 0 for effect in self.effects if effect.id == effect_id), 0)


get_combatant = Combatant.from_campaign


def clamp_advantage(advantage: ModifierTotal) -> int:
    return max(-MAX_ADVANTAGE, min(MAX_ADVANTAGE, advantage.total))


def store_remaining_stacks(context: GameContext, original: Combatant, *variants: Combatant) -> None:
    """Store each effect's lowest stack count in `variants`: an attack on several targets spends only one."""
    for effect in original.effects:
        # The attack may have changed the effect's temporary health, or ended it.
        if effect.stack_count is not None and (stored := context.campaign.get_entity(EFFECTS, effect.id)):
            stack_count = min(variant.count_stacks(effect.id) for variant in variants)
            if not stack_count:
                effects.end_effect(context, stored, is_expired=True)
            elif stack_count != effect.stack_count:
                context.campaign.put_entity(EFFECTS, effect.id, replace(stored, stack_count=stack_count))


def describe_grip(stats: CombatStats, grip: Grip) -> str:
    return f"{stats.compute_stat('power', *grip.power_modifiers).total} {grip.damage_type}, {grip.range} m"


def list_battle_stats(stats: CombatStats, labels: Mapping[str, str]) -> Iterator[DerivedStat]:
    """Yield the power with each grip, the elements, then each stat in `labels`."""
    for index, grip in enumerate(stats.profile.grips):
        label = f"Power, {grip.name}" if index else "Power"
        yield DerivedStat(label, describe_grip(stats, grip), stats.compute_stat("power", *grip.power_modifiers))
    statuses = {element: stats.get_element_status(element) for element in stat_keys.ELEMENTS}
    elements = [f"{element} affinity" for element in dict.fromkeys(stats.list_affinities())]
    elements += [f"{element} {status}" for element, status in statuses.items() if status != "neutral"]
    if elements:
        yield DerivedStat("Elements", ", ".join(elements))
    for stat, label in labels.items():
        if stat != "power":
            total, roll_kind = stats.compute_stat(stat), stat_keys.ROLL_KIND_BY_CHANCE_STAT.get(stat)
            advantage = clamp_advantage(stats.compute_advantage(roll_kind)) if roll_kind else 0
            suffix = f" {'adv' if advantage > 0 else 'dis'} {abs(advantage)}" if advantage else ""
            text, meter_key = f"{total.total}{suffix}", "health" if stat == "health" else ""
            yield DerivedStat(label, text, total, long_label=stat_keys.BATTLE_STATS[stat], meter_key=meter_key)
