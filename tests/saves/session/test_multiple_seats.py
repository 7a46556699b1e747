"""Several seats in one campaign: permissions, secrecy, prompt routing and undo."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command
from tableside.rules.errors import RuleError
from tableside.saves.session.campaign_session import AlreadyAnsweredError, Session, SuspendedAction

parametrize_games = pytest.mark.parametrize("game", ALL_GAMES)


def create_campaign(game="randomanime", *lines):
    template = next(iter(CampaignDriver(game).campaign.builder.get_templates()))
    heroes = [f'create {name} from="{template}"' for name in ("Ann", "Bo")]
    return CampaignDriver(game, *heroes, "seat Mia", "seat Sam", "assign Ann Mia", "assign Bo Sam", *lines)


def start_fight(game="randomanime", *lines):
    """The turn order is Ann, Orc, Bo."""
    return create_campaign(game, "init Ann 900", "add Orc init 800", "init Bo 700", *lines, "start")


def collect_seat_text(gm, name):
    return collect_visible_text(open_seat(gm, name).session)


@parametrize_games
def test_player_without_character_cannot_change_other_characters(game):
    gm = start_fight(game, "seat Kim", "give Ann rope")
    kim, before = open_seat(gm, "Kim"), gm.campaign.stores
    for name in set(gm.campaign.game.command_registry) - {"create"}:
        for arguments in ({}, {"by": "Ann"}, {"target": "Ann"}):
            try:
                kim.session.submit_action(
                    Action(Command(name, arguments, (gm.get_character("Ann").id,))), is_interactive=False
                )
            except RuleError:
                continue
            last_entry = next(kim.session.create_log_reader().read_before())
            assert (name, kim.campaign.stores, "Ann" in last_entry.text) == (name, before, False)


@pytest.mark.parametrize(
    ("line", "expected_code", "expected_text"),
    [
        ("damage Orc 5", "gm_only", "GM"),
        ("force buy Ann Strength 9", "gm_only", "force"),
        ("attack Orc by=Bo", "not_controlled", "Bo"),
        ("buy Bo Lore 1", "ineligible_character", "Bo"),
        ("attack Bo defence=Dodge", "unused_argument", "defence"),
        ("create Zed role=foe", "unknown_name", "Role"),
        ("undo 1", "gm_only", "undo"),
    ],
)
def test_player_command_without_permission_is_refused(line, expected_code, expected_text):
    with expect_error(expected_code, expected_text):
        open_seat(start_fight(), "Mia").run(line)


def test_next_is_allowed_only_for_active_player():
    gm = start_fight("randomanime", "seat Lee spectator")
    with pytest.raises(RuleError, match="turn"):
        open_seat(gm, "Sam").run("next")
    for name in ("Lee", "TV"):
        with expect_error("spectator"):
            open_seat(gm, name).run("next")
    assert "Orc's turn" in open_seat(gm, "Mia").run("attack Orc", "next")


def test_revoked_seat_is_refused_immediately_despite_undo():
    gm = create_campaign()
    mia = open_seat(gm, "Mia")
    gm.run("revoke Mia", "undo")
    with expect_error("seat_revoked"):
        mia.run("note hello")


def test_defence_prompt_goes_to_owner_and_first_answer_wins():
    gm = start_fight()
    gm.run("next")
    gm_suspended = gm.start_action("attack Ann")
    mia, sam = open_seat(gm, "Mia"), open_seat(gm, "Sam")
    assert sam.session.list_pending_actions() == []
    with pytest.raises(RuleError, match="Ask the GM"):
        sam.session.submit_action(executor.confirm_form(gm_suspended.action, gm_suspended.prompt))
    mia_suspended = mia.session.submit_action(mia.session.list_pending_actions()[0].action)
    entry = mia.answer_prompt(mia_suspended, defence="Advanced Parry")
    with pytest.raises(AlreadyAnsweredError):
        gm.answer_prompt(gm_suspended)
    assert (entry.seat_id, mia.get_meters("Ann")["mp"]) == ("gm", 9)


def test_gm_can_answer_prompt_for_another_player():
    gm = start_fight()
    suspended = open_seat(gm, "Mia").start_action("attack Bo")
    assert (suspended.prompt, suspended.awaited_seat_ids) == (None, [gm.get_character("Bo").owner_id])
    entry = gm.answer_prompt(gm.session.submit_action(gm.session.list_pending_actions()[0].action))
    assert entry.seat_id == gm.get_character("Ann").owner_id


def test_each_player_enters_only_own_initiative():
    gm = create_campaign("randomanime", "dice party table")
    gm.start_action("start")
    for name, faces in (("Mia", "1 2"), ("Sam", "3 4")):
        seat = open_seat(gm, name)
        seat.answer_prompt(seat.session.submit_action(seat.session.list_pending_actions()[0].action), faces)
    assert list(seat.view.initiatives.values()) == [11, 7]


def test_typed_off_disables_player_dice_prompts():
    gm = start_fight("randomanime", "dice Ann table", "typed off")
    assert not isinstance(open_seat(gm, "Mia").start_action("attack Orc"), SuspendedAction)


def test_cancel_and_undo_after_rolling_are_gm_only():
    gm = start_fight("randomanime", "dice Ann table")
    mia = open_seat(gm, "Mia")
    suspended = mia.answer_prompt(mia.start_action("attack Orc"), "6 6")
    with expect_error("gm_only", "cancel"):
        mia.session.cancel_action(suspended.action)
    entry = mia.answer_prompt(suspended, "1")
    with expect_error("dice_shown"):
        mia.run("undo")
    gm.run(f"undo {entry.number}")
    assert gm.get_meters("Orc")["hp"] == 25
    assert "[6 6 1 typed]" in collect_seat_text(gm, "Mia")
    with expect_error("nothing_to_redo"):
        mia.run("redo")


def test_player_undo_is_refused_while_later_action_depends_on_it():
    gm = start_fight()
    mia = open_seat(gm, "Mia")
    mia.run("buy Ann Dodge -1")
    open_seat(gm, "Sam").run("buy Bo Dodge -1")
    mia.run("undo", "redo")
    gm.run("force attack Ann by=Orc modifier=-99")
    with expect_error("used_later"):
        mia.run("undo")
    gm.run("undo")
    mia.run("undo")
    assert (mia.validate_sheet("Ann").sheet["skill:Dodge"], mia.validate_sheet("Bo").sheet["skill:Dodge"]) == (4, 3)


@parametrize_games
def test_hidden_foe_is_absent_from_player_text(game):
    gm = start_fight(game)
    before = [collect_seat_text(gm, name) for name in ("Mia", "TV")]
    gm.run("add Wraith hidden=yes", "undo", "redo", "effect Wraith Cold", "memo Wraith boo", "init Wraith 850")
    assert [collect_seat_text(gm, name) for name in ("Mia", "TV")] == before
    mia = open_seat(gm, "Mia")
    with pytest.raises(RuleError) as raised:
        mia.run("attack Wraith")
    assert str(raised.value).count("Wraith") == 1
    assert list(mia.session.create_log_reader(search_text="wraith").read_before()) == []
    for _ in range(4):
        gm.run("next")
        assert open_seat(gm, "Mia").turn in ("Ann", "Orc", "Bo")
    assert "Wraith" not in collect_seat_text(gm, "Mia")


@parametrize_games
def test_alias_replaces_name_in_player_text(game):
    gm = create_campaign(game, "init Ann 900", 'add Vampire init 800 alias="Old man"', "start")
    open_seat(gm, "Mia").run("attack old")
    gm.run("next", "force attack Ann by=Vampire", "effect Ann Chill until=start of=Vampire", "damage Vampire 1", "undo")
    assert "Vampire" not in collect_seat_text(gm, "Mia")
    assert "Old man is really Vampire" in (gm.run("alias Vampire") and collect_seat_text(gm, "Mia"))


@parametrize_games
def test_concealed_foe_exposes_no_numbers(game):
    gm = start_fight(game)
    mia = open_seat(gm, "Mia")
    preview = mia.preview_line("attack Orc")
    assert (preview.attack, preview.odds, preview.roll) == (None, None, None)
    orc = mia.view.get_character(gm.get_character("Orc").id)
    assert (orc.meters, orc.health_text, mia.view.list_card_stats(orc.id), mia.view.validate_sheet(orc.id)) == (
        (),
        "unhurt",
        (),
        None,
    )
    gm.run("conceal Orc off")
    assert open_seat(gm, "Mia").preview_line("attack Orc").attack


def test_secret_rolls_whispers_and_notes_reach_only_their_audience():
    gm = create_campaign()
    open_seat(gm, "Mia").run(
        "blind roll 1d20+7000", "secret roll 1d20+8000", "whisper psst", "check Ann Lore vs 99 seen=blind"
    )
    gm.run("secret note the butler", "whisper to=Sam run", "memo Ann cursed")
    secrets = ("7000", "failure", "butler", "cursed", "8000", "psst", "whispers to Sam")
    visible_secrets = {
        name: [secret for secret in secrets if secret in collect_seat_text(gm, name).replace("'", " ")]
        for name in ("Mia", "Sam", "TV")
    }
    assert visible_secrets == {"Mia": ["8000", "psst"], "Sam": ["whispers to Sam"], "TV": []}
    assert all(
        secret in "\n".join(entry.text for entry in Session(gm.session.file).create_log_reader().read_after())
        for secret in secrets
    )


def test_prepared_encounter_is_hidden_from_players_until_started():
    gm = create_campaign("randomanime", "add Wolf x2 together=yes", "buy w1 Health 30", "prepare Ambush")
    assert "Wolf" not in collect_seat_text(gm, "Mia")
    gm.run("encounter Ambush")
    assert "The fight begins with Wolf 1, Wolf 2." in collect_seat_text(gm, "Mia")
