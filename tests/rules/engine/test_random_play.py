"""A stateful test for every game: run random commands with random answers, then undo them all."""

from contextlib import suppress
from string import ascii_lowercase

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from msgspec.structs import replace

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.powers import StepGenerator, format_power_lines
from tableside.rules.engine import executor
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.entities import Seat
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.views.action_preview import preview_action
from tableside.rules.views.seat_view import SeatView
from tableside.saves.formats.character_file import CharacterFile
from tableside.saves.formats.content_pack import parse_pack
from tableside.saves.importers.import_service import ImportRequest, build_character_request
from tableside.saves.session.campaign_session import Session, SuspendedAction
from tableside.saves.storage.log_reader import LogReader

WEIGHTED_COMMANDS = ["attack"] * 12 + ["next"] * 8 + ["use"] * 4 + ["start", "damage"] * 2
MAP_COMMANDS = ["move"] * 8 + ["auto"] * 8 + ["place", "terrain"] * 3
TEXT_VALUES = ["2d6", "night", "3 days", "+1", "-1", "Zoë [b]", "Prone"]
PLAYER = Seat("1", "player", "Mia")
SECRET_LINES = [
    "add {0} x2",
    "add {0} hidden=yes; add Zq x2",
    "create {0} role=foe; join {0}",
    "add {0}; keep {0}; prepare {0}s",
    "blind roll d20 # {0}",
    "macro {0} 2d6; roll {0}",
    "macro by=Vampire {0} 2d6; roll by=Vampire {0}",
]


def is_disclosed(campaign, character):
    """The documented rule: an added or joined foe appears when the fight starts or by `reveal`."""
    is_waiting = character.visibility == "staged" or (character.is_temporary and not campaign.fight.round)
    return not character.is_hidden and bool(not is_waiting or character.visibility == "revealed" or character.owner_id)


def choose_value(field, rng):
    ids = [option.id for option in field.options]
    if field.kind == "pick":
        return rng.choice(ids)
    if field.kind == "many":
        return ",".join(rng.sample(ids, min(len(ids), rng.choice([1, 1, 1, 2]))))
    if field.kind == "number":
        return str(min(field.maximum, max(field.minimum, rng.choice([0, 1, 2, 3, 8, 40]))))
    if field.key.endswith((".at", ".to")):
        return f"{rng.randint(3, 13)},{rng.randint(2, 9)}"
    return rng.choice(ids + TEXT_VALUES)


def run_with_random_answers(session, command, rng):
    """Run `command`, answer each prompt at random, and force 20% of rule violations."""
    action = Action(command)
    for _ in range(200):
        try:
            pending = session.submit_action(action)
        except RuleError as error:
            if isinstance(error, RuleViolation) and not action.command.is_forced and rng.random() < 0.2:
                action = executor.force_action(action)
                continue
            break
        if not isinstance(pending, SuspendedAction):
            return
        action, prompt = pending.action, pending.prompt
        if isinstance(prompt, DicePrompt):
            for request in prompt.requests:
                action = executor.add_typed_dice(action, request, rng.choice(["", "", "1"]))
            continue
        invalid_fields = [field for field in prompt.fields if field.error_message]
        if invalid_fields or (prompt.fields and rng.random() < 0.6):
            field = rng.choice(invalid_fields or prompt.fields)
            action = executor.add_answer(action, field.key, choose_value(field, rng))
            continue
        if rng.random() < 0.1 and (odds := preview_action(session.campaign, action).attack):
            assert sum(odds.damage_chances.values()) == pytest.approx(1)
        action = executor.confirm_form(action, prompt, as_standing_order=rng.random() < 0.1)
    for pending in session.list_pending_actions():
        session.cancel_action(pending.action)


class RandomPlayMachine(RuleBasedStateMachine):
    game, has_map = None, False

    def __init__(self):
        super().__init__()
        self.session = CampaignDriver(self.game, demo=True).session
        self.label_count = 0
        self.initial_stores = self.session.campaign.stores
        self.checked_version = self.session.campaign.version
        self.secrets = {"Wraith", "Vampire", "butler"}
        for line in (
            "add Wraith hidden=yes",
            "add Vampire alias=Stranger",
            "memo Vampire butler",
            "secret note butler",
        ):
            self.session.run_line(line)
        for line in ("map new 14 9 rooms", "place foes 8,5", "map hide 10,1 14,9", "label 13,2 butler") * self.has_map:
            self.session.run_line(line)

    def create_secret(self):
        """Return a new word that no player may read until the GM discloses it."""
        self.label_count += 1
        secret = f"Zq{ascii_lowercase[self.label_count % 26] * 2}{'x' * (self.label_count // 26)}q"
        self.secrets.add(secret)
        return secret

    @rule(template=st.sampled_from(SECRET_LINES))
    def run_command_with_secret(self, template):
        secret = self.create_secret()
        with suppress(RuleError):
            for line in template.format(secret).split("; "):
                self.session.run_line(line)
                self.check_player_view_has_no_secret()

    @rule(rng=st.randoms(use_true_random=True))
    def use_random_power(self, rng):
        """The user and the target may be secret. The power stays on the sheet, for `run_random_command`."""
        if not (characters := self.session.campaign.list_characters()):
            return
        self.label_count += 1
        name, (user, target) = f"Zap{self.label_count}", rng.choices(characters, k=2)
        for line in format_power_lines(self.game, name, StepGenerator(self.game, rng).generate_steps(), user.name):
            with suppress(RuleError):  # a random house rule may have removed a name that it uses
                self.session.run_line(line)
        command = Command("use", {"by": user.name, "power": name}, focus_ids=(target.id,), is_forced=True)
        run_with_random_answers(self.session, command, rng)

    @rule()
    def end_fight(self):
        with suppress(RuleError):
            self.session.run_line("end")

    @rule(is_foe=st.booleans())
    def import_file(self, is_foe):
        campaign, name = self.session.campaign, self.create_secret()
        character = CharacterFile(game=self.game, name=name, role="foe", sheet=campaign.builder.create_blank_sheet())
        pack = {"game": self.game, "conditions": {f"Dizzy {self.label_count}": {}}}
        path = f"{self.create_secret()}.toml"
        request = (
            build_character_request(character, path, campaign)
            if is_foe
            else ImportRequest(parse_pack(pack, campaign, path))
        )
        self.session.run_definition(request.definition)

    @rule(rng=st.randoms(use_true_random=True))
    def run_random_command(self, rng):
        view = self.session.view
        focus_ids = tuple(rng.sample(view.character_ids, min(1, len(view.character_ids))))
        command_name = rng.choice(
            [
                *view.commands,
                *WEIGHTED_COMMANDS,
                *(MAP_COMMANDS if view.map else ()),
                *(definition.name for definition in view.game.commands),
            ]
        )
        run_with_random_answers(self.session, Command(command_name, focus_ids=focus_ids), rng)

    @invariant()
    def check_views_are_consistent(self):
        campaign = self.session.campaign
        for view in (self.session.view, SeatView(campaign, AUDIENCE)):
            for character_id in view.character_ids:
                assert all(
                    meter.lower_limit <= meter.current_value for meter in view.get_character(character_id).meters
                )
                view.list_card_stats(character_id)
        view, fresh_view = self.session.view, SeatView(campaign)
        assert [view.get_character(character_id) for character_id in view.character_ids] == list(
            map(fresh_view.get_character, fresh_view.character_ids)
        )
        assert len({slot.character_id for slot in campaign.fight.order}) == len(campaign.fight.order)
        assert campaign.fight.active_id in (None, *self.session.view.order)

    @invariant()
    def check_player_view_has_no_secret(self):
        campaign = self.session.campaign
        for character in campaign.list_characters():  # the GM may have disclosed a name
            if is_disclosed(campaign, character):
                self.secrets -= {secret for secret in self.secrets if secret in (character.alias or character.name)}
        view = SeatView(campaign, AUDIENCE)
        visible_values = [
            entry.text for entry in LogReader(self.session.file, AUDIENCE).read_after(self.checked_version)
        ]
        visible_values += [
            (view.get_character(character_id), view.list_card_stats(character_id), view.get_belongings(character_id))
            for character_id in view.character_ids
        ]
        player_view = SeatView(campaign, PLAYER)
        visible_values += [
            player_view.complete_line(f"{command_name} ").candidates for command_name in ("roll", "macro", "attack")
        ]
        self.checked_version = campaign.version
        assert [secret for secret in self.secrets if secret in repr(visible_values)] == [], visible_values[:3]
        concealed = [
            character
            for character in campaign.list_characters()
            if character.is_concealed and view.has_character(character.id)
        ]
        assert not any(
            view.get_character(character.id).meters or view.list_card_stats(character.id) for character in concealed
        )
        assert view.active_id or not (campaign.fight.active_id and view.order)

    @invariant()
    def check_player_map_has_no_secret(self):
        campaign = self.session.campaign
        if view := SeatView(campaign, AUDIENCE).map:
            for y, (row, fog_row) in enumerate(zip(view.rows, campaign.battle_map.fog, strict=False), 1):
                assert all(
                    row[x] == "?" and (x + 1, y) not in view.labels for x, fog in enumerate(fog_row) if fog == "?"
                )
            for character_id, token in view.tokens.items():
                assert is_disclosed(campaign, campaign.get_character(character_id))
                assert any(map(campaign.battle_map.is_revealed, token.footprint))

    @invariant()
    def check_player_handles_ignore_secret_characters(self):
        campaign = self.session.campaign
        disclosed = {
            character.id: replace(character, name=character.alias or character.name, alias="", handle="")
            for character in campaign.list_characters()
            if is_disclosed(campaign, character)
        }
        redacted = CampaignState(campaign.game, campaign.stores | {"character": disclosed}, campaign.version)
        assert SeatView(campaign, AUDIENCE).handles == SeatView(redacted, AUDIENCE).handles

    def teardown(self):
        session = self.session
        assert Session(session.file).campaign.stores == session.campaign.stores
        with expect_error("nothing_to_undo"):
            while True:
                session.run_line("undo")
        assert session.campaign.stores | {"seat": {}} == self.initial_stores


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.parametrize("has_map", [False, True], ids=["no map", "map"])
def test_undo_after_random_play_restores_initial_state(game, has_map):
    machine = type("RandomPlayMachine", (RandomPlayMachine,), {"game": game, "has_map": has_map})
    run_state_machine_as_test(machine, settings=settings(max_examples=3, stateful_step_count=50))
