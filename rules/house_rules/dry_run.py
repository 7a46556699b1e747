"""Test a changed rulebook on temporary characters, so that it cannot fail during play.

Schema validation is not enough: a rule may look up a row by name, or divide by a setting.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from math import ceil
from random import Random

from tableside.rules.content.rulebook import StepRow
from tableside.rules.content.schema import find_row, is_row_key, split_rule_key
from tableside.rules.content.type_coercion import SchemaError
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import executor
from tableside.rules.engine.campaign_state import AnyCampaignState, CampaignState
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.entities import BELONGINGS, CHARACTERS, RULE_OVERRIDES, SHEETS, Belongings, Character
from tableside.rules.engine.prompts import FormPrompt, InputRequired
from tableside.rules.engine.transaction import Transaction
from tableside.rules.errors import RuleError
from tableside.rules.house_rules.references import build_row_sheet, find_mentions
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.views.seat_view import SeatView

MAX_DRY_RUN_ROWS = 40
"""If more rows change, only an evenly spaced sample is tested in a fight."""
_HERO_ID, _FOE_ID = "1", "2"
_MAX_PROMPTS = 12


@contextmanager
def convert_rule_failures(keys: Sequence[str]) -> Iterator[None]:
    """Convert an unexpected exception from a game's rules into a `SchemaError` for the changed `keys`."""
    try:
        yield
    except RuleError:
        raise
    except Exception as error:  # any exception here would recur during play
        raise SchemaError(
            split_rule_key(keys[0]) if len(keys) == 1 else (),
            f"The game's rules cannot be played with this change ({type(error).__name__}: "
            f"{str(error)[:80]}). Keep nearer to what the game ships.",
            code="dry_run_failed",
        ) from error


def dry_run_overrides(campaign: AnyCampaignState, keys: Collection[str]) -> None:
    _evaluate_views(campaign)
    builder = campaign.builder
    quick_sheets = [builder.create_quick_sheet(grade, builder.max_quick_level) for grade in builder.get_npc_grades()]
    empty_campaign = CampaignState(campaign.game, {RULE_OVERRIDES.name: dict(campaign.get_entities(RULE_OVERRIDES))})
    sheets = [*map(builder.copy_template, builder.get_templates()), builder.create_blank_sheet(), *quick_sheets]
    base_sheet = sheets[0]
    # A power affects only those who have it, so the fight with its own row is test enough.
    if not all(is_row_key(key) and isinstance(find_row(campaign.rulebook, key), StepRow) for key in keys):
        base_sheet = builder.generate_random_sheet(Random(0))
        for sheet in sheets:
            _evaluate_sheet(campaign, sheet)
        _simulate_fight(empty_campaign, base_sheet, quick_sheets[0], "")
    row_keys = [key for key in keys if is_row_key(key)]
    for key in row_keys[:: ceil(len(row_keys) / MAX_DRY_RUN_ROWS) or 1]:
        if row := find_row(campaign.rulebook, key):
            with convert_rule_failures([key]):
                hero_sheet = build_row_sheet(campaign, key) or add_row_to_sheet(campaign, base_sheet, row.name)
                _simulate_fight(empty_campaign, hero_sheet, quick_sheets[0], row.name)


def _evaluate_sheet(campaign: AnyCampaignState, sheet: Sheet) -> None:
    validate_sheet(campaign.builder, sheet)
    campaign.builder.list_derived_stats(sheet)
    campaign.game.describe_sheet(campaign.rulebook, sheet)


def _evaluate_views(campaign: AnyCampaignState) -> None:
    view = SeatView(campaign)
    for character in campaign.list_characters():
        _evaluate_sheet(campaign, campaign.get_sheet(character))
        view.get_character(character.id)
        view.list_card_stats(character.id)


def add_row_to_sheet(campaign: AnyCampaignState, sheet: Sheet, row_name: str) -> Sheet:
    """Return `sheet` with every rating and choice that refers to `row_name` set, ignoring legality."""
    builder = campaign.builder
    for trait in builder.list_traits(sheet):
        if trait.kind == "rating" and find_mentions([trait.key], row_name):
            builder.get_step_price(sheet, trait.key, trait.step)
            rating = max(trait.step, sheet[trait.key])
            sheet = builder.reconcile_edit(sheet, sheet.with_rating(trait.key, rating))
    for trait in builder.list_traits(sheet):
        if row_name in trait.options:
            sheet = builder.reconcile_edit(sheet, sheet.with_choice(trait.key, row_name))
    return sheet


def _simulate_fight(empty_campaign: AnyCampaignState, hero_sheet: Sheet, foe_sheet: Sheet, row_name: str) -> None:
    characters = {_HERO_ID: Character(_HERO_ID, "Hero", is_hero=True, side="party"), _FOE_ID: Character(_FOE_ID, "Foe")}
    transaction = Transaction(empty_campaign)
    transaction.put_entities(CHARACTERS, characters)
    transaction.put_entities(SHEETS, {_HERO_ID: hero_sheet, _FOE_ID: foe_sheet})
    if row_name in empty_campaign.rulebook.consumables:
        transaction.put_entity(BELONGINGS, _HERO_ID, Belongings({row_name: 1}))
    campaign = empty_campaign.with_changes(transaction.list_changes(), 0)
    commands = [executor.parse_command(campaign, f"join {character.name}") for character in characters.values()]
    commands += [Command("start"), Command("go", {"target": "Hero"})]
    if row_name in campaign.rulebook.conditions:
        commands.append(Command("effect", {"target": "Hero", "label": row_name}))
    commands += map(Command, ("consume", "use", "attack", "check", "next", "attack", "next", "end", "rest"))
    dice_source = RandomSource(0)
    for command in commands:
        with suppress(RuleError):
            campaign = _execute_with_defaults(campaign, command, dice_source, row_name)
        if command.name == "attack":
            _evaluate_views(campaign)
        for definition in campaign.game.commands if command.name == "go" else ():
            with suppress(RuleError):
                _execute_with_defaults(campaign, Command(definition.name), dice_source, row_name)


def _execute_with_defaults(
    campaign: AnyCampaignState, command: Command, dice_source: RandomSource, row_name: str
) -> AnyCampaignState:
    """Force `command` with default answers, selecting `row_name` wherever it is an option."""
    action = Action(Command(command.name, command.arguments, (_HERO_ID,), is_forced=True))
    for _ in range(_MAX_PROMPTS):
        context = executor.create_context(campaign, action, dice_source, is_interactive=True)
        try:
            context.run_handler()
        except InputRequired as input_required:
            prompt = input_required.prompt
            if not isinstance(prompt, FormPrompt):
                break
            matching_options = {
                field.key: option.id
                for field in prompt.fields
                for option in field.options
                if row_name in (option.label, option.id) and field.key not in action.answers
            }
            for key, option_id in matching_options.items():
                action = executor.add_answer(action, key, option_id)
            action = action if matching_options else executor.confirm_form(action, prompt)
        else:
            return campaign.with_changes(context.campaign.list_changes(), campaign.version + 1)
    return campaign
