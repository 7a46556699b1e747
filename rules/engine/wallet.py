"""A character's money: in `Belongings`, or on the sheet in a game whose gear is bought with it."""

from typing import NamedTuple

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import BELONGINGS, SHEETS, Belongings, Character
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Budget, Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import MAX_NUMBER


class Holdings(NamedTuple):
    sheet: Sheet
    belongings: Belongings


def get_holdings(campaign: AnyCampaignState, character: Character) -> Holdings:
    """Return the sheet and belongings, with `Belongings.money` moved to the sheet's wallet if the game has one.

    Format 1 kept the two apart. Merging on each read also covers its undo history and its files.
    """
    sheet, belongings = (campaign.get_sheet(character), campaign.get_entity(BELONGINGS, character.id) or Belongings())
    if not belongings.money or not (wallet := campaign.game.get_wallet(sheet)):
        return Holdings(sheet, belongings)
    total = sheet[wallet.rating_key] + belongings.money
    rating = max(-MAX_NUMBER, min(MAX_NUMBER, total))
    return Holdings(sheet.with_rating(wallet.rating_key, rating), replace(belongings, money=total - rating))


def merge_money(context: AnyContext, character: Character) -> Sheet:
    """Store the result of `get_holdings`, and return its sheet."""
    sheet, belongings = get_holdings(context.campaign, character)
    if sheet is not context.campaign.get_sheet(character):
        context.campaign.put_entity(SHEETS, character.id, sheet)
        context.campaign.put_entity(BELONGINGS, character.id, belongings)
    return sheet


def has_money(campaign: AnyCampaignState, character: Character) -> bool:
    """Return whether `character` has money that a fresh copy would not have."""
    sheet, belongings = get_holdings(campaign, character)
    return bool(belongings.money) or reset_money(campaign, sheet) != sheet


def reset_money(campaign: AnyCampaignState, sheet: Sheet) -> Sheet:
    """Return `sheet` without the money gained in play, except the amount that its gear needs."""
    wallet = campaign.game.get_wallet(sheet)
    if wallet is None or not sheet[wallet.rating_key]:
        return sheet
    budget = wallet.find_budget(validate_sheet(campaign.builder, sheet).budgets)
    surplus: int = (budget.total - budget.spent) // 10**budget.decimal_places
    required = max(0, min(MAX_NUMBER, sheet[wallet.rating_key] - surplus))
    return sheet.with_rating(wallet.rating_key, required)


def get_balance(campaign: AnyCampaignState, character: Character) -> Budget:
    """Return a budget whose `total - spent` is the money that `character` can spend."""
    sheet, belongings = get_holdings(campaign, character)
    if (wallet := campaign.game.get_wallet(sheet)) is None:
        return Budget("in money", 0, belongings.money)
    budget = wallet.find_budget(validate_sheet(campaign.builder, sheet).budgets)
    return replace(budget, total=budget.total + belongings.money * 10**budget.decimal_places)


def add_money(context: AnyContext, character: Character, amount: int) -> None:
    """A negative `amount` is spent, and refused if it exceeds the balance."""
    balance = get_balance(context.campaign, character)
    available = balance.total - balance.spent
    if amount < 0 and -amount * 10**balance.decimal_places > available:
        context.require_rule(
            False, f"{character.name} has only {balance.format_amount(available)} to spend.", code="insufficient_funds"
        )
    belongings = context.campaign.get_entity(BELONGINGS, character.id) or Belongings()
    context.campaign.put_entity(BELONGINGS, character.id, replace(belongings, money=belongings.money + amount))
    merge_money(context, character)
