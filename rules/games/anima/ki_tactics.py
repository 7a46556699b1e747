"""The choices of the forecast and `auto` for a character with techniques or Ki abilities."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from math import ceil

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics, PlannedAction
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack.attack_options import AttackOption
from tableside.rules.games.anima.combatant import MIN_UNPENALIZED_FATIGUE, Combatant, GameState, get_combatant
from tableside.rules.games.anima.ki import accumulation, techniques
from tableside.rules.games.anima.powers import ki_abilities
from tableside.rules.games.anima.powers.activation import resolve_power
from tableside.rules.games.anima.powers.operations import PassiveUse
from tableside.rules.games.anima.powers.plans import PowerPlan, choose_attack_option
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import GENERIC_KI, Power, Rules
from tableside.rules.games.anima.state import State
from tableside.rules.powers import usage
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.operations import ChangeResource, ModifyStat
from tableside.rules.powers.power_rules import AnyPowerRules, get_power_rules

_MAX_WAIT_TURNS = 1
_LIFE_POINTS_PER_KI = 2
_UPKEEP_TURNS = 3

type _Action = PlannedAction[Rules, State, Profile]


@lru_cache(RULE_CACHE_SIZE)
def _rank_techniques(rules: AnyPowerRules, profile: Profile) -> list[tuple[Power, PowerDefinition]]:
    """Return the techniques of `profile`, highest MK first: the rules' own measure of worth."""
    rows = profile.rulebook.powers
    pairs = [(rows[name], definition) for name, definition in techniques.compile_techniques(rules, profile).items()]
    return sorted(pairs, key=lambda pair: -pair[0].mk)


def _bind_use(character: Character, definition: PowerDefinition, target: Character, units: int = 1) -> _Action:
    return partial(resolve_power, declaration=usage.PowerDeclaration(character, definition, (target,), units))


def plan_accumulation(campaign: GameState, character: Character) -> Iterator[_Action]:
    """Accumulate whenever the reserve can pay for a technique: it costs nothing. Name one only if it requires that."""
    combatant = get_combatant(campaign, character)
    if combatant.state.ki or combatant.status != "up" or not combatant.profile.can_accumulate_ki:
        return
    for row, definition in _rank_techniques(get_power_rules(campaign.game), combatant.profile):
        costs = techniques.compute_ki_costs(combatant.profile, definition)
        needs_ki = costs and techniques.requires_accumulation(combatant, definition)
        if (
            needs_ki
            and not techniques.is_maintained(combatant, row)
            and accumulation.count_remaining_turns(combatant, costs) is not None
        ):
            technique_name = row.name if row.in_advance else ""
            yield partial(accumulation.start_accumulating, character=character, technique_name=technique_name)
            return


def plan_enhancement(campaign: GameState, character: Character) -> Iterator[_Action]:
    """Use a ready technique that enhances its user for more than one turn, if it is not yet active."""
    combatant = get_combatant(campaign, character)
    for row, definition in _rank_techniques(get_power_rules(campaign.game), combatant.profile):
        # A designed technique that aids a defence is chosen with the defence.
        is_enhancement = definition.effective_targeting.side == "self" and not (
            row.level and techniques.aids_defense(definition)
        )
        if (
            not is_enhancement
            or row.name in combatant.effect_labels
            or not techniques.is_usable(campaign, character, definition)
        ):
            continue
        can_act = definition.find_operation(PassiveUse) or action_economy.count_remaining_actions(combatant)
        if can_act and combatant.status == "up" and not definition.gather_rate:
            yield _bind_use(character, definition, character)
            return


def awaits_better_attack(
    combatant: Combatant, weapon_option: AttackOption, ready: Sequence[PowerPlan], candidates: Sequence[PowerPlan]
) -> bool:
    """Return whether the best technique is nearly accumulated, so that a lesser one must not release the Ki."""
    if not combatant.state.ki or len(ready) == len(candidates):
        return False

    def is_near(plan: PowerPlan) -> bool:
        turn_count = accumulation.count_remaining_turns(combatant, accumulation.select_ki(plan.costs))
        return turn_count is not None and 0 < turn_count <= _MAX_WAIT_TURNS and not plan.row.in_advance

    near = [plan for plan in candidates if plan not in ready and is_near(plan)]
    best = choose_attack_option(combatant.stats, weapon_option, (*ready, *near))[1]
    is_free = any(techniques.is_maintained(combatant, plan.row) for plan in ready)
    return not is_free and any(plan.definition is best for plan in near)


def choose_defensive_technique(
    rulebook: Rules, ready: Sequence[PowerDefinition], ability: str
) -> PowerDefinition | None:
    """Return the technique of the highest MK, of those that do not aid only the other of Block and Dodge."""

    def is_suited(definition: PowerDefinition) -> bool:
        keys = {step.operation.stat_key for step in definition.steps if isinstance(step.operation, ModifyStat)}
        return ability.lower() in keys or not keys & {"block", "dodge"}

    return max(filter(is_suited, ready), key=lambda each: rulebook.powers[each.name].mk, default=None)


def _plan_mending(tactics: AnyTactics, campaign: GameState, character: Character, plan: PowerPlan) -> _Action | None:
    """Raise a fallen ally, with as much Ki as may heal."""
    combatant = get_combatant(campaign, character)
    for ally in (
        tactics.list_fallen_allies(campaign, character) if action_economy.count_remaining_actions(combatant) else ()
    ):
        patient = get_combatant(campaign, ally)
        limit = min(
            ki_abilities.get_mendable_points(patient.state),
            _LIFE_POINTS_PER_KI * combatant.get_available_points(GENERIC_KI),
        )
        if 0 < -patient.life_points <= limit:
            return _bind_use(character, plan.definition, ally, ceil(limit / _LIFE_POINTS_PER_KI))
    return None


def _plan_augmentation(combatant: Combatant, character: Character, plan: PowerPlan) -> _Action | None:
    """Raise DEX, else AGI, else STR, if that raises its modifier and leaves the Ki of every technique."""
    profile = combatant.profile
    for name in () if plan.row.name in combatant.effect_labels else ("DEX", "AGI", "STR"):
        key, score = f"ki_{name.lower()}", profile.scores[name]
        reserved = max((row.cost.get(key, 0) for row in accumulation.list_techniques(profile)), default=0)
        increase = min(
            ki_abilities.MAX_AUGMENTATION, combatant.get_available_points(key) - reserved - _UPKEEP_TURNS - score
        )
        if (
            increase > 0
            and profile.rulebook.get_score_row(score + increase).modifier
            > profile.get_characteristic_modifier(name).amount
        ):
            return _bind_use(
                character, ki_abilities.build_augmentation(profile, plan.definition, name, increase), character
            )
    return None


def plan_abilities(
    tactics: AnyTactics, campaign: GameState, character: Character, plans: Sequence[PowerPlan]
) -> Iterator[_Action]:
    """Heal a fallen ally, raise a characteristic, and regain Fatigue that causes a penalty."""
    for plan in plans:
        combatant, definition = get_combatant(campaign, character), plan.definition
        if plan.row.name in combatant.turn.used_power_names:
            continue
        action, change = None, definition.find_operation(ChangeResource)
        if definition.find_operation(ki_abilities.Mend):
            action = _plan_mending(tactics, campaign, character, plan)
        elif definition.find_operation(ki_abilities.Augment):
            action = _plan_augmentation(combatant, character, plan)
        elif change and change.meter_key == "fatigue" and usage.can_afford(campaign, character, definition):
            is_tired = "fatigue" in combatant.state.spent_points
            if is_tired and combatant.get_remaining_points("fatigue") < MIN_UNPENALIZED_FATIGUE:
                action = _bind_use(character, definition, character)
        if action:
            yield action
