"""The odds of a flurry: several attacks on one target, each affected by the earlier ones."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import msgspec

from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation
from tableside.rules.games.exalted import essence, roll_enhancements
from tableside.rules.games.exalted.attack.declaration import CHARGE, PLAIN, SWEEP, AttackDeclaration, build_reach
from tableside.rules.games.exalted.attack.defense import (
    NO_DEFENSE,
    DefenseDeclaration,
    get_default_option,
    list_defense_options,
)
from tableside.rules.games.exalted.attack.flurry import share_roll
from tableside.rules.games.exalted.attack.parameters import build_attack_parameters, build_attack_roll
from tableside.rules.games.exalted.attack.resolution import (
    AttackParameters,
    AttackProgress,
    AttackStep,
    list_side_effects,
)
from tableside.rules.games.exalted.combatant import Combatant, GameContext
from tableside.rules.games.exalted.dice_terms import DicePool
from tableside.rules.games.exalted.roll_enhancements import RollEnhancement
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.forced_movement import measure_push
lazy from tableside.rules.combat.movement import measure_approach

MAX_ODDS_COMPLEXITY = 200
"""The limit on the first attack's dice × the attack count². Above it, the odds cover only the first attack.

A Charm's attacks have twice the limit, since they are its whole point and all have the same pool.
"""

_STEPS_BEFORE_DAMAGE = ("attack", "defense 0", "defense 1", "footing", "knockdown")


class FlurryProgress(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """The combined result of the completed attacks."""

    defender_index: int = 0
    """The index of the target's state after paying for its defences, in `defenders`."""
    levels: int = 0
    conditions: frozenset[str] = frozenset()
    has_hit: bool = False
    shared_successes: int | None = None
    knockback_yards: int = 0
    """The sum so far, counted only if it can take the target out of reach."""
    is_out_of_reach: bool = False


type FlurryNode = tuple[FlurryProgress, int, AttackProgress]
"""The completed attacks, the number of defences used against the current attack, and its progress."""


def _attach_progress(
    flurry: FlurryProgress, defense_count: int, node: AttackProgress | Continuation[AttackProgress]
) -> FlurryNode | Continuation[FlurryNode]:
    if isinstance(node, Continuation):
        resume = node.resume
        return Continuation(node.request, lambda answer: _attach_progress(flurry, defense_count, resume(answer)))
    if node.shared_successes is not None:
        flurry = replace(flurry, shared_successes=node.shared_successes)
    return flurry, defense_count, node


def _count_affordable_repeats(combatant: Combatant, enhancement: RollEnhancement) -> int:
    uses = enhancement.charm_uses
    budgets = [
        (combatant.remaining_motes, sum([use.motes for use in uses])),
        (combatant.remaining_willpower, sum([use.willpower for use in uses])),
    ]
    return min([available // cost for available, cost in budgets if cost], default=combatant.turn.remaining_actions)


def _find_knockback_limit(context: GameContext, declaration: AttackDeclaration) -> int | None:
    """Return the yards of knockback that the attacker can follow for free; None if obstacles allow no more."""
    attacker, (target,), campaign = declaration.attacker, declaration.targets, context.campaign
    if campaign.battle_map is None or declaration.option.weapon.range:
        return None
    yards, free_yards = measure_approach(campaign, attacker, target)
    scale, reach = campaign.battle_map.scale, build_reach(declaration.option.weapon, declaration.enhancement).distance
    limit = max(0, int(max(scale, reach) + free_yards - yards))
    return limit if measure_push(context, attacker, target, limit + scale) > limit else None


def build_sequence_resolution(
    context: GameContext,
    declaration: AttackDeclaration,
    combatant: Combatant,
    opponent: Combatant,
    parameters: AttackParameters,
    split_penalty: Modifier,
) -> AttackResolution[Any]:
    """Return the attack of `parameters`, followed by the attacks that the remaining actions allow."""
    weapon, turn = declaration.option.weapon, combatant.turn
    follow_up_count = turn.remaining_actions - declaration.reserved_actions
    charm, has_rate = combatant.flurry_charm, weapon.range and not turn.flurry
    attack_count = 1 + (min(follow_up_count, weapon.rate - turn.shot_count) if has_rate else follow_up_count)
    if (charm and "different targets" in charm.effects) or not parameters.wounds:
        return parameters.resolution
    if attack_count < 2 or declaration.maneuver not in (PLAIN, SWEEP, CHARGE):
        return parameters.resolution
    max_complexity = MAX_ODDS_COMPLEXITY * (2 if charm else 1)
    pool = build_attack_roll(combatant.stats, declaration, 1, split_penalty).term
    if (
        not isinstance(pool, DicePool)
        or (attack_count * parameters.hit_count) ** 2 * pool.count_dice() > max_complexity
    ):
        return replace(parameters.resolution, omitted_attack_count=attack_count - 1)
    enhancement = RollEnhancement(specialties=declaration.enhancement.specialties)
    if essence.is_combo_open(combatant) and combatant.settings.combo_uses_all:
        uses = roll_enhancements.list_repeated_uses(combatant, declaration.enhancement.charm_uses)
        enhancement = replace(enhancement, charm_uses=tuple([use for use in uses if use.charm.type != "reflexive"]))
        attack_count = min(attack_count, 1 + _count_affordable_repeats(combatant, enhancement))
        if any(use.charm.shared_steps for use in uses):
            return replace(parameters.resolution, omitted_attack_count=attack_count - 1)
    plain_follow_up = replace(declaration, enhancement=enhancement, shared_roll="")

    lasting_effects = [
        each
        for each in combatant.effects
        if each.expiration.moment not in ("attack", "used") or (each.stack_count or 0) > 1
    ]
    stats = combatant.with_state(combatant.state, lasting_effects).stats

    def build_follow_up(
        attack_index: int, defender: Combatant, temporary_health: int, shared: int | None
    ) -> AttackParameters:
        """A follow-up attack has no stunt, and only a Combo's Charms. It meets the default defence."""
        follow_up = share_roll(plain_follow_up, charm, shared) if charm and shared is not None else plain_follow_up
        incoming = follow_up.build_incoming(stats, defender.stats)
        option = get_default_option(list_defense_options(defender, incoming), defender.stats)
        defense = DefenseDeclaration(() if option is NO_DEFENSE else (option,))
        penalty = replace(turn, used_actions=turn.used_actions + attack_index - 1).compute_split_penalty()
        return build_attack_parameters(stats, follow_up, defender.stats, defense, penalty, temporary_health)

    knockback_limit = _find_knockback_limit(context, declaration)
    return _build_flurry_resolution(parameters, opponent, build_follow_up, attack_count, knockback_limit)


def _build_flurry_resolution(
    first_attack: AttackParameters,
    opponent: Combatant,
    build_follow_up: Callable[[int, Combatant, int, int | None], AttackParameters],
    attack_count: int,
    knockback_limit: int | None,
) -> AttackResolution[Any]:
    defenders, temporary_health = [opponent], opponent.temporary_health
    remaining_levels = opponent.health.remaining_levels and opponent.health.remaining_levels + temporary_health

    @cache
    def get_attack(attack_index: int, flurry: FlurryProgress) -> tuple[AttackParameters, dict[str, AttackStep]]:
        if not attack_index:
            return first_attack, first_attack.steps
        parameters = build_follow_up(
            attack_index,
            defenders[flurry.defender_index].with_injuries(
                max(0, flurry.levels - temporary_health), first_attack.damage_type, flurry.conditions
            ),
            max(0, temporary_health - flurry.levels),
            flurry.shared_successes,
        )
        is_over = flurry.is_out_of_reach or (flurry.has_hit and flurry.levels >= remaining_levels)
        return parameters, {} if is_over else parameters.steps

    @cache
    def pay_defense(attack_index: int, flurry: FlurryProgress, defense_count: int) -> int:
        defender = get_attack(attack_index, flurry)[0].defense.simulate_payment(
            defenders[flurry.defender_index], defense_count
        )
        states = [candidate.state for candidate in defenders]
        if defender.state in states:
            return states.index(defender.state)
        defenders.append(defender)
        return len(states)

    def run_step(attack_index: int, name: str, node: FlurryNode) -> FlurryNode | Continuation[FlurryNode]:
        flurry, defense_count, progress = node
        step = get_attack(attack_index, flurry)[1].get(name)
        if step is None:
            return node
        return _attach_progress(
            flurry, defense_count + (name.startswith("defense") and progress.net_successes > 0), step(progress)
        )

    def add_knockback(attack_index: int, limit: int, node: FlurryNode) -> FlurryNode:
        flurry, defense_count, progress = node
        if not progress.net_successes:
            return node
        yards = flurry.knockback_yards + get_attack(attack_index, flurry)[0].compute_knockback(progress.net_successes)
        return replace(flurry, knockback_yards=min(yards, limit + 1)), defense_count, progress

    def finish_attack(attack_index: int, node: FlurryNode) -> FlurryNode:
        flurry, defense_count, progress = node
        # After the last attack, the defence cost affects no roll.
        defender_index = (
            0
            if attack_index == attack_count - 1
            else pay_defense(attack_index, flurry, defense_count)
            if defense_count
            else flurry.defender_index
        )
        levels, has_hit = (flurry.levels + progress.levels, flurry.has_hit or progress.net_successes > 0)
        conditions = flurry.conditions | progress.conditions
        is_out_of_reach = knockback_limit is not None and flurry.knockback_yards > knockback_limit
        flurry = FlurryProgress(
            defender_index,
            levels,
            conditions,
            has_hit,
            flurry.shared_successes,
            flurry.knockback_yards,
            is_out_of_reach,
        )
        return flurry, 0, AttackProgress()

    def build_outcome(node: FlurryNode) -> AttackOutcome:
        flurry = node[0]
        return AttackOutcome(
            flurry.has_hit, flurry.levels, 0 < remaining_levels <= flurry.levels, list_side_effects(flurry.conditions)
        )

    steps: list[Callable[[FlurryNode], FlurryNode | Continuation[FlurryNode]]] = []
    hit_names = [name for name in first_attack.steps if name.startswith("hit")]
    for attack_index in range(attack_count):
        steps += [partial(run_step, attack_index, name) for name in _STEPS_BEFORE_DAMAGE]
        if knockback_limit is not None and attack_index < attack_count - 1:
            steps.append(partial(add_knockback, attack_index, knockback_limit))
        steps += [partial(run_step, attack_index, name) for name in (*hit_names, "damage", "harden", "stun")]
        steps.append(partial(finish_attack, attack_index))
    return AttackResolution(
        first_attack.target,
        (FlurryProgress(), 0, AttackProgress()),
        steps,
        build_outcome,
        "levels",
        attack_count=attack_count,
    )
