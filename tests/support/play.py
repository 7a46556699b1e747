"""Drives a campaign through command lines, with seeded or fixed dice."""

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command
from tableside.rules.games import GAME_TITLES
from tableside.rules.text import match_name
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.session.campaign_session import Session, SuspendedAction

ALL_GAMES = list(GAME_TITLES)
PARTY_LINES = ("create Ann from=random", "create Bo from=random")


class CampaignDriver:
    def __init__(self, game, *lines, demo=False, path=None):
        self.session = Session.create_in_memory(game, "Test", demo, create_random_source(0))
        self.path = path
        if path:
            self.session.file.save_as(str(path))
            self.reopen()
        self.run(*lines)

    def reopen(self):
        self.session = Session.open(str(self.path), dice_source=create_random_source(0))

    @property
    def campaign(self):
        return self.session.campaign

    @property
    def view(self):
        return self.session.view

    def run(self, *lines, dice=None):
        """Run `lines` and return their log text. They must consume exactly the faces in `dice`."""
        original_source = self.session.dice_source
        if dice is not None:
            self.session.dice_source = create_random_source(faces=dice)
        try:
            entries = [self.session.run_line(line) for line in lines]
            self.session.dice_source.require_exhausted()
        finally:
            self.session.dice_source = original_source
        return "\n".join(format_entry(entry, self.session.seat) for entry in entries)

    def start_action(self, line):
        """Run a line as the command bar does, up to its first prompt."""
        return self.session.submit_action(Action(self.session.parse_command(line)))

    def press_command(self, command_name, *focus_names):
        """Open the form of `command_name` as its key does, with `focus_names` selected."""
        ids = tuple(self.get_character(name).id for name in focus_names)
        return self.session.submit_action(Action(Command(command_name, focus_ids=ids)))

    def answer_prompt(self, pending, *dice_inputs, always=False, **fields):
        """Set `fields` and submit the form, or enter one of `dice_inputs` for each dice request."""
        assert isinstance(pending, SuspendedAction)
        for key, value in fields.items():
            pending = self.session.submit_action(
                executor.add_answer(pending.action, f"{pending.prompt.key}.{key}", value)
            )
        action = pending.action
        if not dice_inputs:
            return self.session.submit_action(executor.confirm_form(action, pending.prompt, always))
        for request, text in zip(pending.prompt.requests, dice_inputs, strict=True):
            action = executor.add_typed_dice(action, request, text)
        return self.session.submit_action(action)

    def preview_line(self, line):
        return self.view.preview_action(Action(self.session.parse_command(line), self.session.seat.id))

    def get_character(self, name):
        return match_name(
            name, self.campaign.list_characters(), lambda character: (character.name, character.handle), "character"
        )

    def get_meters(self, name):
        return {meter.key: meter.current_value for meter in self.view.get_character(self.get_character(name).id).meters}

    def list_effects(self, name):
        return [effect.label for effect in self.campaign.list_effects(self.get_character(name))]

    def get_state(self, name):
        return self.campaign.get_state(self.get_character(name))

    def get_status(self, name):
        return self.view.get_character(self.get_character(name).id).status

    def validate_sheet(self, name):
        return self.view.validate_sheet(self.get_character(name).id)

    def get_derived_stats(self, name):
        return {value.label: value.text for value in self.view.list_derived_stats(self.validate_sheet(name))}

    def get_spent_points(self, name):
        return {budget.name: budget.spent for budget in self.validate_sheet(name).budgets}

    @property
    def turn(self):
        return self.view.get_name(self.view.active_id) if self.view.active_id else None

    @property
    def order(self):
        return [self.view.get_name(character_id) for character_id in self.view.order]
