"""Choosing a Charm that is activated with `use`, before any attack."""

from collections.abc import Sequence
from functools import partial

from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.games.exalted import essence
from tableside.rules.games.exalted.charms import (
    ATTACK_EFFECTS,
    DEFENSE_EFFECTS,
    PROTECTIVE_EFFECTS,
    ROLL_EFFECTS,
    CharmUse,
    KnownCharm,
)
from tableside.rules.games.exalted.combatant import CombatStats, GameContext, GameState, get_combatant
from tableside.rules.games.exalted.map_rules import get_weapon_range
from tableside.rules.games.exalted.operations import ActFirst
from tableside.rules.games.exalted.powers import resolve_charm
from tableside.rules.games.exalted.profile import Profile
from tableside.rules.games.exalted.tactics import charm_budget, estimates
from tableside.rules.games.exalted.tactics.attack_choice import get_attack_purpose
from tableside.rules.games.exalted.tactics.charm_budget import Action
from tableside.rules.powers.tactics import choose_power
lazy from tableside.rules.combat.movement import measure_approach

_MAX_PREPARATION_ROUND = 2
"""The last round in which a core Simple Charm with no immediate effect is worth the turn."""
_STANDING_EFFECTS = (DEFENSE_EFFECTS | PROTECTIVE_EFFECTS | {"initiative", "actions", "armor lethal"}) - {
    "ignore ambush"
}


def _improves_best_defense(stats: CombatStats, mobility_relief: int) -> bool:
    """Return whether the dodge is the better defence once `mobility_relief` dice of armour penalty are ignored."""
    gain = min(mobility_relief, -stats.armor.mobility) - stats.charms.compute_maximum("ignore mobility")
    parry_dice = (
        0 if stats.weapon.range or stats.weapon.natural else stats.compute_defense_pool("parry", stats.weapon).total
    )
    return gain > 0 and stats.compute_defense_pool("dodge", stats.weapon).total + gain > parry_dice


def _helps_in_fight(stats: CombatStats, use: CharmUse, enemy_stats: CombatStats) -> bool:
    """Return whether the lasting Charm of `use` improves the defence, or the attacks with the weapon in hand."""
    charm, purpose = use.charm, get_attack_purpose(stats)
    amounts = use.apply_conditions(stats.list_conditions(enemy_stats)).amounts
    is_armored = stats.armor.lethal or stats.armor.bashing
    if ("no armor" in amounts and is_armored) or (
        "armor lethal" in amounts and stats.armor.lethal >= amounts["armor lethal"]
    ):
        return False
    if charm.row.form and any(other.charm.row.form for other in stats.active_uses):
        return False
    if (charm.row.form or "no weapons" in amounts) and not (
        stats.weapon.natural or charm.is_style_weapon(stats.weapon.name)
    ):
        return False
    if "conjure weapon" in amounts:
        return stats.weapon.natural and stats[charm.ability] >= stats[purpose.ability]
    if "parry" in amounts and "parry" in stats.charms:
        return False
    if "parry" in amounts or "reaction" in amounts:
        return stats.find_charm_weapon(charm) is not None
    is_offensive = not (ATTACK_EFFECTS | ROLL_EFFECTS).isdisjoint(amounts) and purpose.accepts_charm(charm)
    useless_soak = "lethal soak" if enemy_stats.weapon.harm == "bashing" else "bashing soak"
    return (
        is_offensive
        or not (_STANDING_EFFECTS - {useless_soak}).isdisjoint(amounts)
        or charm.is_for_defense
        or ("ignore mobility" in amounts and _improves_best_defense(stats, amounts["ignore mobility"]))
    )


def _is_worth_turn(tactics: AnyTactics, campaign: GameState, character: Character, charm: KnownCharm) -> bool:
    if charm.type != "simple":
        return True
    if charm.duration in ("turn", "next action"):  # it replaces every attack, so only allies can win the fight
        is_defense = bool(charm.effects & DEFENSE_EFFECTS)
        return is_defense and tactics.is_hurt(campaign, character) and tactics.has_allies(campaign, character)
    return not charm.row.page or campaign.fight.round <= _MAX_PREPARATION_ROUND


def _rank_lasting_charm(charm: KnownCharm) -> tuple[bool, bool, int]:
    """A defence comes first, since it leaves the Charm of each later turn free. Of mobility Charms, the largest."""
    relief = charm.get_use().amounts.get("ignore mobility", 0)
    return not charm.effects & DEFENSE_EFFECTS, relief > 0, -relief


def choose_standalone_charm(
    tactics: AnyTactics, campaign: GameState, character: Character, enemy: Character
) -> Action | None:
    combatant, enemy_stats = get_combatant(campaign, character), get_combatant(campaign, enemy).stats
    charms = {
        charm.name: charm
        for charm in charm_budget.list_written_charms(combatant.profile)
        if charm.is_standalone
        and (charm.duration == "instant" or charm.name not in combatant.effect_labels)
        and essence.can_afford(combatant, charm.get_use())
    }
    stats = combatant.stats
    lasting = [
        each for each in charms.values() if each.duration != "instant" and each.effects and not each.shared_steps
    ]
    for charm in sorted(lasting, key=_rank_lasting_charm):
        if not _is_worth_turn(tactics, campaign, character, charm):
            continue
        for use in charm_budget.plan_uses(combatant, (charm,), get_attack_purpose(stats)):
            if _helps_in_fight(stats, use, enemy_stats) or (
                "multiply run" in use.amounts and _is_out_of_reach(campaign, character, enemy)
            ):
                return partial(resolve_charm, character=character, use=use, targets=[character])
    definitions = [
        charm.definition for charm in charms.values() if charm.shared_steps and not _changes_turn_order(charm)
    ]
    weapon_damage = estimates.estimate_weapon_damage(stats, enemy_stats) if definitions else 0
    if choice := choose_power(campaign, tactics, character, definitions, weapon_damage):
        use = charms[choice.definition.name].get_use(choice.units)
        return partial(resolve_charm, character=character, use=use, targets=choice.targets)
    return None


def _is_out_of_reach(campaign: GameState, character: Character, enemy: Character) -> bool:
    yards, free_yards = measure_approach(campaign, character, enemy)
    return yards > free_yards + get_weapon_range(get_combatant(campaign, character).stats.weapon)


def _changes_turn_order(charm: KnownCharm) -> bool:
    is_instant = charm.type == "reflexive" and charm.duration == "instant" and charm.is_standalone
    return is_instant and bool("initiative" in charm.effects or charm.definition.find_operation(ActFirst))


def list_initiative_charms(profile: Profile) -> Sequence[KnownCharm]:
    return list(filter(_changes_turn_order, charm_budget.list_written_charms(profile)))


def choose_interruption(
    tactics: AnyTactics, campaign: GameState, character: Character, charms: Sequence[KnownCharm], active: Character
) -> Action | None:
    """Return a use of one of `charms` by which `character` acts before `active`, if one more hit may fell either."""
    combatant, slot, active_slot = get_combatant(campaign, character), *map(campaign.get_slot, (character, active))
    if (
        not (slot and active_slot and slot.initiative is not None and active_slot.initiative is not None)
        or character.id in (*campaign.fight.started_ids, *campaign.fight.finished_ids)
        or combatant.turn.declared_actions
        or combatant.turn.charms
        or not (tactics.is_hurt(campaign, character) or tactics.is_hurt(campaign, active))
    ):
        return None
    lead = active_slot.initiative - slot.initiative
    charms = [each for each in charms if each.shared_steps or each.get_use().amounts["initiative"] > lead]
    for use in charm_budget.plan_first_use(combatant, charms, get_attack_purpose(combatant.stats)):
        return partial(_interrupt_turn, character=character, use=use, active=active)
    return None


def _interrupt_turn(context: GameContext, character: Character, use: CharmUse, active: Character) -> None:
    if context.prompter.get_tactics(character):  # `auto` never spends the motes of a player's character
        resolve_charm(context, character, use, [active if use.charm.shared_steps else character])
