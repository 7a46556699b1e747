"""The weapons and powers that a combatant can attack with, and their totals."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE, AttackFlags
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import Combatant, CombatStats
from tableside.rules.games.anima.equipment import UNARMED, OwnedWeapon
from tableside.rules.games.anima.schema import DamageType, Settings
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

type Reach = Literal["melee", "thrown", "shot"]


class PowerAdjustments(msgspec.Struct, frozen=True):
    """What a power adds to its own attack."""

    attack: Modifier
    damage: Modifier
    flags: AttackFlags
    penetration: int = 0
    """How much lower the target's AT counts."""
    critical: int = 0
    aim: int = 0
    """How much of an aimed attack's penalty is offset."""


class AttackOption(msgspec.Struct, frozen=True, cache_hash=True):
    """A weapon, a projected power, or a technique used with the main weapon."""

    name: str
    owned_weapon: OwnedWeapon | None
    damage_type: DamageType
    reach: Reach
    is_second_weapon: bool = False
    requires_draw: bool = False
    ability: str = "Attack"
    power: PowerAdjustments | None = None
    is_unseen: bool = False
    """Whether only those who see magic, or psychic matrices, can see this projection."""

    def get_range(self, settings: Settings) -> int:
        """Return the metres that the weapon reaches."""
        if self.reach == "thrown":
            return settings.thrown_range
        return (self.owned_weapon and self.owned_weapon.weapon.range) or 1

    def format_hint(self) -> str:
        return "second weapon" if self.is_second_weapon else "draw first" if self.requires_draw else self.damage_type


@lru_cache(RULE_CACHE_SIZE)
def compute_option_flags(stats: CombatStats, option: AttackOption) -> AttackFlags:
    return (
        AttackFlags._make(map(max, stats.attack_flags, option.power.flags, strict=True))
        if option.power
        else stats.attack_flags
    )


@lru_cache(RULE_CACHE_SIZE)
def compute_option_attack(stats: CombatStats, option: AttackOption) -> ModifierTotal:
    power_modifiers = [option.power.attack] if option.power else []
    if option.owned_weapon is None:
        return stats.compute_ability(option.ability).add_modifiers(*power_modifiers)
    total = stats.compute_attack(option.owned_weapon).add_modifiers(
        *power_modifiers, *action_economy.list_attack_penalties(stats, option.owned_weapon, option.is_second_weapon)
    )
    settings, profile = stats.settings, stats.profile
    if not option.power and option.damage_type not in (option.owned_weapon.weapon.type, *option.owned_weapon.art_types):
        total = total.add_modifiers(
            stats.build_setting_modifier(option.damage_type, settings.second_type, "second_type")
        )
    if option.reach == "thrown" and not (profile.is_quick or profile.sheet["ability:Throwing module"]):
        penalty = stats.build_setting_modifier("unlearned throw", settings.unlearned_throw, "unlearned_throw")
        total = total.add_modifiers(penalty)
    return total


@lru_cache(RULE_CACHE_SIZE)
def compute_option_damage(stats: CombatStats, option: AttackOption) -> ModifierTotal:
    modifiers, weapon = [option.power.damage] if option.power else [], option.owned_weapon
    total = stats.compute_damage(weapon).add_modifiers(*modifiers) if weapon else sum_modifiers(*modifiers)
    multiplier = compute_option_flags(stats, option).damage_multiplier
    return total.add_modifiers(Modifier(f"multiplied by {multiplier}", max(0, total.total) * (multiplier - 1)))


@lru_cache(RULE_CACHE_SIZE)
def compute_critical_bonus(stats: CombatStats, option: AttackOption) -> int:
    bonus = stats.get_art_bonus("critical", option.owned_weapon) + (option.power.critical if option.power else 0)
    return bonus + sum([each.amount for each in stats.list_modifiers("critical")])


@lru_cache(RULE_CACHE_SIZE)
def build_weapon_option(
    owned_weapon: OwnedWeapon, is_second_weapon: bool = False, requires_draw: bool = False
) -> AttackOption:
    reach: Reach = "shot" if owned_weapon.weapon.range else "melee"
    return AttackOption(
        owned_weapon.name, owned_weapon, owned_weapon.weapon.type, reach, is_second_weapon, requires_draw
    )


def _iter_weapon_options(
    owned_weapon: OwnedWeapon, is_second_weapon: bool = False, requires_draw: bool = False
) -> Iterator[AttackOption]:
    yield (option := build_weapon_option(owned_weapon, is_second_weapon, requires_draw))
    for damage_type in dict.fromkeys(filter(None, [owned_weapon.weapon.second_type, *owned_weapon.art_types])):
        yield replace(option, name=f"{option.name}, {damage_type}", damage_type=damage_type)
    if owned_weapon.weapon.thrown:
        yield replace(option, name=f"{option.name}, thrown", reach="thrown")


def get_next_weapon_option(combatant: Combatant, prefers_melee: bool = False) -> AttackOption:
    """Return the main weapon while it has attacks remaining, then the second weapon."""
    main_weapon, second_weapon, _ = combatant.held_equipment
    if second_weapon:
        main_count, second_count = action_economy.count_remaining_attacks(combatant)
        if second_count and (not main_count or (prefers_melee and main_weapon.weapon.range)):
            return build_weapon_option(second_weapon, is_second_weapon=True)
    return build_weapon_option(main_weapon)


def iter_attack_options(combatant: Combatant, power_options: Iterable[AttackOption]) -> Iterator[AttackOption]:
    main_weapon, second_weapon, _ = combatant.held_equipment
    yield from _iter_weapon_options(main_weapon)
    if second_weapon:
        yield from _iter_weapon_options(second_weapon, is_second_weapon=True)
    yield from power_options
    for owned_weapon in combatant.profile.owned_weapons.values():
        if owned_weapon not in (main_weapon, second_weapon):
            yield from _iter_weapon_options(owned_weapon, requires_draw=owned_weapon.name != UNARMED)
