"""The numbers on a character's card."""

from collections.abc import Iterator

from tableside.rules.games.anima.casting.zeon import compute_rate
from tableside.rules.games.anima.combatant import CombatStats
from tableside.rules.games.anima.schema import DAMAGE_TYPES, PROJECTION_BY_POWER_KIND, SUMMONING_ABILITIES
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat


def _iter_caster_stats(stats: CombatStats) -> Iterator[DerivedStat]:
    profile = stats.profile
    if profile.spells and profile.can_accumulate_zeon:
        rate = profile.get_final_total("MA").add_modifiers(*compute_rate(stats).parts[1:])
        yield DerivedStat.from_total("MA", rate, "public")
    if profile.spells and profile["Defensive Projection"] != profile["Magic Projection"]:
        yield DerivedStat.from_total("Shield Proj.", profile.get_final_total("Defensive Projection"), "public")
    names = [
        *(["Psychic potential"] if profile.psychic_powers else []),
        *(SUMMONING_ABILITIES if profile.can_summon else ()),
    ]
    for name in names:
        total = profile.get_final_total(name).add_modifiers(*stats.compute_ability(name).parts[1:])
        yield replace(DerivedStat.from_total(name.removeprefix("Psychic ").title(), total, "public"), long_label=name)


def list_card_stats(stats: CombatStats) -> list[DerivedStat]:
    profile, (main_weapon, _, shield) = stats.profile, stats.held_equipment

    def build_stat(label: str, total: ModifierTotal, rating: ModifierTotal | None = None) -> DerivedStat:
        """Replace the first part of `total` with the parts of `rating`, by default the sheet's."""
        rating = rating or profile.get_final_total(total.parts[0].reason)
        return DerivedStat.from_total(label, rating.add_modifiers(*total.parts[1:]), "public")

    damage_total = stats.compute_damage(main_weapon)
    armor_types = {damage_type: stats.compute_armor_type(damage_type).total for damage_type in DAMAGE_TYPES}
    armor_text = ", ".join(f"{damage_type} {total}" for damage_type, total in armor_types.items() if total)
    power_kinds = {power.kind for power in profile.powers}
    return [
        build_stat("Attack", stats.compute_attack(main_weapon)),
        build_stat("Block", stats.compute_defense("Block")),
        *([build_stat("Shield block", stats.compute_defense("Block", uses_shield=True))] if shield else []),
        build_stat("Dodge", stats.compute_defense("Dodge")),
        *(
            replace(build_stat(name.replace("Projection", "Proj."), stats.compute_ability(name)), long_label=name)
            for kind, name in PROJECTION_BY_POWER_KIND.items()
            if kind in power_kinds
        ),
        *_iter_caster_stats(stats),
        DerivedStat("Damage", f"{damage_total.total} {main_weapon.weapon.type}", damage_total, "public"),
        build_stat("Initiative", stats.initiative, stats.compute_base_initiative()),
        DerivedStat("Armor Types", armor_text or "none", is_abbreviation=True),
        *(build_stat(name, stats.compute_resistance(name)) for name in ("PhR", "MR", "PsR")),
        DerivedStat.from_total("Actions", profile.get_final_total("Actions"), "public"),
        DerivedStat.from_total("Movement", profile.movement, "public"),
        DerivedStat("Feet a turn", str(profile.feet_per_turn)),
    ]
