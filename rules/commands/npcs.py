"""Commands that add NPCs to a fight, and control what the players see of them."""

import re
from collections.abc import Sequence
from functools import partial

from tableside.rules.commands.fight import INITIATIVE_PATTERN, ask_initiative
from tableside.rules.content.rulebook import BestiaryRow
from tableside.rules.engine import character_lifecycle, encounters, turn_order, wallet
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.encounters import MAX_ADDED_COUNT, build_bestiary_sheet
from tableside.rules.engine.entities import (
    ENCOUNTERS,
    RULE_OVERRIDES,
    TOKENS,
    Encounter,
    EncounterMember,
    RuleOverride,
    Side,
)
from tableside.rules.engine.form import Form
from tableside.rules.engine.number_input import COUNT_PATTERN, has_dice
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import format_list, normalize_name, parse_name

_COUNT_PATTERN = ("count", COUNT_PATTERN)
_EXCLUSION_REASONS = {
    True: "is a player's, or is hidden already. To keep it so in a fight: join NAME hidden=yes",
    False: "is not hidden.",
}
_SIDES: dict[str, Side] = {"foes": "foes", "party": "party"}


def _find_bestiary_row(campaign: AnyCampaignState, name: str) -> BestiaryRow | None:
    bestiary: dict[str, BestiaryRow] = campaign.rulebook.bestiary
    return next((row for key, row in bestiary.items() if normalize_name(key) == normalize_name(name)), None)


def _ask_similar_row(form: Form, name: str) -> BestiaryRow | None:
    """Offer the bestiary's rows that start with `name`. In a form, an unfinished word selects the first of them."""
    prefix, bestiary = normalize_name(name), form.campaign.rulebook.bestiary
    keys = [key for key in bestiary if prefix and normalize_name(key).startswith(prefix)]
    if not keys:
        return None
    is_typed_line = "name" in form.prompter.command.arguments
    completions = [key for key in keys if normalize_name(key)[len(prefix)].isalpha() and not is_typed_line]
    options = [*(Option(key, key, "from the bestiary") for key in keys), Option("", "new", f"a quick NPC, “{name}”")]
    row: BestiaryRow | None = bestiary.get(form.select_option("which", "Which", options, next(iter(completions), "")))
    if row is None and is_typed_line:
        form.prompter.log.add_gm_message(f"{name} is a new quick NPC. The bestiary has {format_list(keys, 'and')}.")
    return row


def add_npcs(context: AnyContext) -> None:
    builder = context.campaign.builder
    with context.prompter.open_form("add", "Add to the fight") as form:
        name = form.read_text("name", "Name", required=True, hints=list(context.rulebook.bestiary))
        # Accept a count inside the name field, as on a command line: "bandit x3".
        count_match = re.fullmatch(r"(.*\S)\s+[x×]([1-9][0-9]?|[0-9]+d[0-9]\S*)", name, re.IGNORECASE)
        if count_match:
            name, form.default_texts["count"] = count_match.groups()
        count = form.read_number("count", "How many", 1, MAX_ADDED_COUNT, 1)
        if row := _find_bestiary_row(context.campaign, name) or _ask_similar_row(form, name):
            name, sheet = row.name, build_bestiary_sheet(row)
        else:
            grade = form.select_option("grade", "Grade", list(builder.get_npc_grades()))
            levels = builder.max_quick_level
            sheet = builder.create_quick_sheet(
                grade, form.read_number("level", "Level", 1, levels, 1) if levels > 1 else 1
            )
        initiative = ask_initiative(form)
        is_group = count > 1 or has_dice(form.get_field("count").value)
        shares_initiative = is_group and initiative is None and form.read_flag("together", "One initiative")
        side = _SIDES[form.select_option("side", "Side", list(_SIDES))]
        is_hidden = form.read_flag("hidden", "Hidden")
        alias = form.read_text("alias", "False name")
    member = EncounterMember(parse_name(name), sheet, side, is_hidden, alias and parse_name(alias))
    encounters.add_to_fight(context, [member] * count, initiative, shares_initiative)


def add_copies(context: AnyContext) -> None:
    with context.prompter.open_form("copy", "Copy into the fight") as form:
        character = form.select_character(label="Character")
        count = form.read_number("count", "How many", 1, MAX_ADDED_COUNT, 1)
        initiative = ask_initiative(form)
    encounters.add_to_fight(context, [encounters.build_template(context.campaign, character)] * count, initiative)


def save_to_bestiary(context: AnyContext) -> None:
    with context.prompter.open_form("keep", "Save to the bestiary") as form:
        character = form.select_character(label="Character")
        name = form.read_text("name", "As", character_lifecycle.strip_number(character.name), required=True)
    existing_row, sheet = (
        _find_bestiary_row(context.campaign, name),
        wallet.reset_money(context.campaign, context.campaign.get_sheet(character)),
    )
    context.require_rule(
        not existing_row, f"The bestiary already has {name}, which this would replace.", code="duplicate_name"
    )
    name = existing_row.name if existing_row else parse_name(name)
    row = {"ratings": sheet.ratings, "choices": sheet.choices, "quick": sheet.creation_method == "quick"}
    context.campaign.put_entity(RULE_OVERRIDES, f"bestiary.{name}", RuleOverride(row))
    context.log.add_gm_message(f"{name} is in the bestiary.")


def _select_encounter(context: AnyContext, form: Form) -> Encounter:
    def build_option(encounter: Encounter) -> Option:
        return Option(normalize_name(encounter.name), encounter.name, _format_members(encounter.members))

    prepared = [encounter for _, encounter in sorted(context.campaign.get_entities(ENCOUNTERS).items())]
    if not prepared:
        raise RuleError("No encounter is prepared. “add” its foes, then: prepare TITLE")
    return form.select_item("name", "Encounter", prepared, build_option, required=True)


def _format_members(members: Sequence[EncounterMember]) -> str:
    names = [member.name for member in members]
    return format_list(
        (f"{name} x{count}" if (count := names.count(name)) > 1 else name for name in dict.fromkeys(names)), "and"
    )


def prepare_encounter(context: AnyContext) -> None:
    foes = [character for character in context.campaign.list_participants() if character.is_temporary]
    if not foes:
        raise RuleError("There are no foes to put by. “add” them first.")
    with context.prompter.open_form("prepare", "Put these foes by as an encounter") as form:
        name = form.read_text("name", "Title", required=True)
        is_running = bool(context.campaign.fight.round)
        is_fresh = is_running and form.read_flag("fresh", "Without wounds and effects")
    if is_running and not is_fresh:
        foes = [character for character in foes if context.game.outlasts_fight(context.campaign, character)]
        if not foes:
            raise RuleError("All the added foes are dead. To prepare them unhurt, add fresh=yes.")
    name = parse_name(name)
    context.require_rule(
        not context.campaign.get_entity(ENCOUNTERS, normalize_name(name)),
        f"“{name}” is already prepared, and would be replaced.",
    )
    members = tuple(encounters.capture_member(context.campaign, character, not is_fresh) for character in foes)
    battle_map, tokens = context.campaign.battle_map, frozendict(context.campaign.get_entities(TOKENS))
    context.campaign.put_entity(ENCOUNTERS, normalize_name(name), Encounter(name, members, battle_map, tokens))
    map_text = ", with the map and everyone's tile" if battle_map else ""
    context.log.add_gm_message(f"Prepared {name}: {_format_members(members)}{map_text}.")
    if not is_running:
        turn_order.delete_characters(context, foes, is_silent=True)


def start_encounter(context: AnyContext) -> None:
    with context.prompter.open_form("encounter", "Bring on an encounter") as form:
        chosen = _select_encounter(context, form)
        should_start = not context.campaign.fight.round and form.read_flag("start", "Start the fight", True)
        replaces_map = bool(chosen.battle_map) and form.read_flag("map", "Its map", not context.campaign.fight.round)
    context.log.add_gm_message(f"Encounter: {chosen.name}.")
    encounters.add_encounter(context, chosen, replaces_map)
    if should_start:
        turn_order.start_fight(context)


def delete_encounter(context: AnyContext) -> None:
    with context.prompter.open_form("forget", "Delete a prepared encounter") as form:
        chosen = _select_encounter(context, form)
    context.campaign.put_entity(ENCOUNTERS, normalize_name(chosen.name), None)
    context.log.add_gm_message(f"{chosen.name} is no longer prepared.")


def _set_hidden(context: AnyContext, is_hidden: bool) -> None:
    candidates = [
        character
        for character in context.campaign.list_characters_in_order()
        if (not (character.is_hidden or character.owner_id) if is_hidden else context.campaign.is_secret(character))
    ]
    with context.prompter.open_form("hide" if is_hidden else "reveal", "Hide" if is_hidden else "Reveal") as form:
        characters = form.select_characters(
            label="Character", candidates=candidates, exclusion_reason=_EXCLUSION_REASONS[is_hidden]
        )
    # Before a fight starts, the players know only those who were revealed.
    is_before_fight = not context.campaign.fight.round
    for character in characters:
        changed = replace(
            character,
            is_hidden=is_hidden,
            is_unseen=is_hidden and is_before_fight and context.campaign.is_secret(character),
            visibility="default" if is_hidden else "revealed",
        )
        context.campaign.put_character(changed)
    revealed = (
        context.campaign.list_participants()
        if is_before_fight
        else [character for character in characters if character.is_unseen]
    )
    character_lifecycle.renumber_revealed(
        context, [context.campaign.get_character(character.id) for character in revealed]
    )
    for character in characters:
        context.log.add_message(
            context.campaign.get_character(character.id), " is hidden from the players." if is_hidden else " appears."
        )


def set_alias(context: AnyContext) -> None:
    with context.prompter.open_form("alias", "False name") as form:
        character = form.select_character(label="Character")
        name = form.read_text("name", "Players call them (blank: the true name)")
    context.campaign.put_character(changed := replace(character, alias=name and parse_name(name)))
    if changed.alias:
        context.log.add_gm_message(f"The players know {character.name} as {changed.alias}.")
    else:
        context.log.add_message(character, f" is really {character.name}.")


def set_concealed(context: AnyContext) -> None:
    with context.prompter.open_form("conceal", "Keep numbers from the players") as form:
        characters = form.select_characters(label="Character")
        is_concealed = form.read_flag("concealed", "Concealed", not characters[0].is_concealed)
    for character in characters:
        context.campaign.put_character(replace(character, is_concealed=is_concealed))
        context.log.add_gm_message(
            f"{character.name}'s numbers are {'kept from' if is_concealed else 'open to'} the players."
        )


def set_side(context: AnyContext) -> None:
    with context.prompter.open_form("side", "Change sides") as form:
        characters = form.select_characters(label="Character")
        new_side = _SIDES[
            form.select_option("side", "Side", list(_SIDES), "party" if characters[0].side == "foes" else "foes")
        ]
    for character in characters:
        context.campaign.put_character(replace(character, side=new_side))
        context.log.add_message(character, f" is now with the {new_side}.")


COMMANDS = (
    CommandDefinition(
        "add",
        "NAME [xN] [init N]",
        "Put quick NPCs, or some from the bestiary, in the fight",
        add_npcs,
        ("name+",),
        (_COUNT_PATTERN, INITIATIVE_PATTERN),
        key="+",
        counted_field="name",
    ),
    CommandDefinition(
        "copy",
        "NAME [xN] [init N]",
        "Put fresh copies of someone in the fight",
        add_copies,
        ("target+",),
        (_COUNT_PATTERN, INITIATIVE_PATTERN),
        key="C",
    ),
    CommandDefinition(
        "keep",
        "NAME [AS]",
        "Save someone to the bestiary",
        save_to_bestiary,
        ("target", "name+"),
        key="K",
        topic="table",
    ),
    CommandDefinition(
        "prepare",
        "TITLE",
        "Put the foes that were added by, as an encounter",
        prepare_encounter,
        ("name+",),
        topic="table",
    ),
    CommandDefinition(
        "encounter",
        "TITLE",
        "Start a prepared encounter, or bring it on as reinforcements",
        start_encounter,
        ("name+",),
        key="b",
    ),
    CommandDefinition("forget", "TITLE", "Delete a prepared encounter", delete_encounter, ("name+",), topic="table"),
    CommandDefinition(
        "hide", "NAME", "Hide someone from the players", partial(_set_hidden, is_hidden=True), ("target+",), key="H"
    ),
    CommandDefinition(
        "reveal",
        "NAME",
        "Show someone hidden to the players",
        partial(_set_hidden, is_hidden=False),
        ("target+",),
        key="V",
    ),
    CommandDefinition(
        "alias",
        "NAME [FALSE NAME]",
        "Give the players a false name for someone, or the true one",
        set_alias,
        ("target", "name+"),
        topic="table",
    ),
    CommandDefinition(
        "conceal",
        "NAME [on|off]",
        "Whether players get words in place of someone's numbers",
        set_concealed,
        ("target", "concealed"),
        topic="table",
    ),
    CommandDefinition("side", "NAME [party|foes]", "Change whose side someone is on", set_side, ("target", "side")),
)
