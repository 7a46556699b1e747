"""Keystroke counts, and the behaviour of the shared pages and dialogs."""

import asyncio
import sqlite3

import pytest

from support.app import SIZES, build_command_keys, matches_snapshot, run_app, split_keys
from support.play import ALL_GAMES, CampaignDriver
from support.terminal import TIMEOUT_SECONDS
from tableside.saves.storage import campaign_directory

for_every_game = pytest.mark.parametrize("game", ALL_GAMES)


def get_last_entry(play):
    return next(play.session.create_log_reader().read_before())


async def confirm_prompts(driver):
    while driver.is_prompt_open:
        assert driver.key_count < 20, driver.text
        await driver.press("enter")


@for_every_game
@pytest.mark.parametrize("attacker", ["hero", "foe"])
async def test_common_actions_stay_within_keystroke_limits(game, attacker):
    """Attack the last of nine targets, with the default defence."""
    template_name = next(iter(CampaignDriver(game).campaign.builder.get_templates()))
    heroes = [f'create H{n} from="{template_name}"' for n in range(1, 2 if attacker == "hero" else 10)]
    foes = "add Orc x9" if attacker == "hero" else "add Orc"
    play = CampaignDriver(game, *heroes, foes, f"init {'H1' if attacker == 'hero' else 'Orc'} 999", "start")
    if attacker == "foe" and play.turn != "Orc":
        play.run("go Orc")
    async with run_app(play) as driver:

        async def count_keys(*keys):
            driver.key_count = 0
            await driver.press(*keys)
            await confirm_prompts(driver)
            return get_last_entry(play).command_name, driver.key_count

        command_name, key_count = await count_keys("a", "9")
        assert (command_name, key_count <= 4) == ("attack", True)
        target = play.session.campaign.get_character(
            driver.app.main_screen.presenter.position.attacks[play.view.active_id].answers["target"]
        )
        assert await count_keys("u") == ("undo", 1)
        command_name, key_count = await count_keys(".")
        assert (command_name, key_count <= 2, target.name in get_last_entry(play).text) == ("attack", True, True)
        await driver.press("u")
        play.run("orders H* auto")
        assert await count_keys("d", "9", "7") == ("damage", 4)
        assert await count_keys("n") == ("next", 1)
        hero_index = play.view.order.index(play.get_character("H1").id)
        await driver.press("home", *["down"] * hero_index)
        trait = play.press_command("check", "H1").prompt.fields[0].options[-1].label
        command_name, key_count = await count_keys("r", *split_keys(trait[:4].lower()))
        assert (command_name, key_count <= 6) == ("check", True)


async def test_rule_violation_in_form_is_forced_with_one_key():
    play = CampaignDriver("randomanime", "add A init 9", "add B init 5", "start", "attack B")
    async with run_app(play) as driver:
        await driver.press("a", "enter")
        assert "A has no action left this turn" in driver.text
        await driver.press("!")
        assert get_last_entry(play).text.startswith("Forced by the GM")


async def test_command_bar_completes_previews_keeps_invalid_line_and_recalls_history():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press(":", *"dam", "tab", *"cap", "tab", "7", "enter")
        assert play.get_meters("Captain")["hp"] == 28
        await driver.press(":", *split_keys("roll 4d6kh3"))
        assert "keep highest 3" in driver.text
        assert "average 12.2" in driver.text
        await driver.press("!", "enter")
        assert "roll 4d6kh3!" in driver.text
        assert "4d6!kh3" in driver.text
        await driver.press("escape", ":", "up", "up", "enter")
        assert play.get_meters("Captain")["hp"] == 21


async def test_manual_dice_key_opens_prompt_and_stores_dice_source():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("a", "ctrl+t", *split_keys("6 7"), "enter")
        assert "A d6 shows 1 to 6" in driver.text
        await driver.press(*split_keys("6 6"), "enter", "1", "enter")
        assert "[6 6 1 typed]" in get_last_entry(play).text
        assert play.get_character("Kaede").dice_source == "table"


async def test_dice_prompt_with_large_number_reads_it_as_total():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("a", "ctrl+t", "1", "5")
        assert "Announced: a total of 15" in driver.text
        await driver.press("enter")
        assert "called as “15”" in get_last_entry(play).text


async def test_command_with_marked_characters_targets_each():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("space", "space", "d", "3", "enter")
        assert [play.get_state(name).lost_hp for name in play.order[:3]] == [3, 3, 0]


async def test_log_page_with_many_entries_scrolls_searches_and_filters():
    play = CampaignDriver("randomanime", *(f"note line {n}." for n in range(300)), "roll 1d4")
    async with run_app(play) as driver:
        await driver.press("4", "home")
        assert "▌• line 0." in driver.text
        await driver.press(*["pagedown"] * 3, "down")
        assert "▌• line 61." in driver.text
        await driver.press("end", *["up"] * 50)
        assert "▌• line 250." in driver.text
        await driver.press("/", *split_keys("LINE 12."), "enter")
        assert driver.text.count("• line") == 1
        await driver.press("escape", "f", "f")
        assert ("1d4" in driver.text, "• line" in driver.text) == (True, False)


async def test_breakdown_lists_each_modifier_with_origin():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("y")
        assert "base 7 (house default) + Dodge 4" in driver.text
        await driver.press("escape", "a", "enter", "4", "y")
        assert "+1 Signature Weapon  public source" in driver.text


@for_every_game
async def test_markup_in_names_renders_literally_on_every_page(game):
    name = "[/x][@click=a]猫\x1b[2J"
    play = CampaignDriver(game, f"create {name}", f"add {name}", "start", f"note {name}", f'effect "{name} 2" {name}')
    async with run_app(play) as driver:
        for page in "1234":
            await driver.press(page)
            assert ("[/x][@c" in driver.text, "\x1b" in driver.text) == (True, False)


async def test_keys_during_file_lock_are_queued_and_applied(tmp_path):
    play = CampaignDriver("randomanime", demo=True, path=tmp_path / "c")
    other = sqlite3.connect(play.path, isolation_level=None)
    async with run_app(play) as driver:
        other.execute("BEGIN IMMEDIATE")
        await driver.press("n", "n")
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while "Waiting for another program" not in driver.text:
                await driver.pilot.pause(0.05)
        assert play.turn == "Kaede"
        other.close()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while play.turn != play.order[2]:
                await driver.pilot.pause(0.05)


async def test_mouse_click_switches_page_moves_cursor_and_selects_option():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:

        async def click_label(label):
            y, row = [(y, row) for y, row in enumerate(driver.text.splitlines()) if label in row][-1]
            await driver.pilot.click(offset=(row.index(label), y))
            await driver.press()

        await click_label("attack")
        await click_label("Captain")
        await click_label("go")
        assert "attacks Captain" in get_last_entry(play).text
        await click_label("Party")
        await click_label("Yuna")
        assert "Yuna · Mage" in driver.text


async def test_campaign_list_creates_opens_renames_and_deletes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with run_app() as driver:
        await driver.press("n", *split_keys("../A: b"), "enter", "1", *build_command_keys("note kept"), "q")
        assert [(summary.name, summary.path.parent) for summary in campaign_directory.list_campaigns()] == [
            ("../A: b", campaign_directory.get_data_directory())
        ]
        await driver.press("r", *"Ford", "enter", "enter", "4")
        assert ("Ford" in driver.text, "kept" in driver.text) == (True, True)
        await driver.press("q", "d", "enter")
        assert len(campaign_directory.list_campaigns()) == 1
        await driver.press("d", "2")
        assert campaign_directory.list_campaigns() == []


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("keys", [["n", *"Ford", "enter"]], ids=["campaigns"])
def test_campaign_list_game_menu_matches_snapshot(snap_compare, size, keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert matches_snapshot(snap_compare, None, size, *keys)


async def test_key_bindings_are_unique_per_page_and_consistent_across_games():
    keys_by_command = {}
    for game in ALL_GAMES:
        play = CampaignDriver(game, demo=True)
        for definition in play.view.commands.values():
            assert not definition.key or keys_by_command.setdefault(definition.name, definition.key) == definition.key
        async with run_app(play) as driver:
            for page in "12345":
                await driver.press(page)
                names = [
                    name
                    for binding in driver.app.main_screen.key_dispatcher.list_bindings()
                    for name in binding.keys.split()
                ]
                assert [name for name in names if names.count(name) > 1] == [], (game, page)


async def test_add_form_with_count_suffix_adds_several():
    play = CampaignDriver("randomanime")
    async with run_app(play) as driver:
        await driver.press("+", *split_keys("bandit x3"), "enter")
        assert play.order == ["bandit 1", "bandit 2", "bandit 3"]


async def test_lock_with_unspent_points_asks_for_confirmation():
    play = CampaignDriver("randomanime")
    async with run_app(play) as driver:
        await driver.press("c", "A", "enter", "l")
        assert ("20 Attribute points" in driver.text, play.validate_sheet("A").sheet.is_locked) == (True, False)


async def test_effect_form_with_single_match_applies_it():
    play = CampaignDriver("randomanime", "add A")
    async with run_app(play) as driver:
        await driver.press("e", *"pro", "enter")
        assert play.list_effects("A") == ["Prone"]


@pytest.mark.parametrize(
    ("query", "expected_name"), [("orc 12", "Orc 12"), ("o12", "Orc 12"), ("orc1", "Orc 1"), ("cap", "Captain")]
)
async def test_form_search_by_name_selects_matching_target(query, expected_name):
    play = CampaignDriver("randomanime", "add Orc x14", demo=True)
    async with run_app(play) as driver:
        await driver.press("d", *split_keys(query), "enter", "3", "enter")
        assert get_last_entry(play).text.startswith(f"{expected_name} takes 3")


async def test_twelve_foes_take_turns_in_two_keys_and_undo_in_one():
    play = CampaignDriver("randomanime", "add Rat x12 init 9", "add Cat init 1 side=party", "start")
    play.run("effect rat* Clumsy modifier=-20 to=attack")
    async with run_app(play) as app:
        await app.press("*", "enter")
        assert play.turn == "Cat"
        await app.press("u")
        assert play.turn == "Rat 1"


async def test_marked_characters_attack_together():
    play = CampaignDriver("randomanime", "add Rat x3 init 9", "add Cat init 1 side=party", "start")
    async with run_app(play) as app:
        await app.press("space", "space", "&", "enter")
        assert play.turn == "Rat 3"


async def test_log_page_key_corrects_note_under_cursor():
    play = CampaignDriver("randomanime", "note Frist", "note Second")
    async with run_app(play) as app:
        await app.press("4", "up", "e", "F", "i", "r", "s", "t", "enter")
        assert "First" in app.text
        assert "Frist" not in app.text
