"""The totals shown on a character's sheet and combat card."""

from tableside.rules.engine.entities import Character
from tableside.rules.games.randomanime.attack.declaration import AttackOption, AttackSpec
from tableside.rules.games.randomanime.attack.defense import list_defense_options
from tableside.rules.games.randomanime.attack.resolution import compute_attack_total, compute_damage
from tableside.rules.games.randomanime.combatant import UNAWARE, CombatStats, GameState, get_combatant
from tableside.rules.games.randomanime.instants import list_primed_instants
from tableside.rules.games.randomanime.profile import UNARMED
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.sheet.model import DerivedStat


def compute_sheet_totals(stats: CombatStats) -> dict[str, ModifierTotal]:
    weapon = stats.weapon or UNARMED
    return {
        f"{weapon.name} AT": compute_attack_total(stats, AttackSpec(AttackOption(weapon.name, weapon))),
        "Damage": stats.compute_weapon_damage(weapon),
        "Dodge DT": stats.compute_defense_total("Dodge"),
        **({"Melee DT": stats.compute_defense_total("Melee")} if stats.can_parry else {}),
        "RF": stats.compute_resistance(),
        "Armor": stats.compute_armor_grade(),
        "Move": stats.compute_movement(),
    }


def list_card_stats(campaign: GameState, character: Character) -> list[DerivedStat]:
    """Return the sheet's totals as the next attack and the next defence would use them."""
    combatant = get_combatant(campaign, character)
    stats, state = combatant.stats, combatant.state
    weapon, totals = stats.weapon or UNARMED, compute_sheet_totals(stats)
    action_count = state.declared_actions if state.remaining_actions else 0
    instants = (each for each in list_primed_instants(combatant) if stats.meets_weapon_requirement(each, weapon))
    penalty = stats.compute_multiple_action_penalty(action_count or 1)
    spec = AttackSpec(AttackOption(weapon.name, weapon), attack_modifiers=(penalty,), instants=tuple(instants))
    totals[f"{weapon.name} AT"] = compute_attack_total(stats, spec)
    totals["Damage"] = compute_damage(stats, spec, is_exposed=False) or totals["Damage"]
    if UNAWARE in stats.effect_labels or combatant.status != "up":
        (flat_defense,) = list_defense_options(stats, is_melee=True, is_flat=True)
        totals |= {label: flat_defense.total for label in totals if label.endswith(" DT")}
    return [DerivedStat.from_total(label, total) for label, total in totals.items()]
