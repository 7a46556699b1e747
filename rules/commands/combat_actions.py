"""Commands for attacks, powers, damage, healing and meters."""

from collections.abc import Sequence

from tableside.rules.commands import consumables, group_attack
from tableside.rules.engine import effects, wallet
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import SHEETS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import Meter
from tableside.rules.engine.log_entry import EVERYONE, GM_ONLY
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.requests import defer_gain
from tableside.rules.errors import RuleError
from tableside.rules.sheet.purchases import MAX_STEPS, force_rating, list_raising_traits
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import format_list, normalize_name
lazy from tableside.rules.powers.power_rules import get_power_rules

_TRAIT_PREFIX = "trait:"
_SHIELD = Option("shield", "shield", "temporary health")


def use_power(context: AnyContext) -> None:
    if consumables.is_consumable_name(context, context.command.arguments.get("power", "")):
        consumables.use_consumable(context)
    else:
        context.game.use_power(context)


def _ask_amount(form: Form, kinds: Sequence[Option]) -> tuple[list[Character], int, str]:
    return form.select_characters(), form.read_number("amount", "Amount", 0), form.select_option("kind", "Kind", kinds)


def deal_damage(context: AnyContext) -> None:
    with context.prompter.open_form("amount", "Damage") as form:
        targets, amount, kind = _ask_amount(form, context.game.damage_kinds)
        meets_armor = form.read_flag("armor", "Less armor")
    for character in targets:
        armor = get_power_rules(context.game).get_armor(context.campaign, character, kind) if meets_armor else 0
        if meets_armor:
            with context.log.restrict_audience(GM_ONLY if character.is_concealed else EVERYONE):
                context.log.add_message(character, f"'s armor stops {min(armor, amount)} of {amount}.")
        context.game.apply_damage(context, character, max(0, amount - armor), kind)


def heal_character(context: AnyContext, character: Character, amount: int, kind: str) -> None:
    if all(option.id != kind for option in context.game.heal_kinds):
        effects.add_temporary_health(context, character, amount)
    else:
        context.game.apply_healing(context, character, amount, kind)


def heal_characters(context: AnyContext) -> None:
    game = context.game
    has_own_shield = any(option.id == _SHIELD.id for option in game.heal_kinds)
    with context.prompter.open_form("amount", "Heal") as form:
        targets, amount, kind = _ask_amount(form, game.heal_kinds if has_own_shield else [*game.heal_kinds, _SHIELD])
    for character in targets:
        if not defer_gain(context, character, "healing", amount, kind):
            heal_character(context, character, amount, kind)


def _list_settable(context: AnyContext, character: Character) -> list[Option]:
    meters = [Option(meter.key, meter.label) for meter in context.game.list_meters(context.campaign, character)]
    meter_names = {normalize_name(name) for meter in meters for name in (meter.id, meter.label)}
    return meters + [
        Option(
            _TRAIT_PREFIX + key,
            f"Rated {trait.label}" if normalize_name(trait.label) in meter_names else trait.label,
            trait.section,
        )
        for key, trait in validate_sheet(context.campaign.builder, context.campaign.get_sheet(character)).traits.items()
        if trait.kind == "rating"
    ]


def _set_trait(context: AnyContext, character: Character, key: str, value: int) -> None:
    validation = validate_sheet(context.campaign.builder, wallet.merge_money(context, character))
    trait = validation.traits.get(key)
    if trait is None:
        raise RuleError(f"{character.name} has no such trait. Set it for the others alone.")
    if not min(0, trait.minimum) <= value <= max(trait.maximum, MAX_STEPS):
        raise RuleError(f"{trait.label} can be set from {min(0, trait.minimum)} to {max(trait.maximum, MAX_STEPS)}.")
    context.campaign.put_entity(SHEETS, character.id, force_rating(context.campaign.builder, validation, key, value))
    context.log.add_message(
        character,
        redact_text(character, f": {trait.label} set from {validation.sheet[key]} to {value} by the GM", " is changed"),
        ".",
    )


def _suggest_raising(context: AnyContext, character: Character, meter: Meter) -> str:
    builder = context.campaign.builder
    validation = validate_sheet(builder, context.campaign.get_sheet(character))
    labels = [f"“{trait.label}”" for trait in list_raising_traits(builder, validation, meter.key, meter.label)]
    return f"For more, raise {format_list(labels[:4])} on the sheet." if labels else "No trait raises it directly."


def set_meter(context: AnyContext) -> None:
    game = context.game
    with context.prompter.open_form("set", "Set a meter") as form:
        targets = form.select_characters()
        key = form.select_option("meter", "Meter or trait", _list_settable(context, targets[0]), required=True)
        value = form.read_absolute_number("value", "Value", -999_999)
    for character in targets:
        if key.startswith(_TRAIT_PREFIX):
            _set_trait(context, character, key.removeprefix(_TRAIT_PREFIX), value)
            continue
        meter = next((meter for meter in game.list_meters(context.campaign, character) if meter.key == key), None)
        if meter is None:
            raise RuleError(f"{character.name} has no such meter. Set it for the others alone.")
        upper_limit = meter.maximum if meter.upper_limit is None else meter.upper_limit
        if not meter.lower_limit <= value <= upper_limit:
            raise RuleError(
                f"{character.name}'s {meter.label} goes from {meter.lower_limit} to {upper_limit}.",
                _suggest_raising(context, character, meter) if value > upper_limit else "",
                code="out_of_range",
            )
        game.set_meter(context, character, key, value)
        context.log.add_message(
            character, f": {meter.label} set", redact_text(character, f" from {meter.current_value} to {value}"), "."
        )


COMMANDS = (
    CommandDefinition(
        "attack",
        "TARGET",
        "Attack with whoever's turn it is",
        group_attack.run_attack,
        ("target+",),
        key="a",
        allows_players=True,
    ),
    CommandDefinition(
        "use", "POWER [TARGET]", "Use a power", use_power, ("power", "target+"), key="p", allows_players=True
    ),
    CommandDefinition(
        "damage",
        "NAME N [KIND]",
        "Deal damage; armour counts only with armor=yes",
        deal_damage,
        ("target", "amount", "kind"),
        key="d",
    ),
    CommandDefinition(
        "heal", "NAME N [KIND]", "Heal", heal_characters, ("target", "amount", "kind"), key="h", allows_players=True
    ),
    CommandDefinition(
        "set",
        "NAME METER N",
        "Set a meter or a trait; nothing is paid and nothing follows",
        set_meter,
        ("target", "meter", "value"),
        key="=",
    ),
)
