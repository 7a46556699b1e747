"""Turn order, in every game."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.errors import RuleError

every_game = pytest.mark.parametrize("game", ALL_GAMES)


def start_fight(game="randomanime", path=None):
    return CampaignDriver(game, "add A init 30", "add B init 20", "add C init 10", "start", path=path)


def finish_round(play):
    """Pass turns until the round ends, and return each active combatant's name."""
    turns, round_number = [], play.view.round
    while play.view.round == round_number:
        turns.append(play.turn)
        play.run("next")
    return turns


@every_game
def test_removing_earlier_combatant_keeps_active_turn(game):
    play = start_fight(game)
    play.run("next", "attack C")
    state = play.get_state("B")
    play.run("remove A")
    assert play.get_state("B") == state
    assert finish_round(play) == ["B", "C"]


@every_game
def test_removing_active_combatant_passes_turn(game):
    play = start_fight(game)
    play.run("remove A")
    assert (play.turn, play.order) == ("B", ["B", "C"])


@every_game
def test_adding_and_reordering_neither_skips_nor_repeats_turns(game):
    play = start_fight(game)
    play.run("next")
    state = play.get_state("B")
    play.run("add D init 5", "init C 25")
    assert (play.order, play.get_state("B")) == (["A", "C", "B", "D"], state)
    assert finish_round(play) == ["B", "C", "D"]


def test_start_of_turn_regeneration_applies_once():
    play = start_fight()
    play.run("set B mp 5", "next", "add D init 25", "reorder C up 2", "delay B", "resume B")
    assert (play.turn, play.get_meters("B")["mp"]) == ("B", 6)


@every_game
def test_combatant_added_before_active_index_waits_one_round(game):
    play = start_fight(game)
    play.run("next", "add D init 25")
    assert finish_round(play) == ["B", "C"]
    assert sorted(finish_round(play)) == ["A", "B", "C", "D"]


@every_game
def test_swap_persists_after_add_and_reopen(game, tmp_path):
    play = CampaignDriver(game, "add A init 10", "add B init 10", "swap A B", "add D init 20", path=tmp_path / "c")
    play.reopen()
    play.run("add E init 5", "start")
    assert play.order == ["D", "B", "A", "E"]


@every_game
def test_delayed_combatant_resumes_once(game):
    play = start_fight(game)
    play.run("effect A Glow 1 round", "delay A")
    assert play.turn == "B"
    play.run("next", "resume A")
    assert (finish_round(play), play.list_effects("A")) == (["A", "C"], ["Glow"])


@every_game
def test_unresumed_delay_acts_last_in_round(game):
    play = start_fight(game)
    play.run("delay A")
    assert finish_round(play) == ["B", "C", "A"]


def test_resume_after_spent_turn_ends_that_turn():
    play = start_fight()
    play.run("delay A", "attack C", "resume A")
    assert finish_round(play) == ["A", "C"]


def test_next_skips_dead_and_optionally_downed_combatants():
    play = start_fight()
    play.run("set B hp 0", "set B mp 0", "set C wounds 0")
    assert finish_round(play) == ["A", "B"]
    play.run("skip on")
    assert (finish_round(play), play.get_meters("B")["mp"]) == (["A"], 2)


def test_next_with_all_combatants_dead_is_refused():
    play = start_fight()
    play.run("set foes wounds 0")
    with expect_error("no_turn"):
        play.run("next")


@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["next", "delay {}", "resume {}", "go {}", "reorder {} up", "init {} 15", "swap {} C", "add D"]
            ),
            st.sampled_from("ABC"),
        ),
        max_size=25,
    )
)
def test_order_edits_apply_regeneration_once_per_round(edits):
    play = CampaignDriver("randomanime", "add A init 30", "add B init 20", "add C init 10", "set foes mp 0", "start")
    for line, name in edits:
        try:
            play.run(line.format(name))
        except RuleError:
            continue
        if play.view.round == 9:
            break
    while play.view.round < 9 and play.turn:
        round_number = play.view.round
        play.run("next")
        if play.view.round > round_number:
            assert {play.get_meters(name)["mp"] - (name == play.turn) for name in "ABC"} == {round_number}
            break
