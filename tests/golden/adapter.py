"""The only module of the golden tools that uses the product's Python names.

It returns plain data. Structs become lists of their values, so renaming a class or a field changes
no record. If a struct's fields are added or reordered, restore the recorded shape here.
"""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

import msgspec

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.games import GAME_TITLES
from tableside.rules.serialization import Stored
from tableside.saves.session.campaign_session import Session, SuspendedAction
from tableside.saves.session.seat_controller import ScreenPosition
from tableside.tui.cli import main

GAME_KEYS = list(GAME_TITLES)
GM_SEAT_ID, AUDIENCE_SEAT_ID = GM.id, AUDIENCE.id
CommandError, ForceableError = RuleError, RuleViolation
run_cli = main


class FormField(NamedTuple):
    key: str
    label: str
    kind: str
    value: str
    minimum: int
    maximum: int
    help: str
    options: list
    """Each option is a list that starts with its id."""
    error: str


class Prompt(NamedTuple):
    """A form has a `header`, a dice prompt has `dice_rows`, and another seat's has neither."""

    seat_ids: list
    log_lines: list
    header: list | None = None
    fields: tuple = ()
    dice_rows: tuple = ()
    """Each row is a list that starts with the dice to roll, such as "3d10"."""


def to_plain_data(value):
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    match value:
        case str() | int() | None:
            return value
        case float():
            # Six digits leave room for a different order of summation.
            return float(f"{round(value, 9):.6g}")
        case Mapping():
            return {str(key): to_plain_data(item) for key, item in value.items()}
        case set() | frozenset():
            return sorted(map(to_plain_data, value))
    return [to_plain_data(item) for item in value]


def find_stored_structs():
    """Return the struct classes whose encoded form is in users' files."""
    modules = [
        import_module(module.name)
        for package in ("tableside.rules", "tableside.saves")
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    ]
    members = [member for module in modules for member in vars(module).values()]
    return {ScreenPosition} | {cls for cls in members if isinstance(cls, type) and issubclass(cls, Stored)}


def describe_roll(roll):
    character_id = roll.character and roll.character.id
    return to_plain_data([character_id, roll.label, roll.modifiers, roll.difficulty_text, roll.secrecy])


def convert_field(field):
    values = (field.key, field.label, field.kind, field.value, field.minimum, field.maximum, field.help)
    return FormField(*values, to_plain_data(field.options), field.error_message)


class CampaignAdapter:
    """An in-memory campaign with one active seat and at most one action in progress."""

    def __init__(self, game_key):
        self.session = Session.create_in_memory(game_key, "Golden", True, RandomSource(0))
        self.action = self.pending = None

    def close(self):
        self.session.file.close()

    def run_query(self, sql, *parameters):
        return self.session.file.execute(sql, *parameters)

    def save_copy(self, path):
        self.session.file.save_as(str(path))

    def open_session(self, seat_id):
        if seat_id == self.session.seat.id:
            return self.session
        seat = GM if seat_id == GM.id else msgspec.structs.replace(AUDIENCE, id=seat_id)
        return Session(self.session.file, seat, self.session.dice_source)

    # Inputs

    def select_seat(self, seat_id):
        self.session = self.open_session(seat_id)

    def seed_dice(self, seed):
        self.session.dice_source = RandomSource(seed)

    def run_line(self, line):
        self.session.run_line(line)

    def submit_action(self, action):
        self.action = action
        result = self.session.submit_action(action)
        self.pending = result if isinstance(result, SuspendedAction) else None
        self.action = self.pending and self.pending.action

    def start_line(self, line):
        self.submit_action(Action(self.session.parse_command(line)))

    def start_command(self, command_name, character_ids):
        self.submit_action(Action(Command(command_name, focus_ids=tuple(character_ids))))

    def resume_action(self):
        self.submit_action(self.action)

    def force_action(self):
        self.submit_action(executor.force_action(self.action))

    def set_field(self, key, value):
        self.submit_action(executor.add_answer(self.action, key, value))

    def confirm_form(self, always):
        self.submit_action(executor.confirm_form(self.action, self.pending.prompt, always))

    def enter_dice(self, lines):
        action = self.action
        for row, line in zip(self.pending.prompt.requests, lines, strict=False):
            action = executor.add_typed_dice(action, row, line)
        self.submit_action(action)

    def cancel_actions(self):
        self.select_seat(GM.id)
        self.action = self.pending = None
        for pending in self.session.list_pending_actions():
            self.session.cancel_action(pending.action)

    # Outputs

    def get_prompt(self):
        if self.pending is None:
            return None
        source_prompt = self.pending.prompt
        prompt = Prompt(list(self.pending.awaited_seat_ids), to_plain_data(self.pending.log_lines))
        if source_prompt is None:
            return prompt
        if isinstance(source_prompt, DicePrompt):
            rows = [[row.next_dice, row.key, *describe_roll(row.roll)] for row in source_prompt.requests]
            return prompt._replace(dice_rows=rows)
        character_id = source_prompt.character and source_prompt.character.id
        header = [
            source_prompt.key,
            source_prompt.title,
            character_id,
            source_prompt.warnings,
            source_prompt.is_routine,
        ]
        return prompt._replace(header=header, fields=list(map(convert_field, source_prompt.fields)))

    def get_preview(self):
        """Return the odds of the action in progress, and the message of its refusal."""
        preview = self.session.view.preview_action(self.action)
        roll = preview.roll and describe_roll(preview.roll)
        odds = to_plain_data([preview.odds, preview.attack, preview.is_forceable, preview.note])
        return [roll, *odds], preview.refusal

    def list_command_names(self):
        """Return the names of the active seat's commands, and of the game's own."""
        view = self.session.view
        return sorted(view.commands), sorted(definition.name for definition in view.game.commands)

    def get_active_id(self):
        return self.session.view.active_id

    def get_standing_ids(self):
        view = self.session.view
        return [character_id for character_id in view.order if view.get_character(character_id).status == "up"]

    def read_view(self, seat_id, after_number):
        """Return a seat's log entries above `after_number`, and its view by key."""
        session = self.open_session(seat_id)
        view = session.view
        entries = [[entry.number, entry.lines] for entry in session.create_log_reader().read_after(after_number)]
        values = {"order": [view.round, view.active_id, view.initiatives, view.character_ids]}
        for character_id in view.character_ids:
            values[f"summary {character_id}"] = [
                view.get_character(character_id),
                view.get_turn_state(character_id),
                view.get_belongings(character_id),
            ]
            values[f"card {character_id}"] = view.list_card_stats(character_id)
        return to_plain_data(entries), to_plain_data(values)

    def read_sheet(self, character_id):
        view = self.session.view
        validation = view.validate_sheet(character_id)
        values = validation.budgets, validation.problems, view.list_derived_stats(validation)
        return to_plain_data([view.describe_character(character_id), *values])
