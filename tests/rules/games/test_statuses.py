"""A status is given once, in full words."""

from support import anima, exalted


def list_statuses(play, name):
    figure = play.view.get_character(play.get_character(name).id)
    return [*figure.tags, *(effect.summary for effect in figure.effects), figure.economy]


def test_anima_defender_who_is_hit_is_on_the_defensive_once():
    play = anima.start_duel()
    play.run("attack Bob", dice="50,50")
    assert list_statuses(play, "Bob") == ["on the defensive", "0 actions left, next defence at -30"]


def test_anima_attacker_who_fumbles_is_off_balance_once():
    play = anima.start_duel()
    play.run("attack Bob counter=never", dice="2,40")
    assert list_statuses(play, "Ann") == ["off balance", "0 actions left"]


def test_exalted_wound_penalty_is_named():
    play = exalted.start_duel(exalted.build_ann(), exalted.build_bob(), "damage Bob 2 bashing")
    assert list_statuses(play, "Bob")[0] == "wounds -1"


def test_exalted_clinch_is_named_once():
    play = exalted.start_duel(exalted.build_ann(), exalted.build_bob())
    play.run("attack Bob move=clinch", dice="8,8,8,8,8")
    assert list_statuses(play, "Bob") == ["Clinched", "no action left"]


def test_state_that_is_also_an_effect_is_listed_once():
    play = exalted.start_duel(exalted.build_ann(), exalted.build_bob(), "damage Bob 2", "effect Bob Bleeding 3 rounds")
    assert ", ".join(list_statuses(play, "Bob")).casefold().count("bleeding") == 1
