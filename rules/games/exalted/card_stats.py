"""The numbers on a character's card, with the Charms in force."""

from tableside.rules.games.exalted.attack.declaration import AttackOption, adapt_to_charms, build_attack_purpose
from tableside.rules.games.exalted.attack.defense import DefenseOption
from tableside.rules.games.exalted.attack.parameters import apply_damage_charms
from tableside.rules.games.exalted.combatant import CombatStats
from tableside.rules.games.exalted.roll_enhancements import (
    NO_ENHANCEMENT,
    RollPurpose,
    build_enhanced_pool,
    collect_charms,
)
from tableside.rules.games.exalted.state import DefenseType
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat


def _add_charm_dice(stats: CombatStats, total: ModifierTotal, purpose: RollPurpose) -> ModifierTotal:
    return build_enhanced_pool(stats, total, purpose, NO_ENHANCEMENT)[1] if stats.active_uses else total


def _compute_defense_pool(stats: CombatStats, defense_type: DefenseType) -> ModifierTotal:
    option = DefenseOption(defense_type, defense_type, weapon=stats.weapon)
    return _add_charm_dice(stats, option.compute_pool(stats), option.build_roll_purpose(stats))


def list_card_stats(stats: CombatStats) -> list[DerivedStat]:
    weapon = stats.weapon
    arrow = stats.find_default_arrow(weapon)
    _, purpose = adapt_to_charms(stats, AttackOption(weapon), build_attack_purpose(stats, weapon), ())
    attack_total = _add_charm_dice(stats, stats.compute_attack_pool(weapon, ability=purpose.ability), purpose)
    damage_total, damage_type = apply_damage_charms(
        stats, collect_charms(stats, purpose, ()), stats.compute_damage(weapon, arrow), (arrow or weapon).harm
    )
    soak = stats.compute_soak("lethal")
    return [
        DerivedStat.from_total("Initiative", stats.initiative),
        replace(DerivedStat.from_total(weapon.name, attack_total), long_label=f"{weapon.name} attack"),
        DerivedStat("Damage", f"{damage_total.total}{damage_type[0].upper()}", damage_total),
        DerivedStat.from_total("Dodge", _compute_defense_pool(stats, "dodge")),
        *([] if weapon.range else [DerivedStat.from_total("Parry", _compute_defense_pool(stats, "parry"))]),
        DerivedStat("Soak", f"{stats.compute_soak('bashing').total}B/{soak.total}L", soak),
        DerivedStat("Move", f"{stats.run_distance // 2}/{stats.run_distance} yd", origin="public"),
    ]
