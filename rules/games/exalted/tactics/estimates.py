"""Estimates of damage and distance, by which the tactics compare attacks."""

from functools import lru_cache

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.games.exalted.action_economy import NO_SPLIT_PENALTY
from tableside.rules.games.exalted.attack.declaration import AttackDeclaration
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration
from tableside.rules.games.exalted.attack.parameters import build_attack_parameters, build_attack_roll, is_intangible
from tableside.rules.games.exalted.attack.resolution import AttackParameters
from tableside.rules.games.exalted.charms import ONCE_PER_TURN_TYPES
from tableside.rules.games.exalted.combatant import CombatStats
from tableside.rules.games.exalted.dice_terms import DicePool

DAMAGE_DIE_MEAN, POOL_DIE_MEAN = 0.4, 0.5

_NET_SPREAD = (-2, 0, 2)
_DEFENSE_CHANCE = 0.5
"""The assumed chance that a target still has a defence to roll."""
_SPLIT_ACTION_VALUE = 0.5
"""The worth of each further action of a split, as a fraction of an attack at the full pool."""
_DICE_PENALTY_VALUE = 1.2
"""The worth of an attack with steps that follow a hit, relative to its damage alone."""


def _interpolate_dice(parameters: AttackParameters, net_successes: float) -> float:
    whole, fraction = divmod(max(1, net_successes), 1)
    lower, upper = parameters.count_damage_dice(int(whole)), parameters.count_damage_dice(int(whole) + 1)
    return lower + fraction * (upper - lower)


@lru_cache(RULE_CACHE_SIZE)
def estimate_turn_damage(stats: CombatStats, attack: AttackDeclaration, target_stats: CombatStats) -> float:
    """Return roughly the levels that a turn of `attack` deals, from the mean of each roll."""
    parameters = build_attack_parameters(stats, attack, target_stats, DefenseDeclaration(), NO_SPLIT_PENALTY, 0)
    charms, uses = parameters.charms, attack.enhancement.charm_uses
    pool = build_attack_roll(stats, attack.add_conditions(stats, target_stats), 1).term
    situation_penalty = parameters.difficulty.total - 1 if parameters.difficulty else 0
    if is_intangible(stats, target_stats, charms) or not isinstance(pool, DicePool):
        return 0
    incoming = attack.build_incoming(stats, target_stats)
    denied_types = ("mundane",) if incoming.is_unseen else incoming.denied_types
    defenses = [
        target_stats.compute_defense_pool(kind, target_stats.weapon)
        for kind in ("dodge", "parry")
        if kind not in denied_types
    ]
    defense_dice = 0 if "mundane" in denied_types else max([0, *[each.total for each in defenses]])
    net = pool.automatic_successes + POOL_DIE_MEAN * (pool.count_dice() - _DEFENSE_CHANCE * defense_dice)
    net -= situation_penalty
    hit_chance = 1 if "never miss" in charms else min(1, max(0.1, 0.4 + net / 5))
    # Soak makes damage convex in the net successes, so the mean alone would undervalue a Charm.
    dice = sum(
        [_interpolate_dice(parameters, net + ("never miss" in charms) + spread) for spread in _NET_SPREAD]
    ) / len(_NET_SPREAD)
    levels = hit_chance * DAMAGE_DIE_MEAN * dice * parameters.damage_multiplier * parameters.hit_count
    levels *= _DICE_PENALTY_VALUE if any(use.charm.shared_steps for use in uses) else 1
    if "until a miss" in charms:
        return levels * (1 + hit_chance)
    if "actions" in charms:
        return levels * (1 + charms.compute_sum("actions") + POOL_DIE_MEAN * charms.compute_sum("roll"))
    is_unsplit = any(use.charm.type in ONCE_PER_TURN_TYPES for use in uses)
    return levels * (1 if is_unsplit else 1 + _SPLIT_ACTION_VALUE * (attack.action_count - 1))


def estimate_weapon_damage(stats: CombatStats, target_stats: CombatStats) -> float:
    """Return the mean levels of an unopposed attack with no Charm."""
    weapon = stats.weapon
    arrow = stats.find_default_arrow(weapon)
    raw_damage = stats.compute_damage(weapon, arrow).total + POOL_DIE_MEAN * stats.compute_attack_pool(weapon).total
    return DAMAGE_DIE_MEAN * max(1, raw_damage - target_stats.compute_soak((arrow or weapon).harm, arrow).total)
