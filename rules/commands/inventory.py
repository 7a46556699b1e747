"""Commands for inventory, money, and the GM's memo on a character."""

from tableside.rules.engine import wallet
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import BELONGINGS, Belongings, Character
from tableside.rules.engine.equipment_hints import suggest_equipping
from tableside.rules.engine.form import Form
from tableside.rules.engine.number_input import COUNT_PATTERN
from tableside.rules.engine.requests import defer_gain
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import MAX_NUMBER, match_name, normalize_name, parse_name

_COUNT_PATTERNS = (("count", COUNT_PATTERN),)


def _get_belongings(context: AnyContext, character: Character) -> Belongings:
    return context.campaign.get_entity(BELONGINGS, character.id) or Belongings()


def _exclude_source(characters: list[Character], source: Character | None) -> list[Character]:
    if source and characters == [source]:
        raise RuleError(f"{source.name} is both giver and recipient.", "Name someone else.", code="self_target")
    return [character for character in characters if character != source]


def _find_item(context: AnyContext, character: Character, input_text: str) -> str:
    items = list(_get_belongings(context, character).items)
    return match_name(input_text, items, lambda name: (name,), f"item of {character.name}'s")


def change_quantity(context: AnyContext, character: Character, item: str, change: int) -> None:
    belongings = _get_belongings(context, character)
    item = next((name for name in belongings.items if normalize_name(name) == normalize_name(item)), item)
    remaining = belongings.items.get(item, 0) + change
    if remaining < 0:
        raise RuleError(
            f"{character.name} has only {belongings.items[item]} of {item}.",
            "Take fewer.",
            code="insufficient_quantity",
        )
    items = {name: quantity for name, quantity in (belongings.items | {item: remaining}).items() if quantity}
    context.campaign.put_entity(BELONGINGS, character.id, replace(belongings, items=items))
    description = f"{item} ×{abs(change)}" if abs(change) > 1 else item
    context.log.add_message(
        character,
        " gets " if change > 0 else " gives up ",
        redact_text(character, f"{description} ({remaining} now)", "something"),
        ".",
    )
    if change > 0 and (remedy := suggest_equipping(context.campaign, character, item)):
        with context.log.restrict_audience(tuple(filter(None, [character.owner_id]))):
            context.log.add_message(character, f" only carries it. {remedy}")


def _read_item(context: AnyContext, form: Form, owner: Character) -> tuple[str, int]:
    """Return an item's name and a count. The items of `owner` are offered."""
    input_text = form.read_text("item", "Item", required=True, hints=list(_get_belongings(context, owner).items))
    return input_text, form.read_number("count", "How many", 1, MAX_NUMBER, 1)


def give_item(context: AnyContext) -> None:
    with context.prompter.open_form("give", "Give an item") as form:
        source = form.find_source_character("From")
        characters = form.select_characters(label="Character")
        input_text, count = _read_item(context, form, source or characters[0])
        form.move_field_to_end("from")
    recipients = _exclude_source(characters, source)
    item = _find_item(context, source, input_text) if source else parse_name(input_text)
    if source:
        change_quantity(context, source, item, -count * len(recipients))
    for character in recipients:
        if source or not defer_gain(context, character, "item", count, item):
            change_quantity(context, character, item, count)


def take_item(context: AnyContext) -> None:
    with context.prompter.open_form("take", "Take an item") as form:
        characters = form.select_characters(label="Character")
        input_text, count = _read_item(context, form, characters[0])
    for character in characters:
        change_quantity(context, character, _find_item(context, character, input_text), -count)


def _split_amount(amount: int, share_count: int) -> list[int]:
    """Return shares that add up to `amount`. The first ones take the remainder, one unit each."""
    share, remainder = divmod(abs(amount), share_count)
    return [(share + (index < remainder)) * (-1 if amount < 0 else 1) for index in range(share_count)]


def add_money(context: AnyContext, character: Character, amount: int, loss_verb: str = "spends") -> None:
    wallet.add_money(context, character, amount)
    balance = wallet.get_balance(context.campaign, character)
    text = f"{balance.format_price(abs(amount) * 10**balance.decimal_places)} ({balance.remaining_text} now)"
    verb = loss_verb if amount < 0 else "gains"
    context.log.add_message(character, f" {verb} ", redact_text(character, text, "money"), ".")


def change_money(context: AnyContext) -> None:
    with context.prompter.open_form("money", "Money") as form:
        source = form.find_source_character("From")
        characters = form.select_characters(label="Character")
        label, minimum = ("Amount", 1) if source else ("Gained (or, with -, spent)", -MAX_NUMBER)
        amount = form.read_number("amount", label, minimum)
        can_split = len(characters) > 1 or "split" in context.command.arguments
        is_split = can_split and form.read_flag("split", "Split between them")
        form.move_field_to_end("from")
    amounts = _split_amount(amount, len(characters)) if is_split else [amount] * len(characters)
    amounts_by_character = dict(zip(characters, amounts, strict=True))
    recipients = _exclude_source(characters, source)  # the source keeps their own share
    if source:
        add_money(context, source, -sum(amounts_by_character[each] for each in recipients), "pays")
    for character in recipients:
        share = amounts_by_character[character]
        if source or share <= 0 or not defer_gain(context, character, "money", share):
            add_money(context, character, share)


def set_memo(context: AnyContext) -> None:
    with context.prompter.open_form("memo", "Private note") as form:
        character = form.select_character(label="Character")
        memo = form.read_text(
            "text", "Note", "" if context.command.skip_first_form else _get_belongings(context, character).memo
        )
    context.campaign.put_entity(BELONGINGS, character.id, replace(_get_belongings(context, character), memo=memo))
    context.log.add_gm_message(f"Note on {character.name}: {memo or 'cleared.'}")


COMMANDS = (
    CommandDefinition(
        "give",
        "NAME ITEM [xN] [from=OTHER]",
        "Add to an inventory",
        give_item,
        ("target", "item+"),
        _COUNT_PATTERNS,
        "G",
        "table",
        True,
        counted_field="item",
    ),
    CommandDefinition(
        "take",
        "NAME ITEM [xN]",
        "Take from an inventory",
        take_item,
        ("target", "item+"),
        _COUNT_PATTERNS,
        "T",
        "table",
        True,
        counted_field="item",
    ),
    CommandDefinition(
        "money",
        "NAME N [from=OTHER] [split=yes]",
        "Gain money, or with -N spend it",
        change_money,
        ("target", "amount"),
        key="$",
        topic="table",
        allows_players=True,
    ),
    CommandDefinition(
        "memo",
        "NAME [TEXT]",
        "Keep a private note on someone's card; without TEXT, clear it",
        set_memo,
        ("target", "text+"),
        key="M",
        topic="note",
    ),
)
