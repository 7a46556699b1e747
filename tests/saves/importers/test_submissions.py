"""Characters that players paste for the GM's approval."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import open_seat
from tableside.saves.formats.character_file import build_character_file, format_character_file
from tableside.saves.importers.submissions import MAX_SUBMISSION_LENGTH, build_submission


def export_hero(game, *lines, suffix=".toml"):
    home = CampaignDriver(game, "create Zed from=random", *lines)
    return format_character_file(build_character_file(home.campaign, home.view, home.get_character("Zed").id), suffix)


def submit_text(gm, text):
    open_seat(gm, "Mia").session.run_definition(build_submission(text))


@pytest.mark.parametrize(("game", "suffix"), list(zip(ALL_GAMES, [".toml", ".json"] * 3, strict=False)))
def test_submitted_character_arrives_whole_only_on_approval(game, suffix):
    gm, text = CampaignDriver(game, "seat Mia"), export_hero(game, "give Zed Rope", suffix=suffix)
    submit_text(gm, f"\ufeff```\n{text}```".replace("\n", "\r"))
    assert open_seat(gm, "Mia").view.character_ids == []
    gm.run("approve")
    mia = open_seat(gm, "Mia")
    (character_id,) = mia.view.table.list_own_character_ids()
    assert format_character_file(build_character_file(mia.campaign, mia.view, character_id), suffix) == text


def test_submission_replaces_only_the_seats_own_character():
    gm = CampaignDriver("randomanime", "seat Mia", "create Zed role=foe")
    submit_text(gm, export_hero("randomanime", "money Zed 9"))  # a refusal here would disclose the foe
    with expect_error("duplicate_character"):
        gm.run("approve")
    assert "Money: 0 → 9" in gm.run("reveal Zed", "assign Zed Mia", "approve")


def test_submission_changes_no_existing_rule():
    gm = CampaignDriver("randomanime", "seat Mia")
    weapon = gm.campaign.rulebook.weapons["Sword"]
    submit_text(gm, export_hero("randomanime") + f'\n[content.weapons.Sword]\nsize = "{weapon.size}"\ndamage = 99\n')
    gm.run("approve")
    assert gm.campaign.rulebook.weapons["Sword"] == weapon


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "invalid_file"),
        ("{", "invalid_file"),
        ("a = 1", "invalid_file"),
        ("#" * (MAX_SUBMISSION_LENGTH + 1), "text_too_long"),
    ],
    ids=["empty", "syntax", "no sheet", "too long"],
)
def test_invalid_submission_is_refused(text, code):
    with expect_error(code):
        submit_text(CampaignDriver("randomanime", "seat Mia"), text)


def test_submitted_foe_arrives_as_a_visible_hero():
    gm, text = CampaignDriver("randomanime", "seat Mia"), export_hero("randomanime")
    submit_text(gm, text.replace('role = "hero"', 'role = "foe"'))
    gm.run("approve")
    character = gm.get_character("Zed")
    assert (character.is_hero, character.side, character.is_hidden) == (True, "party", False)
