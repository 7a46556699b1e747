"""The plain-text map format, and maps in prepared encounters."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.cli import run_cli, run_failing_cli
from support.errors import expect_error
from support.maps import create_map_fight, get_position
from support.play import CampaignDriver
from tableside.rules.engine.entities import TOKENS
from tableside.rules.engine.map_rules import MapRules
from tableside.rules.errors import RuleError
from tableside.rules.simulation.encounter_setup import EncounterSetup, find_encounter
from tableside.rules.simulation.simulation_context import create_simulation_context
from tableside.rules.tactical_map.model import BattleMap, Token
from tableside.saves.formats.map_file import format_map_file, read_map_file
from tableside.saves.importers.import_service import read_import_request

MILL_TEXT = "title: Mill\ngrid: square\nscale: 1.5\n\n#####\n#...+\n#~%/#\n\nlabel 2,2: Well\ntoken 3,2: Kaede\n"
MILL = BattleMap(("#####", "#...+", "#~%/#"), "square", 1.5, "Mill", frozendict({"2,2": "Well"}))


def write_map(directory, text):
    (path := directory / "test.map").write_bytes(text.encode())
    return str(path)


@pytest.mark.parametrize(
    "text",
    [
        MILL_TEXT,
        "\ufeff" + MILL_TEXT.replace("\n", " \t\r\n"),
        MILL_TEXT.replace("\n", "\r").rstrip(),
        MILL_TEXT.replace("...", "…").replace("#~%/#", "  # ~\u00a0% / #"),
        MILL_TEXT.replace("grid: square", "; note: a comment\nGrid = Squares").replace("1.5", "1,5 m"),
        MILL_TEXT.replace("label 2,2:", "LABEL (2, 2) :").replace("1.5", "1.5 metres"),
    ],
)
def test_map_file_as_editors_save_it_gives_the_same_map(tmp_path, text):
    assert read_map_file(write_map(tmp_path, text), MapRules()) == (MILL, (("Kaede", Token((3, 2))),))


def test_map_file_with_only_rows_uses_the_games_defaults_and_converts_feet(tmp_path):
    assert read_map_file(write_map(tmp_path, "..\n.#"), MapRules()).battle_map == BattleMap(("..", ".#"), "hex", 1)
    assert read_map_file(write_map(tmp_path, "scale: 5 ft\n."), MapRules()).battle_map.scale == 1.524


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("###\n#x#", 2, 2, "“x”"),
        ("###\n# #", 2, 4, "2 tiles"),
        ("##\n# . .", 2, 5, "longer"),
        ("grid: round\n..", 1, 7, "round"),
        ("..\nscale: 1,000", 2, 8, "1,000"),
        ("..\n colour: red", 2, 2, "colour"),
        ("..\nlabel 3,1: Well", 2, 7, "off the map"),
        ("..\ntoken: Ann", 2, 6, "no tile"),
        ("..\ntoken 1,1: Ann, size 10", 2, 12, "10"),
        ("title: a\ntitle: b\n.", 2, 1, "twice"),
        ("..\n..\nfog:\n??", 3, 5, "1 rows"),
        ("title: Mill", 1, 1, "no row"),
        pytest.param("." * 201, 1, 201, "200 columns", id="wide"),
        pytest.param(".\n" * 201, 201, 1, "200 rows", id="tall"),
    ],
)
def test_map_file_malformed_names_line_column_and_cause(tmp_path, text, line, column, cause):
    with expect_error("invalid_file", f"line {line}, column {column}:", cause):
        read_map_file(write_map(tmp_path, text), MapRules())


def test_map_file_over_size_limit_is_refused(tmp_path):
    with expect_error("file_too_large", "1 MB"):
        read_map_file(write_map(tmp_path, ";" * 1_000_001), MapRules())


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"#.+?;:,\n\n \x1b", "fog:", "token 1,1:", "label", "scale:", "9", "é"])).map("".join))
def test_map_file_arbitrary_text_parses_or_raises_rule_error(tmp_path_factory, text):
    try:
        assert read_map_file(write_map(tmp_path_factory.getbasetemp(), text), MapRules()).battle_map.width
    except RuleError as error:
        assert error.code == "invalid_file"


@pytest.mark.parametrize("grid", ["hex", "square"])
def test_map_export_then_import_restores_map_and_tokens(tmp_path, grid):
    lines = ["terrain wall 3,3 9,3", 'label 2,2 "a: #1"', "map hide 1,1 4,4", "place b1 30,9 size=3"]
    play = create_map_fight("randomanime", {"Kaede": "5,5"}, *lines, options=f"grid={grid} scale=0.7 title=Ford")
    expected = play.campaign.battle_map, play.campaign.get_entities(TOKENS)
    path = write_map(tmp_path, "".join(format_map_file(play.campaign)))
    play.run("map off")
    play.session.run_definition(read_import_request(path, play.campaign).definition)
    assert (play.campaign.battle_map, play.campaign.get_entities(TOKENS)) == expected


def test_map_import_on_command_line_needs_replace_and_resolves_conflicting_tokens(tmp_path):
    play = CampaignDriver("randomanime", "map new 9 9", demo=True, path=tmp_path / "c.tableside")
    path = write_map(tmp_path, "#.....\n......\ntoken 1,1: jiro\ntoken 5,2: Kaede\ntoken 5,2: Yuna\ntoken 2,2: Zed")
    assert "--replace" in run_failing_cli("import", play.path, path)
    assert "Zed" in run_cli("import", play.path, path, "--replace").out
    play.reopen()
    tiles = [token.tile for token in play.view.map.tokens.values()]
    assert get_position(play, "Kaede") == (5, 2) and (1, 1) not in tiles and len(set(tiles)) == len(play.order)
    run_cli("export", play.path, "-o", tmp_path / "out.map")
    assert "# . . . . .\n . . . . . .\n" in (tmp_path / "out.map").read_text()
    assert "secrets" in run_failing_cli("export", play.path, "-o", tmp_path / "players.map", "--players")


def prepare_encounter():
    lines = ["create Ann from=random", "map new 30 9 title=Cave fog=yes", "terrain wall 5,1", "add Orc x2"]
    lines += ["place Ann 2,2", "place o1 20,3 size=2", "place o2 28,8", "prepare Lair"]
    return CampaignDriver("randomanime", *lines)


def test_encounter_prepared_on_map_restores_map_fog_and_positions_after_reopening(tmp_path):
    play = prepare_encounter()
    expected_map, play.path = play.campaign.battle_map, tmp_path / "c.tableside"
    play.run("map new 5 5")
    play.session.file.save_as(str(play.path))
    play.reopen()
    context = create_simulation_context(play.campaign, play.session.dice_source)
    EncounterSetup(find_encounter(play.campaign, "Lair")).apply_to(context)
    play.run("encounter Lair")
    assert play.campaign.battle_map == context.campaign.battle_map == expected_map
    assert [get_position(play, name) for name in ("Ann", "o1", "o2")] == [(2, 2), (20, 3), (28, 8)]
    assert play.view.map.tokens[play.get_character("o1").id].size == 2
    play.run("undo")
    assert play.view.map.width == 5


def test_encounter_as_reinforcements_keeps_current_map_and_hero_position():
    play = prepare_encounter()
    play.run("add Rat", "start", "place Ann 28,8", "map reveal", "encounter Lair")
    assert not play.campaign.battle_map.fog
    assert [get_position(play, name) for name in ("Ann", "o1")] == [(28, 8), (20, 3)]
    assert play.view.map.grid.measure_distance(get_position(play, "o2"), (28, 8)) == 1


def test_encounter_with_map_no_leaves_campaign_without_map():
    play = prepare_encounter()
    play.run("map off", "encounter Lair map=no")
    assert play.view.map is None and len(play.order) == 3
