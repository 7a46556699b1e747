"""Secret characters and the GM's labels reach no player's view, log, completion or export."""

import pytest

from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.engine import entities
from tableside.rules.engine.character_lifecycle import generate_numbered_names
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.log_entry import MessagePart
from tableside.rules.errors import RuleError
from tableside.rules.views.log_formatter import format_parts
from tableside.saves.formats.character_file import build_character_file, format_character_file
from tableside.saves.importers import import_service
from tableside.saves.storage.codec import decode_json

parametrize_games = pytest.mark.parametrize("game", ALL_GAMES)


def create_campaign(game="randomanime", *lines):
    template = next(iter(CampaignDriver(game).campaign.builder.get_templates()))
    return CampaignDriver(game, f'create Ann from="{template}"', "seat Mia", "assign Ann Mia", *lines)


def collect_player_text(gm):
    return [collect_visible_text(open_seat(gm, name).session) for name in ("Mia", "TV")]


def list_visible_names(gm):
    view = open_seat(gm, "Mia").view
    return [view.get_name(id) for id in view.character_ids]


def import_file(gm, path, text):
    path.write_text(text)
    gm.session.run_definition(import_service.read_import_request(str(path), gm.campaign).definition)


def export_character(driver, name):
    return format_character_file(
        build_character_file(driver.campaign, driver.view, driver.get_character(name).id), ".toml"
    )


@parametrize_games
@pytest.mark.parametrize(
    "lines",
    [
        ["add Dragon x2", "effect d1 Asleep", "damage d1 1", "init d2 5", "undo", "redo"],
        ["add Dragon", "copy Dragon", "prepare Lair", "encounter Lair start=no", "end"],
        ["create Dragon role=foe", "join Dragon", "remove Dragon", "rename Dragon Wyrm"],
        ["add Dragon", "keep Dragon", "force keep Dragon", "rule reset Dragon", "undo"],
        ["macro wolf 2d6", "undo", "redo", "macro wolf"],
    ],
    ids=["add", "prepare", "join", "bestiary", "macro"],
)
@pytest.mark.parametrize("map_lines", [[], ["map new 3 3"]], ids=["no map", "map"])
def test_preparation_outside_a_fight_changes_nothing_for_players(game, lines, map_lines):
    gm = create_campaign(game, *map_lines)
    expected = collect_player_text(gm)
    for line in lines:
        gm.run(line)
        assert collect_player_text(gm) == expected, line


@parametrize_games
def test_imported_foe_changes_nothing_for_players(game, tmp_path):
    source = CampaignDriver(game, "create Vizier role=foe", "macro by=Vizier poison 2d6")
    gm = create_campaign(game)
    expected = collect_player_text(gm)
    import_file(gm, tmp_path / "traitor.toml", export_character(source, "Vizier"))
    gm.run("undo", "redo")
    assert collect_player_text(gm) == expected
    gm.run("join Vizier", "start")
    assert list_visible_names(gm) == ["Ann", "Vizier"]


@parametrize_games
def test_imported_file_name_is_secret(game, tmp_path):
    gm = create_campaign(game)
    import_file(gm, tmp_path / "vampire.toml", f'kind = "pack"\ngame = "{game}"\n')
    pack = f'kind = "pack"\ngame = "{game}"\n[conditions.Dizzy]\n'
    import_file(gm, tmp_path / "vampire.toml", pack)
    gm.run("undo", "redo")
    assert "vampire" in collect_visible_text(gm.session)
    assert "vampire" not in repr(collect_player_text(gm))


@parametrize_games
def test_start_shows_added_and_joined_foes_except_hidden_ones(game):
    gm = create_campaign(game, "add Orc", "add Imp hidden=yes", "create Boss role=foe", "join Boss")
    mia = open_seat(gm, "Mia")
    assert mia.view.character_ids == [gm.get_character("Ann").id]
    gm.run("start")
    assert list_visible_names(gm) == ["Ann", "Orc", "Boss"]
    assert "The fight begins with Orc, Boss." in collect_player_text(gm)[0]
    gm.run("undo")
    assert list_visible_names(gm) == ["Ann"]


def test_open_view_is_refreshed_when_the_fight_starts():
    gm = create_campaign("randomanime", "add Orc")
    mia = open_seat(gm, "Mia")
    assert len(mia.view.character_ids) == 1
    gm.run("start")
    mia.run("note ready")
    assert len(mia.view.character_ids) == 2


def test_reveal_before_the_fight_shows_the_lowest_number():
    gm = create_campaign("randomanime", "add Guard x3", "reveal g3")
    assert list_visible_names(gm) == ["Ann", "Guard 1"]
    assert "Guard 1 appears." in collect_player_text(gm)[0]


@parametrize_games
@pytest.mark.parametrize(
    "secret_line",
    ["add Zzassassin hidden=yes", "add Zzassassin", "create Zzassassin role=foe", "add Zebra x2 hidden=yes"],
)
def test_player_guessing_a_secret_name_gets_the_same_response(game, secret_line):
    def collect_responses(*gm_lines):
        mia, responses = open_seat(create_campaign(game, *gm_lines), "Mia"), []
        for line in (
            "check Zzassassin",
            "give Ann Zzassassin",
            "take Ann Zzassassin x2",
            "create Zzassassin",
            "create Zzassassin 1",
            "rename Zzassassin Zebra 2",
            *(f"give {handle} rope" for handle in ("zz1", "zz2", "z1", "z2", "ze2")),
        ):
            try:
                responses.append(mia.run(line))
            except RuleError as error:
                responses.append(str(error))
            responses.append([*mia.view.handles.values(), *mia.view.complete_line("give ").candidates])
        return responses

    assert collect_responses(secret_line) == collect_responses()


@parametrize_games
@pytest.mark.parametrize(
    "lines",
    [
        ["blind roll d20 # traitor"],
        ["macro traitor 2d6", "roll traitor"],
        ["macro plot 2d6 # traitor", "roll plot"],
        ["macro by=Orc traitor 2d6", "roll by=Orc traitor", "macro by=Orc traitor"],
        ["conceal Orc off", "macro by=Orc traitor 2d6", "roll by=Orc traitor"],
    ],
    ids=["blind", "macro name", "macro comment", "foe macro", "unconcealed foe macro"],
)
def test_roll_label_of_the_gm_is_secret(game, lines):
    gm = create_campaign(game, "add Orc", "start")
    assert "traitor" in gm.run(*lines, "undo", "redo")
    assert "traitor" not in repr(collect_player_text(gm))


def test_players_export_of_an_unconcealed_foe_omits_its_macros():
    gm = create_campaign("randomanime", "add Orc", "start", "conceal Orc off")
    gm.run("macro by=Orc traitor 2d6")
    assert "traitor" in export_character(gm, "Orc")
    assert "traitor" not in export_character(open_seat(gm, "TV"), "Orc")


def test_secret_roll_for_a_hero_with_typed_dice_asks_only_the_gm():
    gm = create_campaign("randomanime", "dice Ann table")
    assert gm.start_action("secret roll by=Ann d20 # traitor").awaited_seat_ids == ["gm"]


def test_campaign_macro_is_usable_by_players_only_if_shared():
    gm = create_campaign("randomanime", "macro plot 2d6", "macro shared=yes luck 1d4")
    mia = open_seat(gm, "Mia")
    assert [option.label for option in mia.view.complete_line("roll ").candidates] == ["luck"]
    assert "1d4 [3]" in mia.run("roll luck", dice="3")
    with pytest.raises(RuleError):
        mia.run("roll plot")


def test_format_1_macro_stays_shared():
    assert decode_json('{"name": "luck", "line": "1d4", "owner": null}', entities.Macro).is_shared


def test_log_part_without_an_audience_is_for_the_gm():
    assert format_parts([MessagePart(("traitor",))], AUDIENCE) == []


def test_summon_number_ignores_hidden_namesakes():
    gm = create_campaign("late-legends", "add Wolf x2 hidden=yes", "start")
    assert generate_numbered_names(gm.campaign, "Wolf", 1, AUDIENCE) == ["Wolf"]
