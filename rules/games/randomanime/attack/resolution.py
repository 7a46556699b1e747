"""An attack's arithmetic, as pure functions that play, the odds and the tactics share."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.games.randomanime.action_totals import get_base_modifier, get_gimmick_skill
from tableside.rules.games.randomanime.attack.declaration import TRIP_MANEUVERS, AttackSpec
from tableside.rules.games.randomanime.attack.defense import DefenseOption
from tableside.rules.games.randomanime.combatant import CombatStats, list_gimmick_modifiers
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.health import Injury
from tableside.rules.modifiers import Modifier, ModifierTotal


class AttackParameters(msgspec.Struct, frozen=True):
    """The numbers of one attack against one defence."""

    action_total: ModifierTotal
    defense: DefenseOption
    check: Check
    damage: ModifierTotal | None
    """None for an attack that deals no damage."""
    damage_multiplier: int
    """It multiplies `damage` and the Result, before `soak`."""
    soak: Sequence[Modifier]
    min_damage: int
    wounds: int
    wounds_if_damaged: int
    temporary_wounds: int
    extra_wound_result: int
    """The minimum Result that inflicts one more temporary Wound; 0 if none does."""

    def compute_injury(self, result: int, temporary_hp: int = 0) -> Injury:
        """Return the injury from a hit with `result`. Its damage includes what `temporary_hp` will absorb."""
        net_damage = None
        if self.damage:
            gross_damage = (self.damage.total + result) * self.damage_multiplier
            net_damage = max(self.min_damage, gross_damage + sum([each.amount for each in self.soak]))
        wounds = self.wounds + (self.wounds_if_damaged if (net_damage or 0) > temporary_hp else 0)
        temporary_wounds = self.temporary_wounds + (0 < self.extra_wound_result <= result)
        return Injury(net_damage, wounds or None, temporary_wounds or None)


def compute_attack_total(stats: CombatStats, spec: AttackSpec) -> ModifierTotal:
    option = spec.option
    if option.weapon is None:
        assert option.gimmick
        skill = get_gimmick_skill(stats.rulebook, option.gimmick)
    else:
        skill = "Ranged" if option.is_thrown else option.weapon.skill
    modifiers = stats.list_strike_bonuses(option.weapon)
    for gimmick in spec.gimmicks:
        modifiers += list_gimmick_modifiers(gimmick, "strike", "at")
    if spec.maneuver in TRIP_MANEUVERS:
        modifiers += stats.list_trip_modifiers(spec.maneuver, option.weapon)
    base = get_base_modifier(stats, skill, spec.instants)
    return stats.compute_action_total(base, *modifiers, *spec.attack_modifiers)


def compute_damage(stats: CombatStats, spec: AttackSpec, is_exposed: bool) -> ModifierTotal | None:
    """Return the damage before the Result and soak, or None if the attack deals none."""
    weapon, gimmick = spec.option.weapon, spec.option.gimmick
    if spec.maneuver in TRIP_MANEUVERS or (gimmick and gimmick.harmless):
        return None
    if weapon:
        total = stats.compute_weapon_damage(weapon)
    else:
        attribute = [stats.get_trait_modifier(gimmick.attribute)] if gimmick and gimmick.attribute else []
        total = ModifierTotal().add_modifiers(*attribute, *stats.list_bonuses("damage"))
    bonuses = list_gimmick_modifiers(gimmick, "damage", multiplier=spec.mp if gimmick.most_mp else 1) if gimmick else []
    for instant in spec.instants:
        bonuses += list_gimmick_modifiers(instant, "damage", *(["exposed"] if is_exposed else []))
    if is_exposed:
        bonuses += stats.list_effect_modifiers("exposed")
    if spec.maneuver == "charge":
        bonuses.append(stats.build_setting_modifier("charge", stats.settings.charge_damage, "charge_damage"))
    return total.add_modifiers(*bonuses, *spec.damage_modifiers)


@lru_cache(RULE_CACHE_SIZE)
def build_attack_parameters(
    stats: CombatStats, target_stats: CombatStats, spec: AttackSpec, defense: DefenseOption
) -> AttackParameters:
    action_total, is_unaware = compute_attack_total(stats, spec), defense.kind == "flat"
    flags = stats.attack_flags
    is_physical = spec.option.weapon is not None and not stats.profile.deals_energy_damage
    soak = target_stats.list_soak_modifiers(includes_armor=is_physical and not flags.ignores_armor)
    if defense.response:
        soak += list_gimmick_modifiers(defense.response, "ward", multiplier=-1)
    wounds = [
        (each, each.wounds_unaware if is_unaware and each.wounds_unaware else each.wounds) for each in spec.gimmicks
    ]
    return AttackParameters(
        action_total,
        defense,
        Check(action_total.total, defense.total.total),
        compute_damage(stats, spec, is_unaware or spec.is_target_flanked),
        flags.damage_multiplier,
        soak,
        stats.settings.minimum_net_damage,
        sum(count for gimmick, count in wounds if not gimmick.wounds_need_damage),
        sum(count for gimmick, count in wounds if gimmick.wounds_need_damage),
        sum(gimmick.temporary_wounds for gimmick in spec.gimmicks),
        max((gimmick.extra_at_result for gimmick in spec.gimmicks), default=0),
    )
