"""Commands that create, rename and delete characters, and set their dice source and standing orders."""

from tableside.rules.engine import character_lifecycle, turn_order
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.entities import CHARACTERS, Character, DiceSource, Request
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.requests import needs_approval, submit_request
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import parse_name
from tableside.rules.views.secret_rows import get_seat_builder

_STANDING_ORDER_OPTIONS = (
    Option("ask", "ask me each time", short_name="ask"),
    Option("auto", "take the defaults", short_name="auto"),
)


def _list_starting_options(context: AnyContext) -> list[Option]:
    builder = get_seat_builder(context.campaign, context.seat)
    options = [
        Option("blank", "Blank", "built step by step"),
        *(Option(f"ready:{name}", name, "ready-made") for name in builder.get_templates()),
        Option("random", "Random", "a legal character, made by chance"),
        Option("paper", "Paper", "a veteran's ratings, typed as they stand"),
        Option("quick", "Quick NPC", "only the final numbers", "quick"),
    ]
    return options if context.seat.is_gm else options[:-2]


def _build_starting_sheet(context: AnyContext, starting_option: str) -> Sheet:
    builder = context.campaign.builder
    if starting_option == "random":
        # A secret row on the new sheet would become public, even if the GM creates it.
        return get_seat_builder(context.campaign, AUDIENCE).generate_random_sheet(context.roller.source.random)
    if starting_option.startswith("ready:"):
        return builder.copy_template(starting_option.removeprefix("ready:"))
    return (
        replace(builder.create_blank_sheet(), creation_method="paper")
        if starting_option == "paper"
        else builder.create_blank_sheet()
    )


def create_character(context: AnyContext) -> None:
    seat = context.seat
    roles = ["hero", "ally", "foe"] if seat.is_gm else ["hero"]
    with context.prompter.open_form("create", "New character") as form:
        name = form.read_text("name", "Name", required=True)
        # In a form, digits are the keys that pick options, so a name of digits alone is a typing error.
        error_message = f"“{name}” is a number. Type a name, then tab to the choices."
        if name.isdecimal() and "name" not in context.command.arguments:
            form.fields[-1] = replace(form.fields[-1], error_message=error_message)
        starting_option = form.select_option("from", "Start from", _list_starting_options(context))
        grade = (
            form.select_option("grade", "Grade", list(context.campaign.builder.get_npc_grades()))
            if starting_option == "quick"
            else ""
        )
        role = form.select_option("role", "Role", roles, "foe" if grade else "hero")
        joins_fight = role != "hero" and form.read_flag("fight", "Joins the fight")
    name = parse_name(name)
    if needs_approval(context) and any(map(seat.can_control, context.campaign.list_characters())):
        # Each further character would bring the player its own money and powers.
        summary = f"another character, {name} ({starting_option.removeprefix('ready:')})"
        submit_request(context, "creation", summary, name=name, start=starting_option)
        return
    character = character_lifecycle.create_character(
        context,
        Character(
            "",
            name,
            is_hero=role == "hero",
            side="foes" if role == "foe" else "party",
            owner_id=None if seat.is_gm else seat.id,
            is_concealed=role == "foe",
        ),
        context.campaign.builder.create_quick_sheet(grade)
        if grade
        else _build_starting_sheet(context, starting_option),
        keep_visibility=joins_fight,
    )
    context.log.add_message(character, " joins the campaign.")
    if joins_fight:
        turn_order.join_fight(context, [character])


def grant_creation(context: AnyContext, request: Request) -> None:
    start = request.values["start"]
    if start.startswith("ready:") and start.removeprefix("ready:") not in context.campaign.builder.get_templates():
        raise RuleError(f"The start of {request.summary} no longer exists.", "Deny it.", code="unknown_name")
    template = Character("", request.values["name"], is_hero=True, side="party", owner_id=request.seat_id)
    character = character_lifecycle.create_character(context, template, _build_starting_sheet(context, start))
    context.log.add_message(character, " joins the campaign.")


def rename_character(context: AnyContext) -> None:
    with context.prompter.open_form("rename", "Rename") as form:
        character = form.select_character(label="Character")
        name = form.read_text("name", "New name", required=True)
    name = parse_name(name)
    context.campaign.put_entity(CHARACTERS, character.id, None)
    renamed = replace(character, name=name, handle=character_lifecycle.generate_handle(context.campaign, name))
    context.campaign.put_character(renamed)
    with context.log.restrict_audience(() if character.alias else None):
        context.log.add_message(character, " is now called ", renamed, ".")


def delete_characters(context: AnyContext) -> None:
    with context.prompter.open_form("delete", "Delete (undo brings them back)") as form:
        characters = form.select_characters(label="Character")
    turn_order.delete_characters(context, characters)
    for character in characters:
        context.log.add_message(character, " is deleted.")


def set_dice_source(context: AnyContext) -> None:
    with context.prompter.open_form("dice", "Whose dice") as form:
        characters = form.select_characters(label="Character")
        toggled = "app" if characters[0].dice_source == "table" else "table"
        chosen: DiceSource = (
            "app" if form.select_option("whose", "Dice", ["app", "table"], toggled) == "app" else "table"
        )
    for character in characters:
        if chosen == "table" and not context.permissions.may_type_dice(character):
            raise RuleError("Players' own dice are forbidden here. The GM can allow them: typed on")
        context.campaign.put_character(replace(character, dice_source=chosen))
        context.log.add_message(character, f" now rolls with the {chosen}'s dice.")


def set_standing_orders(context: AnyContext) -> None:
    with context.prompter.open_form("orders", "Standing orders") as form:
        characters = form.select_characters(label="Character")
        order = form.select_option("routine", "Routine choices", _STANDING_ORDER_OPTIONS, required=True)
    for character in characters:
        context.campaign.put_character(replace(character, standing_orders=frozendict({"*": order})))
        description = "is asked" if order == "ask" else "takes the default"
        context.log.add_message(character, f" {description} at each routine choice.")


COMMANDS = (
    CommandDefinition(
        "create",
        "NAME [from=START]",
        "Make a character: blank, ready-made, random, from paper, or a quick NPC",
        create_character,
        ("name+",),
        key="c",
        topic="build",
        allows_players=True,
    ),
    CommandDefinition(
        "rename",
        "NAME NEW",
        "Rename a character",
        rename_character,
        ("target", "name+"),
        topic="build",
        allows_players=True,
    ),
    CommandDefinition("delete", "NAME", "Delete a character", delete_characters, ("target+",), topic="build"),
    CommandDefinition(
        "dice",
        "NAME [app|table]",
        "Switch between the app's dice and the table's own, typed in",
        set_dice_source,
        ("target", "whose"),
        key="t",
        topic="table",
        allows_players=True,
    ),
    CommandDefinition(
        "orders",
        "NAME ask|auto",
        "Whether routine choices, such as defences, are asked",
        set_standing_orders,
        ("target", "routine"),
        key="o",
        topic="table",
        allows_players=True,
    ),
)
