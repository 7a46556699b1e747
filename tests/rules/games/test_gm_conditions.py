"""A game's own condition lasts and acts the same whether a rule or the GM applies it."""

import pytest

from support import anima, exalted
from support.play import CampaignDriver
from tableside.rules.engine.entities import Expiration


def get_expiry(play, name):
    (effect,) = play.campaign.list_effects(play.get_character(name))
    return effect.expiration


@pytest.mark.parametrize("label", ["Bleeding", "Unconscious", "Dying"])
def test_anima_timed_condition_outlasts_the_fight(label):
    play = CampaignDriver("anima", f"effect Celia {label.lower()}", "end", demo=True)
    assert play.list_effects("Celia") == [label]


def test_explicit_duration_overrides_the_rules():
    play = CampaignDriver("anima", "effect Celia Bleeding until=fight", "end", demo=True)
    assert play.list_effects("Celia") == []


def test_anima_dying_applied_again_restarts_its_clock():
    play = anima.start_duel("effect Bob Dying")
    play.run("next", "next", "clear Bob Dying", "next", "next", "effect Bob Dying")
    assert "Dying" not in play.get_state("Bob").timer_progress


def test_anima_charging_ends_with_the_turn():
    play = anima.start_duel()
    play.run("effect Ann Charging", "next", "next")
    assert play.list_effects("Ann") == []


def test_anima_stance_replaces_the_other_stance():
    play = anima.start_duel()
    play.run("stance offensive", "effect Ann Defensive")
    assert play.list_effects("Ann") == ["Defensive"]


def test_exalted_stun_lasts_six_minus_each_targets_stamina():
    play = exalted.start_duel(exalted.build_ann(Stamina=4), exalted.build_bob(Stamina=2))
    play.run("effect Ann,Bob Stunned")
    assert [get_expiry(play, name).round for name in ("Ann", "Bob")] == [1 + 2, 1 + 4]


def test_anomaly_rattled_lasts_until_the_end_of_the_victims_next_turn():
    play = CampaignDriver("anomaly", "effect Bo Rattled", demo=True)
    assert get_expiry(play, "Bo") == Expiration("end", 1, play.get_character("Bo").id)


def test_randomanime_blessing_lasts_three_rounds():
    play = CampaignDriver("randomanime", "effect Jiro Blessing", demo=True)
    assert get_expiry(play, "Jiro").round == 1 + 3
