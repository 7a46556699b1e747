"""Effects and consumables by keys, in every game."""

import pytest

from support.app import run_app, split_keys
from support.play import ALL_GAMES, CampaignDriver

pytestmark = pytest.mark.parametrize("game", ALL_GAMES)
FIGHT_LINES = ("add Imp init 30 side=party", "add Ogre init 20", "start")


async def test_effect_form_adds_trigger_that_why_describes(game):
    play = CampaignDriver(game, *FIGHT_LINES)
    async with run_app(play) as app:
        await app.press("e", "tab", *"Mending", "shift+tab", "shift+tab", "shift+tab", *"1d4", "enter", "y")
        assert "Mending (at turn start, heals 1d4) for the fight" in app.text


async def test_consume_key_uses_up_an_item(game):
    play = CampaignDriver(game, *FIGHT_LINES, "give Imp Healing Potion", "damage Imp 1")
    async with run_app(play) as app:
        await app.press("%", "enter")
        assert "Imp has no Healing Potion left." in app.text


async def test_spend_key_takes_one_stack(game):
    play = CampaignDriver(game, *FIGHT_LINES, "effect Imp Charged x3")
    async with run_app(play) as app:
        await app.press("_", "enter")
        assert "Charged is used, 2 stacks left." in app.text


async def test_power_form_shows_note_and_offers_physical_dice(game):
    table = {
        "randomanime": "gimmicks Blast gp=1",
        "anima": "powers Blast",
        "exalted": "charms Blast type=simple",
        "late-legends": "skills Blast",
        "anomaly": "feats Blast",
    }[game]
    rule = f'rule add {table} steps="area 5 m, damage 2d6, note Smells of smoke"'
    play = CampaignDriver(game, rule, *FIGHT_LINES, "buy Imp Blast 1")
    async with run_app(play) as app:
        await app.press("p", "tab")
        assert "Smells of smoke" in app.text
        await app.press("ctrl+t", "3", "space", "4", "enter")
        assert "2d6 [3 4]" in app.text


async def test_rules_page_describes_a_power(game):
    play = CampaignDriver(game, 'rule add consumables Bomb steps="damage 2d6"')
    async with run_app(play) as app:
        await app.press("5", "/", *split_keys("Bomb"), "enter", "end")
        assert "Targets one enemy; deals 2d6 damage." in app.text


async def test_builder_why_panel_describes_a_power(game):
    table_name = {"randomanime": "gimmicks", "anima": "powers", "exalted": "charms", "anomaly": "feats"}.get(
        game, "skills"
    )
    play = CampaignDriver(game, demo=True)
    hero_name = play.view.get_name(play.view.character_ids[0])
    traits = play.validate_sheet(hero_name).traits
    name = next(key.partition(":")[2] for key in traits if key.startswith(f"{table_name[:-1]}:"))
    play.run(f'force rule edit "{table_name} {name}" steps="at turn end: heal 3d7"')
    async with run_app(play, size=(200, 50)) as app:
        await app.press("1", "home", "enter", "/", *split_keys(name), "enter", "y")
        assert "at turn end, heals 3d7" in app.text.lower()
