"""Form fields that are filled from a command line's arguments."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from tableside.rules.text import parse_integer


@pytest.mark.parametrize("line", ["set Jiro hp +5", "set Jiro hp ＋5", "set Jiro Strength +1", "init Jiro +5"])
def test_plus_sign_on_absolute_value_is_refused(line):
    play = CampaignDriver("randomanime", demo=True)
    with expect_error("invalid_argument", "“+"):
        play.run(line)


def test_repeated_field_is_refused():
    with expect_error("duplicate_field", "modifier"):
        CampaignDriver("randomanime", "attack b1 modifier=1 MODIFIER=2", demo=True)


@pytest.mark.parametrize("text", ["-12", "−12", "–12", "—12", "－１２"])
def test_parse_integer_accepts_typographic_minus_and_full_width_digits(text):
    assert parse_integer(text, "Amount", -99, 99) == -12


def test_party_and_foes_follow_side_changes():
    play = CampaignDriver("randomanime", "side Jiro", "side b1", "damage party 2", "damage foes 1", demo=True)
    assert [play.get_meters(name)["hp"] for name in ("Jiro", "Bandit 1", "Kaede")] == [27, 23, 27]


def test_foes_excludes_characters_outside_fight():
    play = CampaignDriver("randomanime", "create Vizier from=quick", demo=True)
    before = play.get_meters("Vizier")
    play.run("damage foes 3")
    assert play.get_meters("Vizier") == before
    assert play.get_meters("Bandit 1")["hp"] == 22


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("damage b1 3 fire", "Invalid value “fire” for Kind. Choose HP"),
        ("add Rat grade=Strng", "Invalid value “Strng” for Grade. Did you mean Strong?"),
        ("attack b1 with=Zzz", "Invalid value “Zzz” for With. Choose "),
        ("damage Jirro 3", "No target is called “Jirro”. Did you mean Jiro?"),
        ("damage b1,Jirro 3", "No target is called “Jirro”. Did you mean Jiro?"),
    ],
)
def test_unknown_option_error_names_value_field_and_alternatives(line, expected):
    with expect_error("unknown_name", expected):
        CampaignDriver("randomanime", line, demo=True)


@pytest.mark.parametrize(
    ("game", "line", "rolled", "unrolled"),
    [
        ("anima", "force attack b1,b2 attacks=2 defence=Dodge", " Dodge:", " Block:"),
        ("anomaly", "attack r1,r2 defence=Dodge", " Dodge:", " Parry:"),
    ],
)
def test_defense_argument_applies_to_each_target(game, line, rolled, unrolled):
    play = CampaignDriver(game, "orders foes auto", demo=True)
    foe_lines = [log_line for log_line in play.run(line).splitlines() if log_line.startswith(("Bandit", "Raider"))]
    assert sum(rolled in log_line for log_line in foe_lines) == 2
    assert not any(unrolled in log_line for log_line in foe_lines)


def test_open_prompt_is_not_skipped_after_concurrent_change():
    play = CampaignDriver("randomanime", "create Kae from=Warrior", "add Orc init 30", "init Kae 2", "start")
    pending = play.start_action("attack Kae")
    play.run("set Kae mp 0")
    resumed = play.session.submit_action(pending.action)
    assert [option.id for option in resumed.prompt.fields[0].options] == ["Melee", "Dodge"]


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.parametrize(
    ("line", "code", "value"),
    [
        ("hide Spy", "ineligible_character", "join NAME hidden=yes"),
        ("reveal Ann", "ineligible_character", "Ann is not hidden"),
        ("clear Bo Hex", "ineligible_character", "Bo has no effect"),
        ("join Ann", "ineligible_character", "Ann is already"),
        ("attack Bo by=Ann with=Zzz", "unknown_name", "Zzz"),
    ],
)
def test_inapplicable_command_error_names_character_or_value(game, line, code, value):
    play = CampaignDriver(game, *PARTY_LINES, "create Spy from=quick", "start", "effect Ann Hex")
    with expect_error(code, value):
        play.run(line)
