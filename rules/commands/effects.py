"""Commands that apply, spend and end effects."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tableside.rules.engine import durations, effects
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.effect_details import EffectExtended, format_signed
from tableside.rules.engine.effect_secrecy import SECRET_EFFECT_LABEL, has_secret_source
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character, Effect, Expiration
from tableside.rules.engine.form import Form
from tableside.rules.engine.number_input import COUNT_PATTERN, parse_amount
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import MAX_NUMBER, format_count, normalize_name, parse_name
lazy from tableside.rules.dice.notation import parse_notation
lazy from tableside.rules.powers.amounts import DAMAGE, UNITS
lazy from tableside.rules.powers.operations import AddTrigger
lazy from tableside.rules.powers.power_rules import get_power_rules
lazy from tableside.rules.powers.step_parser import TRIGGERS

MAX_MODIFIER = 999

_DURATION_OPTIONS = (
    Option("start", "until someone's turn starts", short_name="start"),
    Option("end", "until someone's turn ends", short_name="end"),
    Option("fight", "the fight", short_name="fight"),
    Option("scene", "the scene", short_name="scene"),
    Option("used", "for the next roll that it changes", short_name="once"),
    Option("removed", "until removed", short_name="forever"),
)
_BY_THE_RULES = Option("rules", "as the rules say", short_name="rules")
_LONG_DURATION_OPTIONS = (
    Option("time", "minutes, hours or days", short_name="time"),
    Option("rest", "until a rest", short_name="rest"),
    Option("source", "until its source falls", short_name="source"),
)
_ALL_EFFECTS = Option("*", "* (all)", short_name="*")
_TRIGGER_KEYS = ("damage", "heal", "steps")
_STEP_EXAMPLE = "when attacked: counterattack"
_TIME_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year)s?"
"""It includes units that `parse_duration` refuses, so that they do not silently become part of the label."""
_TIME_PATTERN = rf"(for [a-z]+ {_TIME_UNIT}|(?:for )?(?:\S*\d ?{_TIME_UNIT}(?:,? (?:and )?|$))+)"


class _Lifetime(NamedTuple):
    expiration: Expiration | None
    """None for the duration that the rules give the condition."""
    source: Character | None = None


def _has_input(form: Form, key: str) -> bool:
    """Return whether the field `key`, which may come later in `form`, has been filled in."""
    prompter = form.prompter
    return bool(prompter.action.answers.get(f"{form.key}.{key}", prompter.command.arguments.get(key, "")).strip())


@contextmanager
def _validate_last_field(form: Form) -> Iterator[None]:
    """Show a `RuleError` from the block on the last field of `form`, unless its value came from the typed line."""
    field = form.fields[-1]
    try:
        yield
    except RuleError as error:
        if field.key not in form.prompter.action.answers and field.value:
            raise
        form.fields[-1] = replace(field, error_message=str(error))


def _read_dice_or_number(form: Form, key: str, label: str, minimum: int, maximum: int, default: str = "") -> int | str:
    """Return a number, or dice notation to roll later. An empty or invalid field is 0."""
    text = form.read_text(key, label, default)
    form.fields[-1] = replace(form.fields[-1], kind="number", minimum=minimum, maximum=maximum)
    with _validate_last_field(form):
        amount = parse_amount(text or "0", label, minimum, maximum)
        return amount if isinstance(amount, int) else amount.notation.format_dice()
    return 0


def _ask_source(form: Form, key: str) -> Character:
    active = form.campaign.get_entity(CHARACTERS, form.campaign.fight.active_id or "")
    return form.select_character(key, "Source", default=active, required=active is None)


def _ask_lifetime(context: AnyContext, form: Form, target: Character, condition: str) -> _Lifetime:
    campaign = context.campaign
    if (rounds := form.read_optional_number("rounds", "Rounds", 0, 9999)) is not None:
        return _Lifetime(effects.expire_after_rounds(campaign, rounds))
    options, default = [*_DURATION_OPTIONS], "fight" if campaign.fight.order else "scene"
    if condition and context.game.get_condition_duration(campaign, target, condition):
        options, default = [*options, _BY_THE_RULES], _BY_THE_RULES.id
    default = "time" if "time" in context.command.arguments else default
    match form.select_option("until", "Or lasting", [*options, *_LONG_DURATION_OPTIONS], default):
        case _BY_THE_RULES.id:
            return _Lifetime(None)
        case "start" | "end" as moment:
            anchor = form.select_character("of", "Whose turn", campaign.list_participants(), target, required=False)
            return _Lifetime(effects.expire_on_next_turn(campaign, anchor, moment))
        case "time":
            length = form.read_text("time", "Length", required=True, hints=("10 minutes", "1 hour", "1 day"))
            with _validate_last_field(form):
                seconds = durations.roll_duration(length, {}, form.resolve_dice) if length else 0
                return _Lifetime(effects.expire_after_seconds(campaign, seconds))
        case "source":
            return _Lifetime(Expiration("source"), _ask_source(form, "of"))
        case "fight" | "scene" | "used" | "rest" as moment:
            return _Lifetime(Expiration(moment))
    return _Lifetime(effects.UNTIL_REMOVED)


def _compile_triggers(context: AnyContext, label: str, texts: list[str]) -> list[AddTrigger]:
    """Return the operation of each of `texts`, which must all be triggered steps."""
    operations = []
    for text in texts:
        definition = get_power_rules(context.game).compile_steps(context.rulebook, label or "the effect", (text,))
        step = next(iter(definition.steps), None)
        if not step or not isinstance(step.operation, AddTrigger) or step.recipient or step.save or step.condition:
            raise RuleError(
                f"The step “{text}” does not begin with a trigger.",
                f"Expected a step like: {_STEP_EXAMPLE}.",
                code="invalid_step",
            )
        if step.operation.duration or step.operation.stack_count:
            raise RuleError(
                f"The step “{text}” has its own duration or stacks.",
                "Give them to the effect instead: 3 rounds, x2.",
                code="invalid_step",
            )
        operations.append(step.operation)
    return operations


def _ask_triggers(context: AnyContext, form: Form, label: str) -> list[AddTrigger]:
    texts, damage_kinds = [], context.game.damage_kinds
    if damage := _read_dice_or_number(form, "damage", "Damage a turn", 0, MAX_NUMBER):
        kind = form.select_option("kind", "Kind", damage_kinds)
        texts.append(f"at turn start: damage {damage}" + ("" if kind == damage_kinds[0].id else f" {kind}"))
    if healing := _read_dice_or_number(form, "heal", "Healing a turn", 0, MAX_NUMBER):
        texts.append(f"at turn start: heal {healing}")
    steps = form.read_text("steps", "Steps", hints=[f"{trigger}:" for trigger in TRIGGERS])
    form.fields[-1] = replace(form.fields[-1], help=f"Such as “{_STEP_EXAMPLE}”. Put ; between steps.")
    with _validate_last_field(form):
        return _compile_triggers(context, label, texts + [step.strip() for step in steps.split(";") if step.strip()])
    return []


def _find_condition(context: AnyContext, label: str) -> str:
    """Return the game's condition that `label` names, or ""."""
    conditions = {normalize_name(name): name for name in context.rulebook.conditions}
    # In the form, a prefix that matches exactly one condition selects it.
    offered = [name for key, name in conditions.items() if key.startswith(normalize_name(label))]
    is_prefix = len(offered) == 1 and len(label) > 2 and "label" not in context.command.arguments
    return conditions.get(normalize_name(label)) or (offered[0] if is_prefix else "")


def _read_source_traits(context: AnyContext, source: Character, triggers: list[AddTrigger]) -> frozendict[str, int]:
    names = {name for trigger in triggers for amount in trigger.list_amounts() for name in amount.names}
    get_trait = get_power_rules(context.game).get_trait
    return frozendict({name: get_trait(context.campaign, source, name) for name in sorted(names - {DAMAGE, UNITS})})


def add_effect(context: AnyContext) -> None:
    game, campaign = context.game, context.campaign
    with context.prompter.open_form("effect", "Effect") as form:
        targets = form.select_characters()
        label = form.read_text("label", "Effect", required=True, hints=list(context.rulebook.conditions))
        condition = _find_condition(context, label)
        expiration, source = _ask_lifetime(context, form, targets[0], condition)
        if game.effects_have_stacks:
            # Each firing of a trigger takes a stack, so a default of 1 would end ongoing damage after one turn.
            has_triggers = any(_has_input(form, key) for key in _TRIGGER_KEYS)
            is_single_use = expiration in (effects.UNTIL_FIGHT_END, effects.UNTIL_SCENE_END) and not has_triggers
            stack_count = form.read_number("stacks", "Stacks (0: no limit)", 0, 99, int(is_single_use)) or None
        modifier = _read_dice_or_number(form, "modifier", "Modifier", -MAX_MODIFIER, MAX_MODIFIER, "0")
        stat = form.select_item("to", "Stat", game.stats, lambda option: option) if modifier else None
        if not game.effects_have_stacks:
            stack_count = form.read_optional_number("stacks", "Stacks", 0, 99) or None
        triggers = _ask_triggers(context, form, label)
        if source is None and any(trigger.step.recipient == "source" for trigger in triggers):
            source = _ask_source(form, "source")
    if source and expiration == Expiration("source") and (status := game.get_status(campaign, source)) != "up":
        raise RuleError(
            f"{source.name} is {status}, so the effect would end at once.", "Name another source.", code="fallen_source"
        )
    label = condition or parse_name(label)
    template = Effect(
        "", "", label, effects.UNTIL_REMOVED, stack_count=stack_count, source_id=source.id if source else None
    )
    if stat and isinstance(modifier, str) and stat.id == effects.HEALTH_STAT:  # no roll reads the maximum
        notation = parse_notation(modifier)
        public_label = SECRET_EFFECT_LABEL if has_secret_source(campaign, template) else None
        modifier = context.roller.make_roll(
            RollRequest(
                targets[0], label, notation, expand_notation=notation.format_breakdown, public_label=public_label
            )
        )
    if stat and isinstance(modifier, str):
        template = replace(template, dice_modifiers=frozendict({stat.id: modifier}))
    elif stat and isinstance(modifier, int):
        template = replace(template, modifiers=frozendict({stat.id: modifier}))
    elif row := context.rulebook.conditions.get(label):
        template = replace(template, modifiers=frozendict(row.modifiers), origin=row.origin)
    if triggers:
        variables = _read_source_traits(context, source, triggers) if source else template.variables
        template = replace(template, triggers=tuple(trigger.text for trigger in triggers), variables=variables)
    default_expiration = effects.UNTIL_FIGHT_END if campaign.fight.order else effects.UNTIL_SCENE_END
    is_label_only = not (condition or stat or triggers or stack_count)
    can_be_state_condition = is_label_only and expiration in (default_expiration, effects.UNTIL_REMOVED)
    for character in targets:
        if can_be_state_condition and game.apply_state_condition(context, character, label):
            continue
        labels = {normalize_name(effect.label): effect.label for effect in campaign.list_effects(character)}
        effect = replace(
            template,
            target_id=character.id,
            label=labels.get(normalize_name(label), label),
            expiration=expiration or game.get_condition_duration(campaign, character, label) or effects.UNTIL_REMOVED,
        )
        effects.add_effect(context, effect)
        if stat:
            text = redact_text(character, f" has {format_signed(modifier)} to {stat.label}", " feels it")
            with context.log.restrict_audience(effects.get_audience(campaign, effect)):
                context.log.add_message(character, text, ".")
        context.emit_event(EffectExtended(replace(effect, triggers=()), effect))


def clear_effect(context: AnyContext) -> None:
    campaign = context.campaign
    affected = list(filter(campaign.list_effects, campaign.list_characters_in_order()))
    if not affected:
        raise RuleError("Nobody has an effect to end.", code="no_effects")
    with context.prompter.open_form("clear", "End an effect") as form:
        targets = form.select_characters(candidates=affected, exclusion_reason="has no effect to end.")
        labels = list({effect.label: None for character in targets for effect in campaign.list_effects(character)})
        # A single effect is the default, which a second option would make the line name.
        offers_all = len(labels) > 1 or context.command.arguments.get("label") == _ALL_EFFECTS.id
        label = form.select_option("label", "Effect", [*labels, _ALL_EFFECTS] if offers_all else labels, required=True)
    for character in targets:
        for effect in campaign.list_effects(character):
            if label in (effect.label, _ALL_EFFECTS.id):
                effects.end_effect(context, effect)


def spend_effect_stack(context: AnyContext) -> None:
    """Spend a stack by hand, for an effect that no rule consumes."""
    campaign = context.campaign
    candidates = [
        character
        for character in campaign.list_characters_in_order()
        if any(effect.stack_count for effect in campaign.list_effects(character))
    ]
    if not candidates:
        raise RuleError("Nobody has an effect with stacks.", "Give one with “effect”.", code="no_stacks")
    with context.prompter.open_form("spend", "Use a stack") as form:
        character = form.select_character(candidates=candidates)
        # Of several effects with one label, the newest is spent.
        effects_by_label = {effect.label: effect for effect in campaign.list_effects(character) if effect.stack_count}
        effect = effects_by_label[form.select_option("label", "Effect", effects_by_label, required=True)]
    effects.spend_stack(context, effect)
    if remaining := campaign.get_entity(EFFECTS, effect.id):
        with context.log.restrict_audience(effects.get_audience(campaign, effect)):
            stacks_text = format_count(remaining.stack_count or 0, "stack")
            context.log.add_message(character, f": {effect.label} is used, {stacks_text} left.")


COMMANDS = (
    CommandDefinition(
        "effect",
        "NAME LABEL [N rounds]",
        "Put a condition, or an effect of your own, on someone",
        add_effect,
        ("target", "label+"),
        (("rounds", r"(?:for )?(\S*\d) ?(?:round|turn)s?"), ("time", _TIME_PATTERN), ("stacks", COUNT_PATTERN)),
        key="e",
    ),
    CommandDefinition("clear", "NAME LABEL", "End an effect", clear_effect, ("target", "label+"), key="E"),
    CommandDefinition(
        "spend",
        "NAME LABEL",
        "Take one stack off an effect",
        spend_effect_stack,
        ("target", "label+"),
        key="_",
        yields_prefix=True,
    ),
)
