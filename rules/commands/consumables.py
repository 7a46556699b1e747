"""Using an inventory item that carries a power."""

from tableside.rules.content.rulebook import StepRow, list_power_names
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import BELONGINGS, Belongings, Character
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name
lazy from tableside.rules.powers import usage
lazy from tableside.rules.powers.power_rules import get_power_rules


def _find_inventory_key(belongings: Belongings, row: StepRow) -> str | None:
    """Return the name under which `belongings` holds `row`, in any letter case and singular or plural."""
    name = normalize_name(row.name)
    keys = {normalize_name(key): key for key in belongings.items}
    return keys.get(name) or keys.get(f"{name}s")


def _get_short_name(row: StepRow) -> str:
    return row.name.rpartition(" ")[2]


def _matches_row(text: str, row: StepRow) -> bool:
    name = normalize_name(text)
    return bool(name) and (normalize_name(row.name).startswith(name) or normalize_name(_get_short_name(row)) == name)


def is_consumable_name(context: AnyContext, text: str) -> bool:
    """Return whether `text`, typed after `use`, names a consumable. A power wins a name or a prefix that both have."""
    name, rows = normalize_name(text), [row for row in context.rulebook.consumables.values() if _matches_row(text, row)]
    if not rows:
        return False
    power_names = list_power_names(context.rulebook)
    if any(normalize_name(row.name) == name for row in rows):
        return name not in power_names
    return not any(power_name.startswith(name) for power_name in power_names)


def _remove_item(context: AnyContext, user: Character, belongings: Belongings, row: StepRow) -> None:
    if key := _find_inventory_key(belongings, row):
        remaining = belongings.items[key] - 1
        items = {name: count for name, count in (belongings.items | {key: remaining}).items() if count}
        context.campaign.put_entity(BELONGINGS, user.id, replace(belongings, items=items))
        text = redact_text(user, f" has {remaining or 'no'} {row.name} left", f" uses up one {row.name}")
        context.log.add_message(user, text, ".")


def use_consumable(context: AnyContext) -> None:
    user, rulebook, rules = context.get_actor(), context.rulebook, get_power_rules(context.game)
    belongings = context.campaign.get_entity(BELONGINGS, user.id) or Belongings()
    carried_rows = [row for row in rulebook.consumables.values() if _find_inventory_key(belongings, row)]
    named_rows = [
        row for row in rulebook.consumables.values() if _matches_row(context.command.arguments.get("power", ""), row)
    ]
    # An item that has run out is offered only if the line names it, so that the refusal can name it too.
    rows = carried_rows if not named_rows or any(row in carried_rows for row in named_rows) else named_rows
    if not rows:
        raise RuleError(
            f"{user.name} carries no consumable.",
            "Add one with “give”; the Rules screen lists them under Consumables.",
            code="no_consumables",
        )

    def build_option(row: StepRow) -> Option:
        count = belongings.items.get(_find_inventory_key(belongings, row) or "", 0)
        return Option(row.name, row.name, f"×{count}  {rules.describe_row(rulebook, row)}", _get_short_name(row))

    with context.prompter.open_form("use", f"{user.name} uses an item") as form:
        row = form.select_item("power", "Item", rows, build_option, required=True)
        context.require_rule(
            row in carried_rows, f"{user.name} has no {row.name}.", "Add one with “give”.", code="insufficient_quantity"
        )
        definition = rules.compile_row(rulebook, row)
        declaration = usage.declare_power(form, user, definition)
        usage.show_notes(form, definition)
        usage.offer_dice_source(form, user, definition)
    if usage.begin_gathering(context, declaration):
        return
    if context.campaign.fight.round:
        rules.spend_action(context, user)
    else:
        context.require_able(user)
    run = usage.pay_for_power(context, declaration)
    _remove_item(context, user, belongings, row)
    usage.run_power_steps(run, declaration.targets)


COMMANDS = (
    CommandDefinition(
        "consume",
        "ITEM [TARGET]",
        "Use up an item, such as a potion",
        use_consumable,
        ("power", "target+"),
        key="%",
        allows_players=True,
        yields_prefix=True,
    ),
)
