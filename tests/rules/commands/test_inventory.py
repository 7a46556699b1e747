"""Items and money, in every game."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from support.seats import open_seat
from tableside.rules.engine import wallet

every_game = pytest.mark.parametrize("game", ALL_GAMES)


@every_game
def test_give_take_and_money_update_belongings(game):
    play = CampaignDriver(game, *PARTY_LINES, "give party Rope", "give Ann torch x3", "take Ann TOR x2")
    assert play.view.get_belongings(play.get_character("Ann").id).items == {"Rope": 1, "torch": 1}
    budgets = play.validate_sheet("Ann").budgets
    starting_money = sum((budget.total - budget.spent) / 10 for budget in budgets if budget.name == "Credits")
    assert f"({starting_money + 6:g} now)" in play.run("money Ann 10", "money Ann -4")
    with expect_error("insufficient_quantity", "Bo", "Rope"):
        play.run("take Bo rope x2")
    with expect_error("insufficient_funds", "Ann"):
        play.run(f"money Ann -{int(starting_money) + 7}")


def get_items(play, name):
    return play.view.get_belongings(play.get_character(name).id).items


def get_money(play, name):
    balance = wallet.get_balance(play.campaign, play.get_character(name))
    return (balance.total - balance.spent) / 10**balance.decimal_places


@every_game
def test_give_from_moves_items_and_refuses_too_many(game):
    play = CampaignDriver(game, *PARTY_LINES, "give Ann Rope x3", "give party ro x2 from=Ann")
    assert (get_items(play, "Ann"), get_items(play, "Bo")) == ({"Rope": 1}, {"Rope": 2})
    with expect_error("insufficient_quantity", "Ann", 1):
        play.run("give Bo Rope x2 from=Ann")
    with expect_error("self_target", "Ann"):
        play.run("give Ann Rope from=Ann")


@every_game
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("money Bo 30 from=Ann", [-30, 30]),
        ("money party 101 split=yes", [51, 50]),
        ("money party -11 split=yes", [-6, -5]),
        ("money party 31 split=yes from=Ann", [-15, 15]),
        ("money Bo 7 split=yes", [0, 7]),
    ],
)
def test_money_transfer_and_split_lose_no_coin(game, line, expected):
    play = CampaignDriver(game, *PARTY_LINES, "money party 100")
    before = {name: get_money(play, name) for name in ("Ann", "Bo")}
    play.run(line)
    assert [get_money(play, name) - amount for name, amount in before.items()] == expected


@every_game
def test_money_transfer_beyond_balance_is_refused(game):
    with expect_error("insufficient_funds", "Ann"):
        CampaignDriver(game, *PARTY_LINES).run("money Bo 999999 from=Ann")


def test_player_transfers_only_from_own_character():
    play = CampaignDriver("randomanime", *PARTY_LINES, "give party Rope", "money party 9", "seat Pat", "assign Ann Pat")
    player = open_seat(play, "Pat")
    player.run("give Bo Rope from=Ann", "money Bo 4 from=Ann")
    for line, code in {
        "give Ann Rope from=Bo": "ineligible_character",
        "money Ann 4 from=Bo": "ineligible_character",
        "money Bo -4 from=Ann": "out_of_range",
        "money Bo 4": "ineligible_character",
    }.items():
        with expect_error(code):
            player.run(line)
    assert (get_items(player, "Ann"), get_money(player, "Ann"), get_money(player, "Bo")) == ({}, 5, 13)
