"""The rows that a hidden foe's file brings are secret until a visible character has them."""

from functools import cache
from pathlib import Path

import pytest

from support.cli import run_cli
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.content.reference import build_topics
from tableside.rules.engine.entities import RuleOverride
from tableside.rules.errors import RuleError
from tableside.saves.storage.codec import decode_json

# The power table, the weapon to copy, and the arguments of `buy` that put the copy on a sheet.
CONTENT_BY_GAME = {
    "randomanime": ("gimmicks", "weapons.Dagger", "gear:Zarblade 1"),
    "anima": ("powers", "weapons.Dagger", "weapon:1 Zarblade"),
    "exalted": ("charms", "weapons.Knife", "weapon:Zarblade 1"),
    "late-legends": ("skills", "gear.Sword", "main_hand Zarblade"),
    "anomaly": ("spells", "weapons.Sword", "gear:Zarblade 1"),
}
ROW_NAMES = {"Zarblade", "Zarbolt", "Zarcurse"}
CAMPAIGN_PATH = Path("campaign.tableside")


@cache
def export_foe(game):
    """Return the character file of the foe Vizier."""
    power_table, weapon_key, weapon_purchase = CONTENT_BY_GAME[game]
    source = CampaignDriver(game, "create Vizier role=foe from=paper", path=Path("source.tableside"))
    required_fields = "gp = 1" if game == "randomanime" else ""
    Path("pack.toml").write_text(
        f'game = "{game}"\n[conditions.Zarcurse]\n[{power_table}.Zarbolt]\nsteps = ["Zarcurse"]\n{required_fields}'
    )
    source.run(f"rule copy {weapon_key} Zarblade")
    run_cli("import", source.path, "pack.toml")
    source.reopen()
    source.run(f"force buy Vizier {weapon_purchase}", f"force buy Vizier {power_table[:-1]}:Zarbolt 1")
    run_cli("export", source.path, "Vizier", "-o", "vizier.toml")
    return Path("vizier.toml").read_text()


@pytest.fixture(params=ALL_GAMES)
def gm(request):
    """Return a campaign with the player Mia, and write the foe Vizier to vizier.toml."""
    Path("vizier.toml").write_text(export_foe(request.param))
    return CampaignDriver(request.param, "create Ann from=paper", "seat Mia", "assign Ann Mia", path=CAMPAIGN_PATH)


def import_foe(gm):
    run_cli("import", CAMPAIGN_PATH, "vizier.toml")
    gm.reopen()


def collect_rule_text(driver):
    view = driver.view
    topics = build_topics(view.rulebook, view.seat.is_gm, view.game.power_rules.describe_row)
    completions = [view.complete_line(line).candidates for line in ("buy Ann ", "buy Ann trait=weapon:1 ")]
    return repr([topics, driver.validate_sheet("Ann"), completions])


def list_known_rows(driver):
    text = collect_rule_text(driver)
    return {name for name in ROW_NAMES if name in text}


def collect_player_text(gm):
    drivers = [open_seat(gm, name) for name in ("Mia", "TV")]
    return [collect_rule_text(driver) + collect_visible_text(driver.session) for driver in drivers]


def test_import_edit_and_undo_change_nothing_for_players(gm):
    expected = collect_player_text(gm)
    import_foe(gm)
    assert list_known_rows(gm) == ROW_NAMES
    assert collect_player_text(gm) == expected
    for line in (
        *("undo", "redo", "rule edit Zarblade note=Cursed", 'rule edit Zarbolt steps="Zarcurse, Zarlabel"', "undo"),
        *("rule rename Zarcurse Zarhex", "undo", "keep Vizier", "delete Vizier", "force rule reset Vizier"),
        *("rule strike Zarblade", "undo"),
    ):
        gm.run(line)
        assert collect_player_text(gm) == expected, line


def test_rows_are_public_only_while_the_foe_is_visible(gm):
    import_foe(gm)
    gm.run("reveal Vizier")
    assert list_known_rows(open_seat(gm, "Mia")) == ROW_NAMES
    gm.run("rule edit Zarblade note=Cursed")
    assert "Cursed" in collect_visible_text(open_seat(gm, "Mia").session)
    gm.run("hide Vizier")
    assert list_known_rows(open_seat(gm, "Mia")) == set()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("force buy Ann {}", {"Zarblade"}),
        ("give Ann Zarblade", {"Zarblade"}),
        ("effect Ann Zarcurse", {"Zarcurse"}),
        ("rule copy Zarbolt Jolt", {"Zarcurse"}),
    ],
)
def test_row_is_public_once_a_hero_has_it_or_a_public_row_names_it(gm, line, expected):
    import_foe(gm)
    gm.run(line.format(CONTENT_BY_GAME[gm.campaign.game.key][2]))
    assert list_known_rows(open_seat(gm, "Mia")) == expected


@pytest.mark.parametrize("name", ["Zarb", "Zarbolx"])
def test_player_purchase_neither_matches_nor_suggests_a_secret_row(gm, name):
    import_foe(gm)
    with pytest.raises(RuleError) as raised:
        open_seat(gm, "Mia").run(f"buy Ann {name} 1")
    assert not any(row_name in str(raised.value) for row_name in ROW_NAMES)


def test_random_hero_has_no_secret_row(gm):
    import_foe(gm)
    gm.run(*(f"create Hero{index} from=random" for index in range(8)))
    assert list_known_rows(open_seat(gm, "Mia")) == set()


def test_existing_row_stays_public(gm):
    gm.run("rule add conditions Zarcurse")
    import_foe(gm)
    assert list_known_rows(open_seat(gm, "Mia")) == {"Zarcurse"}


def test_exports_keep_the_rows_and_their_secrecy(gm):
    import_foe(gm)
    run_cli("export", CAMPAIGN_PATH, "Vizier", "-o", "again.toml")
    assert Path("again.toml").read_text() == Path("vizier.toml").read_text()
    run_cli("export", CAMPAIGN_PATH, "-o", "campaign.json")
    gm.path = Path("copy.tableside")
    run_cli("import", gm.path, "campaign.json")
    gm.reopen()
    assert list_known_rows(gm) == ROW_NAMES
    assert list_known_rows(open_seat(gm, "TV")) == set()


def test_format_1_override_is_public():
    assert not decode_json(b'{"value": {}}', RuleOverride).is_secret
