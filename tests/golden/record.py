"""Plays seeded random commands, and stores the chosen inputs with their outputs."""

import json
import re
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

from golden import adapter
from golden.adapter import AUDIENCE_SEAT_ID, GM_SEAT_ID
from golden.runner import Runner
from golden.script import write_script

TEXT_VALUES = ["2d6", "night", "3 days", "+1", "-1", "Zoë [b]", "Prone"]
NUMBER_VALUES = [0, 1, 1, 2, 2, 3, 5, 8, 40]
TYPED_LINES = ["attack {}", "damage {} 3", "heal {} 5", "roll 4d6kh3+2", "secret roll 2d10"]
COMMAND_WEIGHTS = {
    "attack": 34,
    "use": 14,
    "next": 8,
    "auto": 4,
    "check": 2,
    "effect": 3,
    "damage": 2,
    "GAME_COMMAND": 16,
    "ANY_COMMAND": 12,
    "TYPED_LINE": 3,
}
FORECAST_ARGUMENTS = ["--json", "--runs=40", "--rounds=8", "--seed=1", "--cores=1"]
MAX_INPUTS_PER_COMMAND = 60


class RecordingSize(NamedTuple):
    scenarios: list[str]
    """One script for each. Its words select features: random, dice, house, players, forecast."""
    command_count: int
    view_interval: int
    is_complete: bool
    """Whether to record the bulkiest outputs too: every sheet, and the whole log as JSON."""


FORECAST_SCENARIOS = ["forecast", "random forecast", "house forecast", "random house forecast"]
PLAY_SCENARIOS = ["dice", "players", "random dice", "random house players", "dice house players"]
LARGE = RecordingSize(FORECAST_SCENARIOS + PLAY_SCENARIOS * 2, 90, 30, True)
SMALL = RecordingSize(["dice forecast"], 3, 99, False)


class ScriptGenerator:
    def __init__(self, runner, game_key, seed):
        self.runner, self.execute, self.random = runner, runner.execute, Random(seed)
        self.execute("demo", game_key)
        self.campaign = runner.campaign
        self.command_names, self.game_command_names = self.campaign.list_command_names()

    def get_objects(self, kind):
        rows = self.campaign.run_query("SELECT body FROM objects WHERE kind = ? ORDER BY id", kind)
        return [json.loads(body) for (body,) in rows]

    def draw_seed(self):
        return self.random.randrange(10**6)

    def run_lines(self, *lines):
        for line in lines:
            self.execute("line", self.draw_seed(), line)

    def choose_value(self, field):
        ids = [option[0] for option in field.options]
        if field.kind == "number":
            return str(min(field.maximum, max(field.minimum, self.random.choice(NUMBER_VALUES))))
        if field.kind == "many":
            count = min(len(ids), self.random.choice([1, 1, 1, 2]))
            return ",".join(self.random.sample(ids, count))
        return self.random.choice(ids if field.kind == "pick" and ids else ids + TEXT_VALUES)

    def choose_faces(self, dice_text):
        """Return a line for `dice_text`. Extreme faces are frequent, for criticals and fumbles."""
        match = re.fullmatch(r"(\d+)d(\d+)", dice_text)
        if not match or self.random.random() < 0.2:
            return ""
        count, sides = map(int, match.groups())
        low, high = self.random.choice([(1, sides), (1, sides), (1, 2), (sides * 9 // 10, sides)])
        return " ".join(str(self.random.randint(low, high)) for _ in range(count))

    def answer_prompts(self, seat_id):
        """Answer every prompt of the command just started, and force some refusals."""
        is_forced = False
        for _ in range(MAX_INPUTS_PER_COMMAND):
            if refusal := self.runner.refusal:
                is_forceable = isinstance(refusal, adapter.ForceableError) and not is_forced
                if not (is_forceable and seat_id == GM_SEAT_ID and self.random.random() < 0.4):
                    break
                is_forced = True
                self.execute("force")
                continue
            if (prompt := self.campaign.get_prompt()) is None:
                return
            invalid_fields = [field for field in prompt.fields if field.error]
            is_foreign = seat_id not in prompt.seat_ids
            if is_foreign and (seat_id != GM_SEAT_ID or self.random.random() < 0.7):
                seat_id = prompt.seat_ids[0]
                self.execute("resume", seat_id)
            elif self.random.random() < 0.01:
                break
            elif prompt.dice_rows:
                self.execute("dice", [self.choose_faces(row[0]) for row in prompt.dice_rows])
            elif invalid_fields and self.random.random() < 0.1:
                break
            elif invalid_fields or (prompt.fields and self.random.random() < 0.6):
                field = self.random.choice(invalid_fields or prompt.fields)
                self.execute("set", field.key, self.choose_value(field))
            else:
                if self.random.random() < 0.15:
                    self.execute("preview")
                self.execute("confirm", self.random.random() < 0.03)
        self.execute("cancel")

    def run_command(self, command_name, character_ids=(), seat_id=GM_SEAT_ID):
        self.execute("command", seat_id, self.draw_seed(), command_name, list(character_ids))
        self.answer_prompts(seat_id)

    def set_up_scenario(self, features):
        if "house" in features:
            for command_name in ["rule set"] * 12 + ["rule edit"] * 4 + ["rule copy"]:
                self.run_command(command_name)
        if "random" in features:
            for name in ("Quill", "Rook", "Umber", "Xan"):
                self.run_lines(f"create {name} from=random", f"join {name}")
            self.run_lines("side Umber foes", "side Xan foes")
            for _ in range(3):
                self.run_command("add")
        characters = self.get_objects("character")
        if "dice" in features:
            self.run_lines(*(f'dice "{each["name"]}" table' for each in characters[::2]))
        if "players" in features:
            first, second, *_ = (each["name"] for each in characters if each["hero"])
            self.run_lines("seat Mia", "seat Sam", f"assign {first} Mia", f"assign {second} Sam")
            self.run_lines("add Wraith hidden=yes", "add Vampire alias=Stranger")

    def restore_fight(self):
        """Keep a fight running, with someone standing on each side."""
        self.campaign.select_seat(GM_SEAT_ID)
        standing_ids = self.campaign.get_standing_ids()
        characters = self.get_objects("character")
        sides = {each["side"] for each in characters if each["id"] in standing_ids}
        if "foes" not in sides:
            self.run_command("add")
        if "party" not in sides:
            name = f"Reserve{self.draw_seed()}"
            self.run_lines(f"create {name} from=random", f"join {name}")
        if self.campaign.get_active_id() is None:
            self.run_lines("start")

    def run_random_command(self):
        self.restore_fight()
        self.campaign.select_seat(GM_SEAT_ID)
        characters = self.get_objects("character")
        turn_id = self.campaign.get_active_id()
        owner_id = next((each["owner"] for each in characters if each["id"] == turn_id), None)
        is_seated = any(seat["id"] == owner_id for seat in self.get_objects("seat"))
        seat_id = owner_id if is_seated and self.random.random() < 0.7 else GM_SEAT_ID
        target = self.random.choice(characters)
        (command_name,) = self.random.choices(list(COMMAND_WEIGHTS), list(COMMAND_WEIGHTS.values()))
        if command_name == "TYPED_LINE":
            line = self.random.choice(TYPED_LINES).format(f'"{target["name"]}"')
            self.execute("type", seat_id, self.draw_seed(), line)
            self.answer_prompts(seat_id)
            return
        if command_name.endswith("_COMMAND"):
            command_name = self.random.choice(
                self.game_command_names if command_name == "GAME_COMMAND" else self.command_names
            )
        self.run_command(command_name, [target["id"]], seat_id)
        if command_name in ("attack", "use") and self.random.random() < 0.6:
            self.run_command("next")

    def record_views(self):
        player_ids = [seat["id"] for seat in self.get_objects("seat")]
        for seat_id in (GM_SEAT_ID, AUDIENCE_SEAT_ID, *player_ids[:1]):
            self.execute("view", seat_id)

    def generate_script(self, scenario, size):
        self.set_up_scenario(scenario.split())
        if "forecast" in scenario:
            self.execute("cli", "forecast", *FORECAST_ARGUMENTS)
        for command_name in ("attack", "next") * 2:  # so that even the shortest script has attacks
            self.run_command(command_name)
        for index in range(1, size.command_count + 1):
            self.run_random_command()
            if index % size.view_interval == 0:
                self.record_views()
        self.record_views()
        self.execute("cli", "show", "--json")
        if size.is_complete:
            for character in self.get_objects("character"):
                self.execute("sheet", character["id"])
            self.execute("cli", "show", "--json", "--players")
            self.execute("cli", "log", "--json")
            self.execute("cli", "log", "--json", "--players")
            self.run_lines("end", "rest", "undo", "undo", "redo")


def record_game(output_directory, game_key, size):
    for path in output_directory.glob(f"{game_key}.*.txt"):
        path.unlink()
    for index, scenario in enumerate(size.scenarios):
        name = f"{game_key}.{index:02}-{scenario.replace(' ', '-')}"
        with closing(Runner()) as runner:
            ScriptGenerator(runner, game_key, seed=name).generate_script(scenario, size)
        write_script(output_directory / f"{name}.txt", runner.steps)


def record_schema(output_directory):
    runner = Runner()
    runner.execute("schema")
    write_script(output_directory / "schema.txt", runner.steps)


def main(argv=None):
    parser = ArgumentParser(prog="python -m golden.record", description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("games", nargs="*", choices=adapter.GAME_KEYS, help="default: all")
    parser.add_argument("--small", action="store_true", help="the size kept in the repository")
    args = parser.parse_args(argv)
    args.directory.mkdir(parents=True, exist_ok=True)
    record_schema(args.directory)
    for game_key in args.games or adapter.GAME_KEYS:
        record_game(args.directory, game_key, SMALL if args.small else LARGE)


if __name__ == "__main__":
    main()
