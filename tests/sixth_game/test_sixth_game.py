"""A game added as docs/architecture.md says, without changes to any shared module."""

import json
from pathlib import Path

import pytest

from support.app import run_app
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules import games
from tableside.rules.errors import RuleViolation
from tableside.tui import games as game_styles
from tableside.tui.cli import main
lazy from tableside.rules.games.coins import dice_terms as coins_dice
lazy from tableside.rules.games.coins.game import GAME as COINS
lazy from tableside.tui.games.coins import STYLE as COINS_STYLE


@pytest.fixture(autouse=True)
def register_coins(monkeypatch):
    for package, directory in ((games, "rules"), (game_styles, "tui")):
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(Path(__file__).parent / directory)])
    monkeypatch.setitem(games.GAME_REGISTRY, "coins", games.GameEntry("Coins", lambda: COINS, lambda: coins_dice))
    monkeypatch.setitem(games.GAME_TITLES, "coins", "Coins")
    monkeypatch.setitem(game_styles.STYLE_LOADERS, "coins", lambda: COINS_STYLE)


async def test_added_game_supports_odds_builder_and_reference_in_app():
    play = CampaignDriver("coins", demo=True)
    async with run_app(play) as app:
        await app.press("a")
        assert "hit 67%" in app.text  # 3 to 6 on a d6, with Might 2
        await app.press("ctrl+t", "3", "enter")
        assert play.get_status("Angry Goose") == "down"
        await app.press("c", *"Ida", "enter", "m")
        assert "[Purse]" in app.text and "─ Heads ─" in app.text and "Every step is done" in app.text
        await app.press("tab", "right")
        assert "Points: 1 needed, but none of 4 left" in app.text
        await app.press("escape", "escape", "5")
        assert "Roll a d6 and add Might" in app.text


def test_added_game_supports_house_rules_effects_and_rest():
    play = CampaignDriver("coins", "create Ida", "buy Ida Might 3")
    with pytest.raises(RuleViolation):
        play.run("buy Ida Hearts 3")
    play.run("rule set points 6", "buy Ida Hearts 3", "damage Ida 2", "effect Ida dizzy")
    assert "(Might 3 - Dizzy 1) = 4: failure" in play.run("check Ida Might", dice="2")
    play.run("rest")
    assert play.get_meters("Ida") == {"hearts": 2}


def test_added_game_supports_power_with_odds_trigger_and_undo():
    play = CampaignDriver("coins", demo=True)
    assert play.preview_line("use Sneezing Angry").attack.drop_chance == pytest.approx(1 / 2)
    play.run("use Sneezing Angry", dice="1")
    assert (play.get_status("Angry Goose"), play.list_effects("Angry Goose")) == ("up", ["Dizzy", "Sneezing Powder"])
    play.run("next", "next")  # half of Pip's Might of 2 takes the goose's one Heart
    assert (play.get_status("Angry Goose"), play.list_effects("Angry Goose")) == ("down", ["Dizzy"])
    play.run("undo", "undo", "undo")
    assert (play.get_status("Angry Goose"), play.list_effects("Angry Goose")) == ("up", [])


def test_added_game_supports_roll_export_and_forecast_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line in ("new c --game coins --demo", "export c Pip -o pip.html", "roll brawl 2 --game coins"):
        assert main(line.split()) == 0
    assert all(text in Path("pip.html").read_text() for text in ("Might", "<h2>Heads</h2>"))
    capsys.readouterr()
    assert main(["forecast", "c", "--runs", "300", "--seed", "1", "--cores", "1", "--json"]) == 0
    # Pip, first, hits 2/3 and has two Hearts; the goose hits 5/6 and has one.
    win_chance_with_one_heart = (2 / 3) / (1 - 1 / 3 * 1 / 6)
    expected = (2 / 3 + 1 / 3 * 5 / 6 * win_chance_with_one_heart) / (1 - 1 / 3 * 1 / 6)
    assert json.loads(capsys.readouterr().out)["win"] == pytest.approx(expected, abs=0.06)


def test_added_game_gets_working_map_by_default():
    play = CampaignDriver("coins", "map new 20 5", "place Pip 1,1", "place Angry 8,1", demo=True)
    with expect_error("out_of_range", "7 m"):
        play.run("attack Angry")
    assert "Pip moves 6 m" in play.run("attack Angry approach=yes")
    assert "Goose moves" in play.run("undo", "next", "auto")
