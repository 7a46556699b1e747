"""Choosing the Charms, the Combo or the Willpower of one attack."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.games.exalted import action_economy
from tableside.rules.games.exalted.attack.declaration import (
    CLINCH,
    AttackDeclaration,
    AttackOption,
    adapt_to_charms,
    build_attack_purpose,
    build_clinch_purpose,
    build_reach,
    list_default_situations,
)
from tableside.rules.games.exalted.charms import ATTACK_EFFECTS, ONCE_PER_TURN_TYPES, ROLL_EFFECTS, KnownCharm
from tableside.rules.games.exalted.combatant import Combatant, CombatStats, GameState, get_combatant
from tableside.rules.games.exalted.profile import FIST, Profile
from tableside.rules.games.exalted.roll_enhancements import RollPurpose, list_compulsory_charms
from tableside.rules.games.exalted.tactics import charm_budget
from tableside.rules.games.exalted.tactics.charm_budget import CharmUses
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.movement import measure_approach
lazy from tableside.rules.games.exalted.tactics import estimates

type _CharmGroup = tuple[KnownCharm, ...]

_EFFECT_PRIORITY = ("actions", "dice", "successes", "damage")
_USEFUL_EFFECTS = ATTACK_EFFECTS | ROLL_EFFECTS | {"actions"}
_KNOCKBACK_VALUE = 1.1
"""On a map, the worth of an attack with a longer knockback, relative to its damage alone."""


@lru_cache(RULE_CACHE_SIZE)
def get_attack_purpose(stats: CombatStats) -> RollPurpose:
    return build_attack_purpose(stats, stats.weapon)


@lru_cache(RULE_CACHE_SIZE)
def _declare_attack(
    stats: CombatStats,
    attacker: Character,
    target: Character,
    action_count: int,
    situation: tuple[str, ...],
    uses: CharmUses,
    willpower_use: str = "no",
) -> AttackDeclaration:
    option, purpose = adapt_to_charms(stats, AttackOption(stats.weapon), get_attack_purpose(stats), uses)
    enhancement = charm_budget.build_enhancement(stats, purpose, uses, willpower_use)
    if any("actions" in use.amounts or use.charm.type in ONCE_PER_TURN_TYPES for use in uses):
        action_count = 1
    arrow = stats.find_default_arrow(option.weapon)
    return AttackDeclaration(
        attacker, (target,), option, purpose, enhancement, action_count, arrow, situation=situation
    )


@lru_cache(RULE_CACHE_SIZE)
def _list_charm_groups(stats: CombatStats, is_first_action: bool) -> Sequence[_CharmGroup]:
    """Return the Charms that an attack can have, by priority. Each follows the Combos that it leads."""
    profile, purpose = stats.profile, get_attack_purpose(stats)

    def is_usable(charm: KnownCharm) -> bool:
        if "actions" in charm.effects:  # only an attack that a Charm grants may exceed the Rate
            return is_first_action and (not stats.weapon.range or "attacks" in charm.effects)
        return is_first_action or charm.type not in ONCE_PER_TURN_TYPES

    offered = [charm for charm in charm_budget.list_offered_charms(profile, purpose) if is_usable(charm)]
    prioritized = charm_budget.list_charms_by_priority(profile, purpose, _EFFECT_PRIORITY)
    useful = [
        *[each for each in prioritized if each in offered],
        *[each for each in offered if each.effects & _USEFUL_EFFECTS],
    ]
    combos = [
        tuple([charm for charm in offered if charm.name in names and (charm in useful or charm.type != "reflexive")])
        for names in profile.combos.values()
    ]
    groups = [group for charm in useful for group in (*combos, (charm,)) if charm in group]
    return list(dict.fromkeys(groups))


def _plan_group(combatant: Combatant, group: _CharmGroup, purpose: RollPurpose) -> CharmUses:
    """Return the uses of `group` and of the Charms that its Combo makes compulsory, or () if over the budget."""
    if combatant.turn.charms and combatant.profile.combos:
        offered = charm_budget.list_offered_charms(combatant.profile, purpose)
        compulsory = list_compulsory_charms(combatant, purpose, [charm.name for charm in group], offered)
        group = tuple(dict.fromkeys([*group, *compulsory]))
    return charm_budget.plan_uses(combatant, group, purpose)


@lru_cache(RULE_CACHE_SIZE)
def _plan_candidates(combatant: Combatant) -> Sequence[CharmUses]:
    """Return the affordable groups by priority. Without a written Charm, only the first can be chosen."""
    is_first_action = not (combatant.turn.declared_actions or action_economy.needs_ride_roll(combatant))
    purpose, candidates = get_attack_purpose(combatant.stats), []
    for group in _list_charm_groups(combatant.stats, is_first_action):
        if uses := _plan_group(combatant, group, purpose):
            candidates.append(uses)
            if not charm_budget.list_written_charms(combatant.profile):
                break
    return candidates


def _choose_by_estimate(
    campaign: GameState, attacks: Sequence[AttackDeclaration], stats: CombatStats, target_stats: CombatStats
) -> AttackDeclaration:
    """Return the attack with the most estimated damage. A Charm whose later steps the estimate omits comes first."""
    yards, free_yards = measure_approach(campaign, attacks[0].attacker, attacks[0].targets[0])

    def rank_attack(attack: AttackDeclaration) -> tuple[bool, float]:
        weapon, uses = attack.option.weapon, attack.enhancement.charm_uses
        if yards and build_reach(weapon, attack.enhancement).distance + free_yards < yards:
            return False, 0
        if 0 < weapon.range < yards:
            attack = replace(attack, yards=ceil(yards))
        levels = estimates.estimate_turn_damage(stats, attack, target_stats)
        if yards and not target_stats.weapon.range and any("knockback" in use.amounts for use in uses):
            levels *= _KNOCKBACK_VALUE
        return any(use.charm.shared_steps and not use.charm.row.page for use in uses), levels

    return max(attacks, key=rank_attack)


def choose_attack(
    campaign: GameState, attacker: Character, combatant: Combatant, target: Character, action_count: int
) -> AttackDeclaration | None:
    """Return None if the open Combo makes Charms compulsory that cannot be paid for. Nothing is spent on an extra."""
    stats, opponent = combatant.stats, get_combatant(campaign, target)
    inputs = stats, attacker, target, action_count, list_default_situations(combatant, [opponent])
    if len(combatant.turn.charms) > 1:
        purpose = get_attack_purpose(stats)
        offered = charm_budget.list_offered_charms(stats.profile, purpose)
        if compulsory := list_compulsory_charms(combatant, purpose, (), offered):
            uses = charm_budget.plan_uses(combatant, compulsory, purpose)
            return _declare_attack(*inputs, uses) if uses else None
    if opponent.profile.is_extra:
        return _declare_attack(*inputs, ())
    if stats.profile.charms:
        candidates = _plan_candidates(combatant)
        if candidates and not charm_budget.list_written_charms(stats.profile):
            return _declare_attack(*inputs, candidates[0])
        if candidates:
            attacks = [_declare_attack(*inputs, uses) for uses in ((), *candidates)]
            if (attack := _choose_by_estimate(campaign, attacks, stats, opponent.stats)) is not attacks[0]:
                return attack
    buys_success = not stats.profile.is_extra and charm_budget.has_spare_willpower(combatant)
    return _declare_attack(*inputs, (), "success" if buys_success else "no")


@lru_cache(RULE_CACHE_SIZE)
def list_clinch_charms(profile: Profile) -> Sequence[KnownCharm]:
    return [charm for charm in charm_budget.list_written_charms(profile) if "while clinched" in charm.conditions]


def plan_clinch_charm(combatant: Combatant) -> CharmUses:
    purpose = build_clinch_purpose(combatant.stats)
    charms = list_clinch_charms(combatant.profile)
    charms = [each for each in charms if purpose.can_offer_charm(each) and each.name not in combatant.effect_labels]
    return charm_budget.plan_first_use(combatant, charms, purpose)


def choose_opening_clinch(attacker: Character, combatant: Combatant, target: Character) -> AttackDeclaration | None:
    """Return a clinch if `attacker` is unarmed, and has a Charm for one that is in force or affordable."""
    stats, uses = combatant.stats, plan_clinch_charm(combatant)
    is_in_force = any(charm.name in stats.effect_labels for charm in list_clinch_charms(stats.profile))
    if not (stats.weapon.natural and (uses or is_in_force)):
        return None
    option, purpose = AttackOption(stats.weapons[FIST.name]), build_clinch_purpose(stats)
    option, purpose = adapt_to_charms(stats, option, purpose, uses)
    enhancement = charm_budget.build_enhancement(stats, purpose, uses)
    return AttackDeclaration(attacker, (target,), option, purpose, enhancement, 1, None, CLINCH)
