"""Declaring equipment retroactively: free from the bin (Undeclared Bulk) or from the purse (Undeclared Purchased)."""

from typing import NamedTuple

from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import SHEETS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.combatant import Combatant, GameContext, get_combatant
from tableside.rules.games.anomaly.equipment import format_credits, format_kilograms
from tableside.rules.games.anomaly.undeclared_items import BIN_USED_KEY, PURSE_USED_KEY, UndeclaredItem, get_used_amount
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat
from tableside.rules.text import MAX_NUMBER, normalize_name, parse_name

MAX_ITEM_COUNT = 999


class ItemRequest(NamedTuple):
    character: Character
    item: UndeclaredItem
    unit_price: int
    """In tenths of a credit."""


def _get_used_bulk_grams(combatant: Combatant) -> int:
    return equipment.convert_to_grams(get_used_amount(combatant.profile.sheet, BIN_USED_KEY))


def _get_used_credit_tenths(combatant: Combatant) -> int:
    return equipment.convert_to_tenths(get_used_amount(combatant.profile.sheet, PURSE_USED_KEY))


def _get_remaining_bulk_grams(combatant: Combatant) -> int:
    return max(0, 1000 * combatant.profile.bulk_limit - _get_used_bulk_grams(combatant))


def _get_remaining_credit_tenths(combatant: Combatant) -> int:
    return max(0, 10 * combatant.settings.undeclared_credits - _get_used_credit_tenths(combatant))


def _get_remaining_load_grams(combatant: Combatant) -> int:
    return max(0, 1000 * combatant.profile.declared_load - combatant.profile.carried_grams)


def list_allowance_stats(combatant: Combatant) -> list[DerivedStat]:
    return [
        DerivedStat(
            "Bin",
            f"{format_kilograms(_get_remaining_bulk_grams(combatant))} kg",
            origin="text",
            long_label="Undeclared bulk left",
        ),
        DerivedStat(
            "Purse",
            f"{format_credits(_get_remaining_credit_tenths(combatant))} cr",
            origin="text",
            long_label="Undeclared credits left",
        ),
    ]


def list_equipment_stats(combatant: Combatant) -> list[DerivedStat]:
    """In a fight, omit the bin and the purse to leave room for the rolls. Their forms still show them."""
    profile, items = combatant.profile, combatant.profile.undeclared_items
    return [
        DerivedStat("Kg", f"{format_kilograms(profile.carried_grams)}/{profile.declared_load}", profile.carry_capacity),
        *([] if combatant.is_in_fight else list_allowance_stats(combatant)),
        *([DerivedStat("Pulled", ", ".join(item.label for item in items))] if items else []),
    ]


def _require_decimal(text: str, label: str) -> float:
    number = equipment.parse_decimal(text)
    if number is None or number > MAX_NUMBER:
        raise RuleError(f"{label} needs a number such as 2 or 0.5, not “{text}”.", code="invalid_number")
    return number


def _select_owner(context: GameContext, form: Form) -> Character:
    """If the GM opens the form by its key, the owner is the focused character and the field is omitted."""
    command = context.command
    if command.focus_ids and context.seat.is_gm and "target" not in command.arguments:
        character = context.campaign.get_character(command.focus_ids[0])
    else:
        character = form.select_character(label="Character")
    if context.campaign.get_profile(character).is_quick_npc:
        raise RuleError(f"{character.name} is a quick NPC, with no bin or purse.", "Use “give”.", code="quick_npc")
    return character


def _ask_item_request(context: GameContext, form: Form, is_purchase: bool) -> ItemRequest:
    """A rulebook item has a weight and a price; for any other item the form asks for them."""
    character = _select_owner(context, form)
    combatant = get_combatant(context.campaign, character)
    remaining_text = f"{format_kilograms(_get_remaining_bulk_grams(combatant))} kg"
    if is_purchase:
        credits, load = _get_remaining_credit_tenths(combatant), _get_remaining_load_grams(combatant)
        remaining_text = f"{format_credits(credits)} credits, {format_kilograms(load)} kg"
    if context.seat.knows_numbers(character):
        form.title += f": {character.name} has {remaining_text} left"
    items_by_name = {
        normalize_name(name): item for name, item in context.rulebook.items.items() if item is not combatant.stats.fists
    }
    bulk_items = [row for row in items_by_name.values() if row.carried and row.credits <= combatant.settings.bulk_price]
    hints = [row.name for row in (items_by_name.values() if is_purchase else bulk_items)]
    name = form.read_text("item", "Item", required=True, hints=hints)
    count = form.read_number("count", "How many", 1, MAX_ITEM_COUNT, 1)
    if row := items_by_name.get(normalize_name(name)):
        form.submit()
        if not is_purchase:
            context.require_rule(
                row.kg or row.carried, f"{row.name} has no weight to count.", "Buy it instead.", code="no_weight"
            )
        item = UndeclaredItem(row.name, count, equipment.get_carried_grams(row), True)
        return ItemRequest(character, item, equipment.compute_price(row, combatant.profile.armor_cost_factor))
    weight_text = form.read_text("kg", "Kg each", required=True)
    price_text = form.read_text("credits", "Credits each", "" if is_purchase else "0", required=True)
    form.submit()
    owned_names = (item.name for item in combatant.profile.undeclared_items)
    name = next((each for each in owned_names if normalize_name(each) == normalize_name(name)), parse_name(name))
    item = UndeclaredItem(name, count, equipment.convert_to_grams(_require_decimal(weight_text, "The weight")), False)
    return ItemRequest(character, item, equipment.convert_to_tenths(_require_decimal(price_text, "The price")))


def _change_item_count(
    context: GameContext, character: Character, item: UndeclaredItem, count_delta: int, updated_choices: dict[str, str]
) -> None:
    sheet = context.campaign.get_sheet(character)
    count = min(sheet[item.key] + count_delta, MAX_NUMBER)
    after = replace(sheet.with_rating(item.key, count), choices=sheet.choices | updated_choices)
    after = context.campaign.builder.reconcile_edit(sheet, after)
    if context.campaign.fight.round and after.choices.get("weapon") != sheet.choices.get("weapon"):
        # A new main weapon must still be drawn.
        combatant = get_combatant(context.campaign, character)
        context.campaign.set_state(character, replace(combatant.state, wielded_weapon=combatant.stats.weapon.name))
    context.campaign.put_entity(SHEETS, character.id, after)


def run_bulk(context: GameContext) -> None:
    with context.prompter.open_form("bulk", "Undeclared Bulk") as form:
        character, item, unit_price = _ask_item_request(context, form, is_purchase=False)
    combatant = get_combatant(context.campaign, character)
    max_price, available_grams = (
        equipment.convert_to_tenths(combatant.settings.bulk_price),
        _get_remaining_bulk_grams(combatant),
    )
    context.require_rule(
        unit_price <= max_price,
        f"{item.name} costs {format_credits(unit_price)} credits, "
        f"and the bin holds nothing over {format_credits(max_price)}.",
        "Buy it with “undeclared”.",
        code="bulk_price_limit",
    )
    context.require_rule(
        item.total_grams <= available_grams,
        f"That weighs {format_kilograms(item.total_grams)} kg and "
        f"{character.name}'s bin has {format_kilograms(available_grams)} kg left.",
        code="bulk_weight_limit",
    )
    used_text = format_kilograms(_get_used_bulk_grams(combatant) + item.total_grams)
    _change_item_count(context, character, item, item.count, {BIN_USED_KEY: used_text})
    remaining_grams = _get_remaining_bulk_grams(get_combatant(context.campaign, character))
    remaining_text = redact_text(character, f" ({format_kilograms(remaining_grams)} kg left)")
    context.log.add_message(character, f" pulls from the bin: {item.label}", remaining_text, ".", origin="text")


def run_purchase(context: GameContext) -> None:
    with context.prompter.open_form("undeclared", "Undeclared Purchased") as form:
        character, item, unit_price = _ask_item_request(context, form, is_purchase=True)
    combatant, cost = get_combatant(context.campaign, character), unit_price * item.count
    available_credits, available_grams = _get_remaining_credit_tenths(combatant), _get_remaining_load_grams(combatant)
    context.require_rule(
        cost <= available_credits,
        f"That costs {format_credits(cost)} credits and {character.name} has "
        f"{format_credits(available_credits)} undeclared.",
        code="purse_limit",
    )
    context.require_rule(
        item.total_grams <= available_grams,
        f"That weighs {format_kilograms(item.total_grams)} kg, and {character.name}'s load of "
        f"{combatant.profile.declared_load} kg has room for {format_kilograms(available_grams)}.",
        code="load_limit",
    )
    used_text = format_credits(_get_used_credit_tenths(combatant) + cost)
    _change_item_count(context, character, item, item.count, {PURSE_USED_KEY: used_text})
    remaining_text = redact_text(character, f" ({format_credits(max(0, available_credits - cost))} credits left)")
    origin = context.rulebook.get_setting_origin("undeclared_credits", "text")
    context.log.add_message(character, f" turns out to own: {item.label}", remaining_text, ".", origin=origin)


def run_ditch(context: GameContext) -> None:
    owners = [
        character
        for character in context.permissions.list_controlled()
        if context.campaign.get_profile(character).undeclared_items
    ]
    if not owners:
        raise RuleError(
            "Nobody holds undeclared equipment.", "Other gear is changed on the sheet.", code="no_undeclared_items"
        )
    with context.prompter.open_form("ditch", "Use up or leave behind") as form:
        character = form.select_character(label="Character", candidates=owners)
        item = form.select_item(
            "item",
            "Item",
            context.campaign.get_profile(character).undeclared_items,
            lambda owned_item: Option(owned_item.key, owned_item.name, f"×{owned_item.count}"),
            required=True,
        )
        count = form.read_number("count", "How many", 1, item.count, 1)
    _change_item_count(context, character, item, -count, {})
    context.log.add_message(character, f" no longer has {replace(item, count=count).label}.")
