"""How effects and powers are described to each seat, in every game."""

import json

import pytest

from support.cli import run_cli
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.content.reference import build_topics
from tableside.rules.content.rulebook import StepRow, list_table_names

FIGHT_LINES = ("add Imp init 30", "add Ogre init 20 side=party", "add Shade init 10 hidden=yes", "start")


@pytest.fixture(params=ALL_GAMES)
def play(request, tmp_path):
    return CampaignDriver(request.param, *FIGHT_LINES, path=tmp_path / "test.tableside")


def list_effect_views(play, name):
    return play.view.get_character(play.get_character(name).id).effects


def use_steps(play, steps, user, target):
    play.run(f'rule add consumables Scroll steps="{steps}"', f"give {user} Scroll")
    return play.run(f"force use Scroll {target} by={user}")


def test_view_describes_dice_triggers_and_clock_length(play):
    play.run('effect Ogre Wild 10 minutes modifier=-1d4 damage=2d6 steps="when attacked: counterattack"')
    (effect,) = list_effect_views(play, "Ogre")
    stat_label = play.campaign.game.stats[0].label
    clauses = f"-1d4 to {stat_label}; at turn start, deals 2d6 damage; when attacked, counterattacks"
    assert (effect.summary, effect.format_description()) == ("Wild 10min", f"({clauses}) for 10 minutes")


def test_log_and_view_describe_a_powers_trigger_and_upkeep(play):
    resource = next(iter(play.campaign.game.power_rules.list_resource_keys(play.campaign.rulebook)))
    log_text = use_steps(play, f"upkeep 1 {resource} a day, at turn end: heal 1d4", "Ogre", "Ogre")
    description = " ".join(effect.format_description() for effect in list_effect_views(play, "Ogre"))
    for expected in (f"upkeep 1 {resource.replace('_', ' ')} a day", "at turn end, heals 1d4"):
        assert (expected in log_text, expected in description) == (True, True)


def test_view_shows_gathered_amount_and_commitment(play):
    resource = next(iter(play.campaign.game.power_rules.list_resource_keys(play.campaign.rulebook)))
    use_steps(play, f"commit 1 {resource}, at turn end: accumulate 4", "Ogre", "Ogre")
    play.run("go Ogre" if play.turn != "Ogre" else "note Waiting", "next")
    (effect,) = list_effect_views(play, "Ogre")
    assert effect.summary == "Scroll (4)"
    assert {"4 gathered", f"1 {resource.replace('_', ' ')} committed"} <= set(effect.behavior)


def test_concealed_foes_effect_numbers_are_secret(play):
    play.run("effect Imp Wild 77 minutes modifier=3d17 damage=913", "heal Imp 457 shield")
    text = collect_visible_text(open_seat(play, "").session)
    assert [value for value in ("Wild", "17 minutes", "3d17", "913", "457") if value in text] == ["Wild"]


def test_view_shows_temporary_health():
    play = CampaignDriver("randomanime", "heal Jiro 5 shield", "damage Jiro 2", demo=True)
    (effect,) = list_effect_views(play, "Jiro")
    assert (effect.summary, effect.format_description()) == ("Temporary health +3", "(3 left) for the scene")


def test_concealed_sources_trigger_shows_only_its_moment(play):
    use_steps(play, "at turn end: damage 913", "Imp", "Ogre")
    players = open_seat(play, "")
    assert list_effect_views(players, "Ogre")[0].behavior == ["takes effect at turn end"]
    assert "913" not in collect_visible_text(players.session)


def test_hidden_sources_effect_is_secret(play):
    play.run("effect Ogre Haunted x3 until=source of=Shade damage=913", "spend Ogre Haunted")
    text = collect_visible_text(open_seat(play, "").session)
    assert [value for value in ("Shade", "Haunted", "913") if value in text] == []


@pytest.mark.parametrize("modifier", ["-2", "1d4"])
def test_hidden_sources_effect_label_is_absent_from_breakdowns(play, modifier):
    play.run("conceal Ogre off", "conceal Imp off")
    for index, stat in enumerate(play.campaign.game.stats):
        play.run(f"effect Imp,Ogre Haunted{index} until=source of=Shade stacks=0 modifier={modifier} to={stat.id}")
    play.run("force attack Ogre by=Imp")
    text = collect_visible_text(open_seat(play, "").session)
    assert ("Haunted" in text, "hidden effect" in text) == (False, True)


def test_show_describes_effects_and_keeps_released_labels(play):
    play.run("effect Ogre Burning damage=2")
    assert "Burning (at turn start, deals 2 damage) for the fight" in run_cli("show", play.path).out
    characters = json.loads(run_cli("show", play.path, "--json").out)["characters"]
    ogre = next(character for character in characters if character["name"] == "Ogre")
    assert (ogre["effects"], "deals 2 damage" in ogre["effect_details"][0]["description"]) == (["Burning"], True)


def test_reference_describes_power_rows(play):
    play.run('rule add consumables Bomb steps="damage 2d6" note="Loud."')
    topics = build_topics(play.campaign.rulebook, describe_row=play.campaign.game.power_rules.describe_row)
    item = next(item for topic in topics for item in topic.items if item.key == "consumables.Bomb")
    assert item.description == "Targets one enemy; deals 2d6 damage. Loud."


def test_every_bundled_powers_description_keeps_its_note(play):
    rulebook, rules = play.campaign.rulebook, play.campaign.game.power_rules
    rows = [row for name in list_table_names(type(rulebook)) for row in getattr(rulebook, name).values()]
    descriptions = {row: rules.describe_row(rulebook, row) for row in rows if isinstance(row, StepRow)}
    assert [row.name for row, text in descriptions.items() if row.note not in text or "Step " in text] == []
