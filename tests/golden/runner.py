"""Executes inputs on a campaign, and writes what can be observed as output lines."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from golden import adapter, schema
from golden.script import Step, encode_json

VOLATILE_FIELDS = re.compile(r'"time":\d+,?|"ticket":"\w*"')


class Runner:
    """An input is `[NAME, *ARGUMENTS]`, and is executed by the method `input_NAME`."""

    def __init__(self):
        self.campaign = self.refusal = None
        self.steps = []
        self.entry_number = 0
        self.viewed_numbers = {}
        self.last_values = {}

    def close(self):
        if self.campaign:
            self.campaign.close()

    def execute(self, name, *arguments):
        # As a replay decodes them: `omit_defaults` compares strings by identity.
        arguments = json.loads(encode_json(arguments))
        self.steps.append(Step([name, *arguments], []))
        self.refusal = None
        try:
            getattr(self, f"input_{name}")(*arguments)
        except adapter.CommandError as refusal:
            self.refusal = refusal
            self.emit("refused", {"forceable": isinstance(refusal, adapter.ForceableError)})
            self.emit("refusal", str(refusal))
        except Exception as error:
            # Also a stored input that no longer applies, after an earlier difference.
            error.add_note(f"At step {len(self.steps)}: {encode_json(self.steps[-1].input)}")
            raise
        if self.campaign:
            self.emit_entries()

    # Outputs

    def emit_text(self, category, text):
        self.steps[-1].outputs.append(f"{category} {VOLATILE_FIELDS.sub('', text)}")

    def emit(self, category, value):
        self.emit_text(category, encode_json(value))

    def emit_if_changed(self, category, key, value):
        """Emit `value` unless it equals the last one of this `category` and `key`."""
        text = encode_json(value)
        if self.last_values.get((category, key), "[]") != text:
            self.last_values[category, key] = text
            self.emit_text(category, f"{key} {text}")

    def emit_entries(self):
        query = "SELECT number, standing, body, changes FROM log WHERE number > ? ORDER BY number"
        for number, status, body, changes in self.campaign.run_query(query, self.entry_number):
            self.entry_number = number
            self.emit_text("entry", f"{status} {body}")
            for change in json.loads(changes):
                self.emit("change", change)

    def emit_prompt(self):
        if (prompt := self.campaign.get_prompt()) is None:
            return
        self.emit("prompt", [prompt.seat_ids, prompt.header, *prompt.dice_rows])
        self.emit_if_changed("prompt", "log", prompt.log_lines)
        if prompt.header:
            self.emit_if_changed("fields", prompt.header[0], [field.key for field in prompt.fields])
        for field in prompt.fields:
            self.emit_if_changed("field", field.key, [*field[1:-2], bool(field.error)])
            self.emit_if_changed("options", field.key, field.options)
            if field.error:
                self.emit("refusal", field.error)
        for (body,) in self.campaign.run_query("SELECT body FROM actions ORDER BY seat"):
            if '"faces"' in body:
                self.emit_text("action", body)

    # Inputs

    def input_schema(self):
        for description in schema.describe_stored_structs():
            self.emit_text("struct", description)

    def input_demo(self, game_key):
        self.campaign = adapter.CampaignAdapter(game_key)
        # The demo's own entries would repeat in every script; its views are recorded instead.
        ((self.entry_number,),) = self.campaign.run_query("SELECT max(number) FROM log")
        self.demo_entry_count = self.entry_number

    def prepare_command(self, seat_id, seed):
        """Each command has its own seed, so one difference does not shift all later dice."""
        self.campaign.select_seat(seat_id)
        self.campaign.seed_dice(seed)

    def input_line(self, seed, line):
        self.prepare_command(adapter.GM_SEAT_ID, seed)
        self.campaign.run_line(line)

    def input_type(self, seat_id, seed, line):
        self.prepare_command(seat_id, seed)
        self.campaign.start_line(line)
        self.emit_prompt()

    def input_command(self, seat_id, seed, command_name, character_ids):
        self.prepare_command(seat_id, seed)
        self.campaign.start_command(command_name, character_ids)
        self.emit_prompt()

    def input_resume(self, seat_id):
        self.campaign.select_seat(seat_id)
        self.campaign.resume_action()
        self.emit_prompt()

    def input_force(self):
        self.campaign.force_action()
        self.emit_prompt()

    def input_set(self, key, value):
        self.campaign.set_field(key, value)
        self.emit_prompt()

    def input_confirm(self, always):
        self.campaign.confirm_form(always)
        self.emit_prompt()

    def input_dice(self, lines):
        self.campaign.enter_dice(lines)
        self.emit_prompt()

    def input_cancel(self):
        self.campaign.cancel_actions()

    def input_preview(self):
        odds, refusal = self.campaign.get_preview()
        self.emit("odds", odds)
        if refusal:
            self.emit("refusal", refusal)

    def input_view(self, seat_id):
        after_number = self.viewed_numbers.get(seat_id, self.demo_entry_count)
        entries, values = self.campaign.read_view(seat_id, after_number)
        self.viewed_numbers[seat_id] = self.entry_number
        for entry in entries:
            self.emit("log", entry)
        for key, value in values.items():
            self.emit_if_changed("view", f"{seat_id} {key}", value)

    def input_sheet(self, character_id):
        self.campaign.select_seat(adapter.GM_SEAT_ID)
        self.emit("sheet", self.campaign.read_sheet(character_id))

    def input_cli(self, subcommand, *arguments):
        with (
            TemporaryDirectory() as directory,
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            path = Path(directory, "golden.tableside")
            self.campaign.save_copy(path)
            exit_code = adapter.run_cli([subcommand, str(path), *arguments])
        self.emit("exit", exit_code)
        for line in stdout.getvalue().splitlines():
            self.emit_text("forecast" if subcommand == "forecast" else "cli", line)
        if stderr.getvalue():
            self.emit("refusal", stderr.getvalue())
