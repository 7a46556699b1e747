"""Commands that buy traits, end creation, and award experience."""

from typing import Any

from tableside.rules.dice.symbols import normalize_symbols
from tableside.rules.engine import wallet
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import REQUESTS, SHEETS, Character, Request
from tableside.rules.engine.form import Form
from tableside.rules.engine.number_input import parse_amount
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.requests import defer_gain, list_requests, needs_approval, submit_request
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet import purchases
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Trait
from tableside.rules.sheet.validation import ValidationResult, validate_sheet
from tableside.rules.text import MAX_NUMBER, format_list, normalize_name, parse_name
from tableside.rules.views.secret_rows import get_seat_builder


def _get_builder(context: AnyContext) -> CharacterBuilder[Any]:
    return get_seat_builder(context.campaign, context.seat)


def _parse_rating(context: AnyContext, validation: ValidationResult, trait: Trait, text: str) -> int:
    """Return the new rating for `text`: "5" is absolute, "+1" and "-1" are relative, and "max" is the highest legal."""
    current_value = validation.sheet[trait.key]
    if normalize_name(text) == "max":
        return max(
            purchases.find_max_rating(_get_builder(context), validation, trait), min(current_value + 1, trait.maximum)
        )
    if normalize_name(text) in ("yes", "no"):
        return int(normalize_name(text) == "yes")
    amount = parse_amount(text.removeprefix("="), trait.label, -MAX_NUMBER, MAX_NUMBER)
    number = amount if isinstance(amount, int) else context.roller.roll_amount(amount)
    new_value = current_value + number if normalize_symbols(text).startswith(("+", "-")) else number
    if new_value < min(trait.minimum, 0):
        raise RuleError(f"{trait.label} cannot go below {trait.minimum}.", code="below_minimum")
    return new_value


def _read_trait_value(form: Form, validation: ValidationResult, trait: Trait) -> str:
    current_value = validation.sheet.choices.get(trait.key, "")
    if trait.kind == "choice":
        options = [Option(option, option or "none") for option in trait.options]
        return form.select_option("value", trait.label, options, current_value, required=True)
    if trait.kind == "text":
        return form.read_text("value", trait.label, current_value, hints=trait.options)
    return form.read_text("value", "Name" if trait.kind == "new" else "Rating", required=True)


def _create_trait(context: AnyContext, validation: ValidationResult, row: Trait, name: str) -> Trait:
    key = row.key + parse_name(name)
    if any(normalize_name(other) == normalize_name(key) for other in validation.traits):
        raise RuleError(f"“{name}” is already on the sheet. Raise it there.", code="duplicate_trait")
    trait = validate_sheet(_get_builder(context), validation.sheet.with_rating(key, 1)).traits.get(key)
    if trait is None:
        raise RuleError(f"“{name}” does not fit here. {row.note}", code="invalid_trait_name")
    return trait


def buy_trait(context: AnyContext) -> None:
    with context.prompter.open_form("buy", "Change the sheet") as form:
        character = form.select_character(label="Character")
        validation = validate_sheet(_get_builder(context), wallet.merge_money(context, character))
        # The builder answers with a key, which saves an option for each of perhaps thousands of traits.
        action = context.prompter.action
        answered = validation.traits.get(action.answers.get("buy.trait", "")) if action.confirmed_forms else None
        rows = [answered] if answered else validation.traits.values()
        trait = form.select_item("trait", "Trait", rows, lambda trait: Option(trait.key, trait.label), required=True)
        text = _read_trait_value(form, validation, trait)
    new_value: int | str = text
    if trait.kind == "new":
        trait, new_value = _create_trait(context, validation, trait, text), 1
    elif trait.kind == "rating":
        new_value = _parse_rating(context, validation, trait, text)
    old_value = (
        validation.sheet.choices.get(trait.key, "") if isinstance(new_value, str) else validation.sheet[trait.key]
    )
    if new_value == old_value:
        raise RuleError(
            f"{trait.label} is already {new_value if new_value != '' else 'blank'}.", code="value_unchanged"
        )
    money = context.game.get_wallet(validation.sheet)
    if money and trait.key == money.rating_key and isinstance(new_value, int):
        gain = new_value - validation.sheet[trait.key]
        if gain > 0 and defer_gain(context, character, "money", gain):
            return
    quote = purchases.quote_purchase(_get_builder(context), validation, trait, new_value)
    if isinstance(new_value, int) and needs_approval(context) and _is_free_gain(validation, quote, trait.key):
        _request_rating(context, character, trait, new_value)
    else:
        _change_trait(context, character, trait, quote, old_value, new_value)


def _is_free_gain(before: ValidationResult, quote: purchases.PurchaseQuote, key: str) -> bool:
    """Return whether `quote` legally raises a rating in play, and draws on no budget: a level, or an artifact."""
    after, spent = quote.validation, {budget.name: budget.spent for budget in before.budgets}
    is_paid = any(budget.spent > spent.get(budget.name, 0) for budget in after.budgets)
    return before.sheet.is_locked and after.sheet[key] > before.sheet[key] and not (is_paid or quote.objections)


def _request_rating(context: AnyContext, character: Character, trait: Trait, rating: int) -> None:
    """The request replaces an earlier one for the same trait."""
    for request in list_requests(context.campaign, context.seat):
        if (request.kind, request.character_id, request.detail) == ("trait", character.id, trait.key):
            context.campaign.put_entity(REQUESTS, request.id, None)
    label = trait.label if trait.is_checkbox else f"{trait.label} {rating}"
    summary = f"{label} for {context.seat.get_display_name(character)}"
    submit_request(context, "trait", summary, character.id, rating, trait.key)


def grant_rating(context: AnyContext, character: Character, request: Request) -> None:
    builder, key, rating = context.campaign.builder, request.detail, request.amount
    validation = validate_sheet(builder, wallet.merge_money(context, character))
    # A trait that the player named exists only once it has a rating.
    if not (trait := validate_sheet(builder, validation.sheet.with_rating(key, rating)).traits.get(key)):
        raise RuleError(f"The trait of {request.summary} no longer exists.", "Deny it.", code="unknown_name")
    rating = max(rating, validation.sheet[key])
    quote = purchases.quote_purchase(builder, validation, trait, rating)
    _change_trait(context, character, trait, quote, validation.sheet[key], rating)


def _change_trait(
    context: AnyContext,
    character: Character,
    trait: Trait,
    quote: purchases.PurchaseQuote,
    old_value: int | str,
    new_value: int | str,
) -> None:
    _apply_purchase(context, character, quote)
    price = f" ({quote.price_text})" if quote.price_text else ""
    old_text, new_text = (str(value) or "none" for value in (old_value, new_value))
    change = f": {trait.label} {old_text} → {new_text}{price}"
    context.log.add_message(character, redact_text(character, change, " is changed"), ".")


def _apply_purchase(context: AnyContext, character: Character, quote: purchases.PurchaseQuote) -> None:
    context.require_rule(not quote.objections, quote.rejection_message, code=quote.rejection_code)
    context.campaign.put_entity(SHEETS, character.id, quote.build_sheet())


def lock_sheet(context: AnyContext) -> None:
    with context.prompter.open_form("lock", "End creation") as form:
        character = form.select_character(label="Character")
        validation = validate_sheet(_get_builder(context), wallet.merge_money(context, character))
        # In a game with an advancement currency, unspent creation points are lost.
        if unspent := _get_builder(context).currency and not validation.sheet.is_locked and validation.unspent_labels:
            form.add_warning(f"These are unspent, and will be lost: {format_list(unspent, 'and')}.")
    if context.campaign.get_sheet(character).is_locked:
        raise RuleError(f"{character.name} is already in play. “unlock” goes back to creation.", code="already_locked")
    _apply_purchase(context, character, purchases.quote_lock(_get_builder(context), validation))
    context.log.add_message(character, " is ready to play.")


def unlock_sheet(context: AnyContext) -> None:
    with context.prompter.open_form("unlock", "Back to creation") as form:
        character = form.select_character(label="Character")
    sheet = context.campaign.get_sheet(character)
    if not sheet.is_locked or sheet.creation_method == "quick":
        raise RuleError(f"{character.name} can already be changed freely.", code="already_unlocked")
    if sheet.ledger:
        raise RuleError(
            f"{character.name} has spent experience. Refund those purchases first.", code="experience_spent"
        )
    context.campaign.put_entity(SHEETS, character.id, replace(sheet, is_locked=False, forgiven_overspend=frozendict()))
    context.log.add_message(character, " is back in creation.")


def award_experience(context: AnyContext) -> None:
    party = [character for character in context.campaign.list_characters() if character.is_hero]
    party = list(filter(context.seat.can_control, party))
    with context.prompter.open_form("award", "Award experience") as form:
        default_amount = context.game.get_default_award(context.rulebook)
        minimum = -MAX_NUMBER if context.seat.is_gm else 1
        amount = form.read_number("amount", context.game.award_label, minimum, default=default_amount)
        characters = form.select_characters(label="Character", default=party, required=not party)
    for character in characters:
        if not defer_gain(context, character, "experience", amount):
            context.game.award_experience(context, character, amount)


COMMANDS = (
    CommandDefinition(
        "buy",
        "NAME TRAIT VALUE",
        "Change a sheet: a rating such as 5, +1, -1 or max, or a choice",
        buy_trait,
        ("target", "trait+", "value"),
        topic="build",
        allows_players=True,
    ),
    CommandDefinition(
        "lock",
        "NAME",
        "End creation; later purchases are priced as advancement",
        lock_sheet,
        ("target+",),
        topic="build",
        allows_players=True,
    ),
    CommandDefinition("unlock", "NAME", "Go back to creation", unlock_sheet, ("target+",), topic="build"),
    CommandDefinition(
        "award",
        "N [NAME]",
        "Give experience to the party, or to one character",
        award_experience,
        ("amount", "target+"),
        topic="build",
        allows_players=True,
    ),
)
