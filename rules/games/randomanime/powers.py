"""Choosing, paying for and using gimmicks, through the shared power model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER, Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.randomanime import action_economy
from tableside.rules.games.randomanime.combatant import (
    CombatStats,
    GameContext,
    GameState,
    get_combatant,
    list_standing_opponents,
)
from tableside.rules.games.randomanime.instants import list_available_instants
from tableside.rules.games.randomanime.profile import Profile
from tableside.rules.games.randomanime.schema import WEAPON_REQUIREMENT_LABELS, Gimmick, Weapon
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.games.randomanime import operations
lazy from tableside.rules.powers import usage
lazy from tableside.rules.powers.amounts import UNITS, build_constant
lazy from tableside.rules.powers.model import PowerDefinition, Step
lazy from tableside.rules.powers.operations import ModifyStat
lazy from tableside.rules.powers.power_rules import get_power_rules
lazy from tableside.rules.powers.power_run import PowerRun


class GimmickDeclaration(NamedTuple):
    character: Character
    gimmick: Gimmick
    targets: Sequence[Character]
    removed_condition: str = ""
    is_consecrating: bool = False
    action_count: int = 1
    modifier: Modifier = NO_MODIFIER
    units: int = 1


def get_definition(campaign: GameState, gimmick: Gimmick) -> PowerDefinition:
    return get_power_rules(campaign.game).compile_row(campaign.rulebook, gimmick)


def format_summary(campaign: GameState, gimmick: Gimmick) -> str:
    """Return what the short form's cost does not show: the steps and the notes."""
    definition = get_definition(campaign, gimmick)
    return definition.format_description() if gimmick.steps else " ".join(definition.notes)


_ACTION_NAMES = {"S": "Standard", "F": "Full", "I": "Instant", "R": "Responsive", "P": "Permanent", "N": "Non-action"}


def format_hint(campaign: GameState, gimmick: Gimmick) -> str:
    cost_text = ", ".join(filter(None, [_ACTION_NAMES[gimmick.action], gimmick.mp_cost_text]))
    return " · ".join(filter(None, [cost_text, format_summary(campaign, gimmick)]))


def ask_gimmick(form: Form, character: Character, profile: Profile) -> Gimmick:
    gimmicks = sorted(profile.list_gimmicks("S", "F", "I", "N"), key=lambda gimmick: bool(gimmick.attack))
    if not gimmicks:
        cause = f"{character.name} has no gimmick to use."
        raise RuleError(cause, "Responsive ones are offered in defence.", code="no_gimmick")
    return form.select_named("power", "Gimmick", gimmicks, lambda each: format_hint(form.campaign, each), required=True)


def ask_instants(form: Form, stats: CombatStats, is_applicable: Callable[[Gimmick], bool]) -> list[Gimmick]:
    instants = list(filter(is_applicable, list_available_instants(stats)))
    options = [Option(instant.name, instant.name, format_hint(form.campaign, instant)) for instant in instants]
    names = form.select_options("instants", "Instants", options) if options else []
    return [instant for instant in instants if instant.name in names]


def ask_units(form: Form, character: Character, gimmicks: Sequence[Gimmick]) -> int:
    """Ask once for all `gimmicks`. `declare_use` limits each to its own maximum."""
    definitions = [get_definition(form.campaign, each) for each in gimmicks if not each.has_variable_cost]
    limits = [usage.get_max_units(form.campaign, character, each) for each in definitions if each.has_units]
    return form.read_number(UNITS, "Units", 1, max(limits), 1) if limits else 1


def declare_use(
    campaign: GameState, character: Character, gimmick: Gimmick, targets: Sequence[Character] = (), units: int = 1
) -> usage.PowerDeclaration:
    definition = get_definition(campaign, gimmick)
    units = min(units, usage.get_max_units(campaign, character, definition)) if gimmick.steps else units
    return usage.PowerDeclaration(character, definition, targets, units)


def require_weapon(context: GameContext, stats: CombatStats, gimmick: Gimmick, weapon: Weapon | None) -> None:
    rule = f"{gimmick.name} needs {WEAPON_REQUIREMENT_LABELS.get(gimmick.needs)} in hand."
    context.require_rule(stats.meets_weapon_requirement(gimmick, weapon), rule, code="wrong_weapon")


def pay_for_gimmick(context: GameContext, gimmick: Gimmick, declaration: usage.PowerDeclaration) -> PowerRun:
    rule = f"{gimmick.name} works only with the {gimmick.klass} focus held or worn."
    is_enabled = get_combatant(context.campaign, declaration.user).stats.is_gimmick_enabled(gimmick)
    context.require_rule(is_enabled, rule, code="missing_focus")
    return usage.pay_for_power(context, declaration)


def is_preparatory(step: Step) -> bool:
    """Whether `step` runs before the roll that its gimmick accompanies."""
    return step.recipient == "self" and not step.condition


def _is_for_one_roll(operation: ModifyStat) -> bool:
    return operation.duration is not None and operation.duration.kind == "used" and not operation.stack_count


def run_preparatory_steps(run: PowerRun) -> None:
    """Dice in a modifier for one roll are rolled now, because that roll may have begun already."""
    for step in filter(is_preparatory, run.definition.steps):
        operation = step.operation
        if isinstance(operation, ModifyStat) and _is_for_one_roll(operation) and not run.is_cancelled:
            step = replace(
                step, operation=replace(operation, change=build_constant(run.evaluate_amount(operation.change)))
            )
        run.run_steps([step], [run.user])


def prime_instant(
    context: GameContext, character: Character, instant: Gimmick, units: int = 1, targets: Sequence[Character] = ()
) -> None:
    """Use `instant` from the form of an attack on `targets`, or of a check."""
    declaration = declare_use(context.campaign, character, instant, targets, units)
    if usage.begin_gathering(context, declaration):
        return
    run = _pay_for_instant(context, instant, declaration)
    run_preparatory_steps(run)
    steps = [step for step in run.definition.steps if not (step.condition or is_preparatory(step))]
    if instant.steps:
        run.run_steps(steps, targets if run.definition.is_harmful else [character])


def _pay_for_instant(context: GameContext, instant: Gimmick, declaration: usage.PowerDeclaration) -> PowerRun:
    """If `instant` modifies a roll, or has steps that need a hit, it stays primed until that roll."""
    campaign, character, name = context.campaign, declaration.user, instant.name
    action_economy.spend_action(context, character, "I")
    is_unused = name not in campaign.get_state(character).used_instants
    context.require_rule(is_unused, f"{name} works once a turn.", code="instant_used")
    run = pay_for_gimmick(context, instant, declaration)
    state = campaign.get_state(character)
    if campaign.fight.round:
        state = replace(state, used_instants=(*state.used_instants, name))
    if any(step.condition for step in run.definition.steps):
        state = replace(state, primed_instants=(*state.primed_instants, name), primed_units=declaration.units)
    elif (
        not instant.frees
        and "multiple_action" not in instant.modifiers
        and (instant.modifies_roll or not instant.steps)
    ):
        state = replace(state, primed_instants=(*state.primed_instants, name))
    campaign.set_state(character, state)
    return run


def apply_permanent_steps(context: GameContext, character: Character, gimmick: Gimmick) -> None:
    """Run the steps of a Permanent `gimmick`, unless it is disabled."""
    if gimmick.steps and get_combatant(context.campaign, character).stats.is_gimmick_enabled(gimmick):
        declaration = declare_use(context.campaign, character, gimmick, [character])
        if usage.can_afford(context.campaign, character, declaration.definition):
            usage.resolve_power(context, declaration)


def apply_all_permanent_steps(context: GameContext, character: Character) -> None:
    for gimmick in context.campaign.get_profile(character).list_gimmicks("P"):
        apply_permanent_steps(context, character, gimmick)


def end_gimmick_effects(context: GameContext, character: Character, name: str, moment: str = "") -> None:
    """End the effects that the gimmick `name` left on its user: all, or those that expire at `moment`."""
    for effect in context.campaign.list_effects(character):
        is_own = effect.source_id == character.id and effect.label.partition(" (")[0] == name.partition(" (")[0]
        if is_own and moment in ("", effect.expiration.moment):
            effects.end_effect(context, effect)


def list_removable_conditions(campaign: GameState, character: Character, gimmick: Gimmick) -> list[str]:
    return [label for label in gimmick.frees if campaign.find_effect(character, label)]


def list_daily_limit_holders(
    character: Character, gimmick: Gimmick, targets: Sequence[Character]
) -> Sequence[Character]:
    """Return the characters against whose once-a-day limit a use of `gimmick` counts."""
    return [character] if gimmick.daily == "user" else targets if gimmick.daily == "target" else []


def list_living_allies(campaign: GameState, character: Character) -> list[Character]:
    characters = campaign.list_participants() or campaign.list_characters()
    return [
        each for each in characters if each.side == character.side and get_combatant(campaign, each).status != "dead"
    ]


def _ask_targets(context: GameContext, form: Form, character: Character, gimmick: Gimmick) -> list[Character]:
    campaign, definition = context.campaign, get_definition(context.campaign, gimmick)
    if gimmick.hides:
        if not (opponents := list_standing_opponents(campaign, character)):
            raise RuleError(f"{character.name} has no foe to hide from.", "Add one first.", code="no_enemy")
        return form.select_characters(label="Watcher", candidates=opponents, default=opponents, required=False)
    if gimmick.aids == "anyone":
        allies = list_living_allies(campaign, character)
        focused_allies = [ally for ally in allies if ally.id in context.command.focus_ids] or [character]
        default_targets = focused_allies if gimmick.targets else allies
        targets = form.select_characters(default=default_targets, required=False, max_count=gimmick.targets or None)
        return usage.aim_power(form, character, definition, targets)
    waits_for_attack = gimmick.action == "I" and all(
        step.condition or is_preparatory(step) for step in definition.steps
    )
    if waits_for_attack or definition.effective_targeting.side == "self":
        return [character]
    return usage.select_targets(form, character, definition)


def declare_gimmick(context: GameContext, form: Form, character: Character, gimmick: Gimmick) -> GimmickDeclaration:
    """Add the fields that follow the choice of `gimmick` to `form`."""
    targets, modifier = _ask_targets(context, form, character, gimmick), NO_MODIFIER
    units = ask_units(form, character, [gimmick])
    conditions = list_removable_conditions(context.campaign, character, gimmick)
    removed_condition = form.select_option("bond", "Leave", conditions) if conditions else ""
    is_consecrating = gimmick.consecrates and form.read_flag("focus", "Consecrate a focus")
    action_count = action_economy.ask_action_count(context, form, character) if gimmick.action == "S" else 1
    definition = get_definition(context.campaign, gimmick)
    if any(isinstance(step.operation, operations.SkillCheck | operations.Hide) for step in definition.steps):
        modifier = form.read_modifier()
        form.select_dice_source(character)
    usage.show_notes(form, definition)
    usage.offer_dice_source(form, character, definition)
    return GimmickDeclaration(
        character, gimmick, targets, removed_condition, is_consecrating, action_count, modifier, units
    )


def resolve_gimmick(context: GameContext, declaration: GimmickDeclaration) -> None:
    """Use a gimmick that has no `attack`."""
    character, gimmick, targets, removed_condition, is_consecrating, action_count, modifier, units = declaration
    campaign, modifiers = context.campaign, [modifier]
    use = declare_use(campaign, character, gimmick, targets, units)
    if usage.begin_gathering(context, use):
        return
    if gimmick.action == "I":
        rule = f"{character.name} has nothing to slip free of."
        context.require_rule(removed_condition or not gimmick.frees, rule, code="not_restrained")
        run = _pay_for_instant(context, gimmick, use)
        run.definition = replace(
            run.definition, steps=tuple(step for step in run.definition.steps if not step.condition)
        )
    else:
        modifiers.append(action_economy.spend_action(context, character, gimmick.action, action_count))
        if gimmick.steps:
            stats = get_combatant(campaign, character).stats
            require_weapon(context, stats, gimmick, stats.weapon)
        run = pay_for_gimmick(context, gimmick, use)
    for holder in list_daily_limit_holders(character, gimmick, targets):
        state, rule = campaign.get_state(holder), f"{gimmick.name} works once a day for {holder.name}."
        context.require_rule(gimmick.name not in state.used_daily_gimmicks, rule, code="daily_limit")
        campaign.set_state(holder, state.use_daily_gimmick(gimmick.name))
    run.details = operations.GimmickChoices(modifiers, targets if gimmick.hides else (), removed_condition)
    if is_consecrating:
        run.run_steps([Step(operations.ConsecrateFocus(class_name=gimmick.klass))], targets[:1])
    else:
        usage.run_power_steps(run, targets)
