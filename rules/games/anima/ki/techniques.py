"""When a technique can be used, and what a maintained one does on later turns."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.anima.ki import accumulation
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import GENERIC_KI, KI_POOL_KEYS, Power
from tableside.rules.powers import usage
from tableside.rules.powers.amounts import UNITS
from tableside.rules.powers.model import FOR_ONE_ATTACK, PowerDefinition, Step, Targeting
from tableside.rules.powers.operations import EffectOperation, ModifyStat
from tableside.rules.powers.power_rules import AnyPowerRules, get_power_rules
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

_DEFENSE_STATS = ("block", "dodge", "defence", "armor", "armor_layer", "counterattack", "free_defences")


@lru_cache(RULE_CACHE_SIZE)
def compile_techniques(rules: AnyPowerRules, profile: Profile) -> dict[str, PowerDefinition]:
    return rules.compile_rows(profile.rulebook, accumulation.list_techniques(profile))


def is_maintained(combatant: Combatant, row: Power) -> bool:
    """Whether `row` is a designed technique whose upkeep is running, so that it aids one action a turn for free."""
    return (
        row.kind == "technique"
        and row.level > 0
        and any(effect.label == row.name and effect.is_sustained for effect in combatant.effects)
    )


def requires_accumulation(combatant: Combatant, definition: PowerDefinition) -> bool:
    """A power with its own `gather` step follows that instead."""
    return combatant.is_in_fight and combatant.rulebook.settings.ki_accumulation and not definition.gather_rate


@lru_cache(RULE_CACHE_SIZE)
def compute_ki_costs(profile: Profile, definition: PowerDefinition, units: int = 1) -> dict[str, int]:
    """Return the Ki that must be accumulated for one use, by meter key."""
    costs = Counter[str]()
    for cost in definition.costs:
        if cost.is_paid_on_use:
            costs[cost.meter_key] += cost.amount.compute_value(
                lambda name: units if name == UNITS else profile.get_trait(name)
            )
    return accumulation.select_ki(costs)


def is_usable(campaign: GameState, user: Character, definition: PowerDefinition) -> bool:
    combatant = get_combatant(campaign, user)
    row, ki = combatant.rulebook.powers[definition.name], combatant.state.ki
    if is_maintained(combatant, row):
        return row.name not in combatant.turn.used_power_names
    if requires_accumulation(combatant, definition):
        costs = compute_ki_costs(combatant.profile, definition)
        if row.in_advance and not (ki and ki.technique == row.name):
            return False
        for key, cost in costs.items():
            if cost > accumulation.get_available(combatant, key):
                return False
    if combatant.profile.has_unified_ki:
        total_cost = sum(compute_ki_costs(combatant.profile, definition).values())
        if total_cost > combatant.get_available_points(GENERIC_KI):
            return False
    return usage.can_afford(campaign, user, definition)


def prepare_use(context: GameContext, declaration: usage.PowerDeclaration) -> usage.PowerDeclaration:
    """Release the Ki of a technique, or limit a Ki ability or a maintained technique to one use a turn.

    Call it before the action is spent, which would halve this turn's Ki. Return the declaration to resolve.
    """
    user, definition = declaration.user, declaration.definition
    combatant, row = get_combatant(context.campaign, user), context.rulebook.powers[definition.name]
    is_reused = is_maintained(combatant, row)
    costs = compute_ki_costs(combatant.profile, definition, declaration.units)
    if is_reused or row.kind == "ki ability":
        rule = f"{row.name} can be used once a turn."
        context.require_rule(row.name not in combatant.turn.used_power_names, rule, code="already_used")
    elif costs and requires_accumulation(combatant, definition):
        accumulation.release_ki(context, user, row, costs)
    turn = action_economy.get_turn_state(context, user)
    action_economy.set_turn_state(context, user, replace(turn, used_power_names=(*turn.used_power_names, row.name)))
    if not is_reused:
        return declaration
    # An effect without a duration of its own is still running.
    steps = [
        step for step in definition.steps if not isinstance(step.operation, EffectOperation) or step.operation.duration
    ]
    return replace(declaration, definition=replace(definition, costs=(), steps=tuple(steps)))


def raises_shield(definition: PowerDefinition) -> bool:
    return any(
        isinstance(step.operation, EffectOperation) and step.operation.aspect == "shield" for step in definition.steps
    )


def aids_defense(definition: PowerDefinition, is_reused: bool = False) -> bool:
    """With `is_reused`, only effects that are not already running count."""
    return (raises_shield(definition) and not is_reused) or any(
        isinstance(operation := step.operation, ModifyStat)
        and operation.stat_key in _DEFENSE_STATS
        and step.recipient == "self"
        and (operation.duration is not None or not is_reused)
        for step in definition.steps
    )


def list_defensive_techniques(campaign: GameState, defender: Character) -> list[PowerDefinition]:
    """Return the designed techniques that `defender` can use with this defence."""
    combatant = get_combatant(campaign, defender)
    return [
        definition
        for name, definition in compile_techniques(get_power_rules(campaign.game), combatant.profile).items()
        if (row := combatant.rulebook.powers[name]).level
        and aids_defense(definition, is_maintained(combatant, row))
        and is_usable(campaign, defender, definition)
    ]


def use_in_defense(context: GameContext, defender: Character, definition: PowerDefinition) -> None:
    """Use a technique without its attack. What it adds to an attack waits for the next, such as a counterattack."""
    rules, row = get_power_rules(context.game), context.rulebook.powers[definition.name]
    written = rules.parse_steps(context.rulebook, row.steps, rules.expand_short_form(context.rulebook, row))
    steps = [
        Step(replace(operation, duration=FOR_ONE_ATTACK), "self")
        if isinstance(operation := step.operation, EffectOperation) and not (step.recipient or operation.duration)
        else step
        for step in written.steps
        if step.recipient == "self" or not step.operation.is_harmful
    ]
    definition = replace(definition, steps=tuple(steps), targeting=Targeting("self"))
    usage.resolve_power(context, prepare_use(context, usage.PowerDeclaration(defender, definition, (defender,))))


def format_readiness(combatant: Combatant, definition: PowerDefinition) -> str:
    """Return when the technique's Ki is accumulated, for a form; "" if it need not be."""
    costs = compute_ki_costs(combatant.profile, definition)
    if not (costs and requires_accumulation(combatant, definition)):
        return ""
    turn_count = accumulation.count_remaining_turns(combatant, costs)
    return (
        "too little Ki" if turn_count is None else f"in {format_count(turn_count, 'turn')}" if turn_count else "ready"
    )


def iter_progress(campaign: GameState, combatant: Combatant) -> Iterator[tuple[str, str, int | None]]:
    """Yield the name, the Ki against the cost, and the remaining turns of the named technique, or of each."""
    ki, available = combatant.state.ki, accumulation.compute_available(combatant)
    for name, definition in compile_techniques(get_power_rules(campaign.game), combatant.profile).items():
        costs = compute_ki_costs(combatant.profile, definition)
        if (
            ki
            and ki.technique in ("", name)
            and costs
            and not is_maintained(combatant, combatant.rulebook.powers[name])
        ):
            amounts = ", ".join(
                f"{pool} {available.get(key, 0)}/{costs[key]}" for key, pool in KI_POOL_KEYS.items() if key in costs
            )
            yield name, amounts, accumulation.count_remaining_turns(combatant, costs)
