"""Inventory items that carry a power, in every game."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from support.seats import open_seat

FIGHT_LINES = ("add Imp init 1", "join Ann", "init Ann 300", "start")


@pytest.fixture(params=ALL_GAMES)
def play(request):
    lines = 'rule add consumables "Bitter Tonic" steps="heal 2"', "give Ann Bitter Tonic x2", "damage Ann,Bo 3"
    return CampaignDriver(request.param, *PARTY_LINES, *lines)


def get_lost_health(play, name):
    meter = play.view.get_character(play.get_character(name).id).meters[0]
    return meter.maximum - meter.current_value


def get_items(play, name):
    return play.view.get_belongings(play.get_character(name).id).items


@pytest.mark.parametrize("line", ["use Bitter Tonic", 'use "bitter tonic"', "use tonic", "consume bit"])
def test_item_outside_a_fight_heals_its_user_and_is_used_up(play, line):
    play.run(f"{line} by=Ann")
    assert (get_lost_health(play, "Ann"), get_items(play, "Ann")) == (1, {"Bitter Tonic": 1})
    play.run("undo")
    assert (get_lost_health(play, "Ann"), get_items(play, "Ann")) == (3, {"Bitter Tonic": 2})


def test_item_affects_named_target(play):
    play.run("use Bitter Tonic Bo by=Ann")
    assert (get_lost_health(play, "Ann"), get_lost_health(play, "Bo")) == (3, 1)


def test_item_is_refused_when_none_is_left(play):
    play.run("use tonic by=Ann", "use tonic by=Ann")
    assert get_items(play, "Ann") == {}
    with expect_error("insufficient_quantity", "Ann", "Bitter Tonic"):
        play.run("use tonic by=Ann")
    with expect_error("no_consumables", "Ann"):
        play.press_command("consume", "Ann")


def test_item_in_a_fight_spends_an_action(play):
    play.run(*FIGHT_LINES)
    state = play.get_state("Ann")
    play.run("use tonic Bo")
    assert (play.get_state("Ann") != state, get_lost_health(play, "Bo")) == (True, 1)


def test_harmful_item_targets_an_enemy(play):
    play.run('rule add consumables Firebomb steps="damage 1d4"', "give Ann Firebombs x2", *FIGHT_LINES)
    play.run("use Firebomb Imp", dice="2")
    assert (get_lost_health(play, "Imp"), get_items(play, "Ann")["Firebombs"]) == (2, 1)


def test_form_lists_carried_items_with_descriptions(play):
    pending = play.press_command("consume", "Ann")
    (option,) = pending.prompt.fields[0].options
    assert (option.label, "×2" in option.hint, "heals 2" in option.hint) == ("Bitter Tonic", True, True)
    play.answer_prompt(pending)
    assert get_lost_health(play, "Ann") == 1


def test_player_uses_only_their_own_items(play):
    play.run("seat Pat", "assign Ann Pat", "give Bo Bitter Tonic")
    player = open_seat(play, "Pat")
    player.run("use tonic")
    assert get_lost_health(player, "Ann") == 1
    with expect_error("not_controlled", "Bo"):
        player.run("use tonic by=Bo")


def test_bundled_potion_is_a_house_default_that_heals(play):
    play.run("give Ann Healing Potion", "use Healing Potion by=Ann")
    assert (play.campaign.rulebook.consumables["Healing Potion"].origin, get_lost_health(play, "Ann") < 3) == (
        "house",
        True,
    )
