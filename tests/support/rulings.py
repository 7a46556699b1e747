"""Edge-case overrides for every rulebook field, and a simulated play session that exercises them."""

from contextlib import suppress

from msgspec import inspect as mi
from msgspec.structs import replace

from tableside.rules.content.reference import build_topics
from tableside.rules.content.rulebook import list_table_names
from tableside.rules.content.schema import (
    SETTINGS,
    get_editable_fields,
    get_number_limits,
    get_rule_value,
    list_entry_names,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import (
    LIST_TYPES,
    MAPPING_TYPES,
    find_struct_type,
    get_element_type,
    get_field_default,
    is_optional,
    list_member_types,
)
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.entities import SHEETS
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.errors import RuleError
from tableside.rules.games import load_game
from tableside.rules.house_rules import references
from tableside.rules.house_rules.dry_run import add_row_to_sheet
from tableside.rules.views.action_preview import preview_action
from tableside.saves.formats.content_pack import install_pack, parse_pack, read_pack
from tableside.saves.session.campaign_session import SuspendedAction


def run_handler(play, handler, force=False):
    return play.session.run_definition(CommandDefinition("import", "", "", handler, topic="table"), force)


def import_pack(play, source, replace=False, force=False):
    """Install the pack `source`: a file path or a dict."""
    campaign = play.campaign
    if isinstance(source, dict):
        pack = parse_pack({"game": campaign.game.key} | source, campaign, "pack.toml")
    else:
        pack = read_pack(str(source), campaign)
    return run_handler(play, lambda context: install_pack(context, pack, replace), force)


def _generate_edge_values(rulebook_type, table_name, type_info, current_value):
    if is_optional(type_info):
        yield None
    if struct := find_struct_type(type_info, current_value):
        for field in struct.fields:
            for value in _generate_edge_values(rulebook_type, table_name, field.type, current_value[field.encode_name]):
                yield current_value | {field.encode_name: value}
        return
    for member in list_member_types(type_info):
        if isinstance(member, mi.BoolType):
            yield not current_value
        elif isinstance(member, mi.LiteralType):
            yield from member.values
        elif isinstance(member, mi.IntType | mi.FloatType):
            minimum, maximum = get_number_limits(rulebook_type, table_name, member)
            yield from {minimum, maximum, max(minimum, min(maximum, 0))}
        elif isinstance(member, mi.StrType):
            yield from ("", "Zoë [b]: x")
        elif isinstance(member, (*LIST_TYPES, mi.TupleType)):
            item = member.item_types[0] if isinstance(member, mi.TupleType) else get_element_type(member)
            yield from ([], current_value[:1], current_value[::-1], current_value * 2) if current_value else ()
            for value in _generate_edge_values(rulebook_type, table_name, item, (current_value or [None])[0]):
                yield [value] * max(1, len(current_value or ()))
        elif isinstance(member, MAPPING_TYPES):
            yield {}
            for value in _generate_edge_values(
                rulebook_type, table_name, get_element_type(member), next(iter((current_value or {}).values()), None)
            ):
                yield dict.fromkeys(current_value or ["unknown"], value)


def generate_edge_case_packs(game):
    """Yield packs that each change one field (of a row that sets it, if any), add a row or remove a row."""
    rulebook_type = load_game(game).rulebook_type
    rulebook = load_default_rulebook(rulebook_type)
    for name, field in get_editable_fields(rulebook_type, SETTINGS).items():
        current_value = get_rule_value(rulebook, f"{SETTINGS}.{name}")
        for value in _generate_edge_values(rulebook_type, SETTINGS, field.type, current_value):
            if value != current_value:
                yield {SETTINGS: {name: value}}
    for table_name in list_table_names(rulebook_type):
        rows = {
            name: get_rule_value(rulebook, f"{table_name}.{name}") for name in list_entry_names(rulebook, table_name)
        }
        for name in rows:
            yield {"struck_out": {table_name: [name]}}
        for key, field in get_editable_fields(rulebook_type, table_name).items() if rows else ():
            name = next(
                (row_name for row_name in rows if rows[row_name][key] != get_field_default(field)), next(iter(rows))
            )
            if key == "note":
                yield {table_name: {"Zoë [b]: x, y": rows[name]}}
                continue
            for value in _generate_edge_values(rulebook_type, table_name, field.type, rows[name][key]):
                if value != rows[name][key]:
                    yield {table_name: {name: rows[name] | {key: value}}}


def _run_with_random_answers(session, command, rng, name):
    action = Action(replace(command, is_forced=True))
    for _ in range(20):
        result = session.submit_action(action)
        if not isinstance(result, SuspendedAction) or isinstance(result.prompt, DicePrompt):
            return
        action, form = result.action, result.prompt
        unanswered_fields = [field for field in form.fields if field.key not in action.answers and field.options]
        candidates = [
            (field, option)
            for field in unanswered_fields
            for option in field.options
            if name in (option.label, option.id)
        ]
        select_fields = [
            field for field in unanswered_fields if field.kind == "pick" and not field.key.endswith(".dice")
        ]
        if not candidates and select_fields and rng.random() < 0.5:
            field = rng.choice(select_fields)
            candidates = [(field, rng.choice(field.options))]
        if candidates:
            action = executor.add_answer(action, candidates[0][0].key, candidates[0][1].id)
        else:
            action = executor.confirm_form(action, form)
            preview_action(session.campaign, action)


def simulate_play_session(play, rng, rounds=1):
    """Give every character the overridden row, then create, fight and rest, previewing each action."""
    session = play.session
    key = min(play.campaign.rulebook.ruled, default=".")
    table_name, name = split_rule_key(key)

    def equip_characters(context):
        campaign = context.campaign
        for character in campaign.list_characters():
            sheet = references.build_row_sheet(campaign, key) if table_name else None
            campaign.put_entity(
                SHEETS, character.id, sheet or add_row_to_sheet(campaign, campaign.get_sheet(character), name)
            )

    run_handler(play, equip_characters)
    build_topics(play.campaign.rulebook)
    commands = ["attack", "use", "check", "attack", rng.choice(play.campaign.game.commands).name, "next"]
    lines = ["create Random from=random", "add Extra", f'effect {play.turn} "{name}"']
    for step in [*lines, *commands * 2 * rounds, f"damage {play.turn} 500", "end", "rest", "start"]:
        with suppress(RuleError):
            if " " in step:
                play.run(step)
            else:
                _run_with_random_answers(session, Command(step, focus_ids=(play.view.character_ids[0],)), rng, name)
    view = play.view
    for character_id in view.character_ids:
        (
            view.get_character(character_id),
            view.list_card_stats(character_id),
            view.describe_character(character_id),
            view.list_derived_stats(view.validate_sheet(character_id)),
        )
    validation = view.validate_sheet(view.character_ids[0])
    for trait in validation.traits.values():
        if trait.kind == "rating" and (trait.label == name or rng.random() < 0.05):
            view.quote_purchase(validation, trait, validation.sheet[trait.key] + trait.step)
