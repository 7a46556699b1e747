"""Choosing among powers, for the forecast and `auto`, from their steps alone."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tableside.rules.dice.term import Term
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.powers import operations, usage
from tableside.rules.powers.amounts import UNITS
from tableside.rules.powers.model import PowerDefinition, Step
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.usage import PowerDeclaration
lazy from tableside.rules.combat.reach import select_reachable

MAX_TARGETS_IN_AREA = 3
"""Without positions, the number of enemies that an area is assumed to catch."""
_MAX_PLANNED_UNITS = 10
_SAVE_CHANCE = 0.5


@lru_cache(1024)
def _compute_mean(term: Term[int]) -> float:
    return sum(value * chance for value, chance in term.compute_chances().items())


def _estimate_damage(
    campaign: AnyCampaignState, declaration: PowerDeclaration, step: Step, weapon_damage: float
) -> float:
    operation, rules = step.operation, get_power_rules(campaign.game)
    if isinstance(operation, operations.GrantActions):
        # The minimum makes a power that takes no action, for which `weapon_damage` is 0, worth using.
        count = int(operation.amount.template) if operation.amount.template.isdecimal() else 1
        return count * max(1, weapon_damage)
    if step.recipient == "self" or not isinstance(operation, operations.DealDamage):
        return weapon_damage * len(declaration.targets) if isinstance(operation, operations.WeaponAttack) else 0
    expression = operation.amount.build_expression(
        lambda name: declaration.units if name == UNITS else rules.get_trait(campaign, declaration.user, name)
    )
    kind = operation.kind or campaign.game.damage_kinds[0].id
    armors = [rules.get_armor(campaign, target, kind) if operation.meets_armor else 0 for target in declaration.targets]
    factor = 1 if step.save is None else 1 - _SAVE_CHANCE / 2 if step.save.halves else 1 - _SAVE_CHANCE
    return factor * sum(max(0, _compute_mean(expression) - armor) for armor in armors)


def _is_active_on(campaign: AnyCampaignState, definition: PowerDefinition, character: Character) -> bool:
    conditions = [
        step.operation.label for step in definition.steps if isinstance(step.operation, operations.ApplyCondition)
    ]
    return any(
        definition.name in effect.label or effect.label in conditions for effect in campaign.list_effects(character)
    )


def _list_candidates(
    campaign: AnyCampaignState, tactics: AnyTactics, user: Character, definition: PowerDefinition
) -> Sequence[Character]:
    """Return the targets for which the power would do something, the best first."""
    side, kinds = definition.effective_targeting.side, {type(step.operation) for step in definition.steps}
    if side == "enemy":
        candidates = tactics.list_enemies(campaign, user)
    else:
        candidates = [user] if side == "self" else tactics.get_active_sides(campaign)[user.side]
        if operations.RestoreHealth in kinds:
            fallen = tactics.list_fallen_allies(campaign, user) if side == "ally" else []
            hurt = [each for each in candidates if tactics.is_hurt(campaign, each)]
            return [*fallen, *sorted(hurt, key=lambda each: tactics.get_health_fraction(campaign, each))]
    if kinds & {operations.DealDamage, operations.WeaponAttack}:
        return candidates
    if operations.GrantActions in kinds:
        return [user]
    if not any(issubclass(kind, operations.EffectOperation) for kind in kinds):
        return []
    return [each for each in candidates if not _is_active_on(campaign, definition, each)]


def choose_targets(
    campaign: AnyCampaignState, user: Character, definition: PowerDefinition, candidates: Sequence[Character]
) -> Sequence[Character]:
    """Return as many of `candidates` as one use affects. On a map, it may reach none."""
    targeting = definition.effective_targeting
    if campaign.battle_map:
        reach = get_power_rules(campaign.game).get_reach(campaign, user, definition)
        return select_reachable(campaign, user, candidates, reach, targeting.max_count)
    return candidates[: targeting.max_count or (None if targeting.selects_all else MAX_TARGETS_IN_AREA)]


def _plan_use(
    campaign: AnyCampaignState, tactics: AnyTactics, user: Character, definition: PowerDefinition
) -> PowerDeclaration | None:
    limit = min(_MAX_PLANNED_UNITS, usage.get_max_units(campaign, user, definition)) if definition.has_units else 1
    units = next((count for count in range(limit, 0, -1) if usage.can_afford(campaign, user, definition, count)), 0)
    is_gathering = definition.gather_rate and campaign.find_effect(user, usage.format_gathering_label(definition))
    if not units or (is_gathering and usage.count_gathering_turns(campaign, user, definition, units)):
        return None
    targets = choose_targets(campaign, user, definition, _list_candidates(campaign, tactics, user, definition))
    return PowerDeclaration(user, definition, targets, units) if targets else None


def choose_power(
    campaign: AnyCampaignState,
    tactics: AnyTactics,
    user: Character,
    definitions: Iterable[PowerDefinition],
    weapon_damage: float,
) -> PowerDeclaration | None:
    """Return the best use of one of `definitions`, or None to attack with a weapon.

    Healing comes first. Then an effect that is not yet active, on every other round at most, so
    that one that expires at once does not replace every attack. Then the most damage, if it
    exceeds `weapon_damage`, the mean of a weapon attack.
    """
    best, best_damage, effect_use = None, weapon_damage, None
    for definition in definitions:
        if not (declaration := _plan_use(campaign, tactics, user, definition)):
            continue
        if not definition.is_harmful and definition.find_operation(operations.RestoreHealth):
            return declaration
        damage = sum(_estimate_damage(campaign, declaration, step, weapon_damage) for step in definition.steps)
        if (
            definition.find_operation(operations.EffectOperation)
            and not _is_active_on(campaign, definition, declaration.targets[0])
            and campaign.fight.round % 2
        ):
            effect_use = effect_use or declaration
        if damage > best_damage:
            best, best_damage = declaration, damage
    return effect_use or best
