"""Creating and advancing a character."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.rules.sheet.validation import validate_sheet

POOLS = ("Blood", "Endurance", "Nerve", "Stamina", "Swiftness", "Work")


def get_budget_totals(play, name):
    return {budget.name: budget.total for budget in play.validate_sheet(name).budgets}


def format_pool_maximums(play, name):
    return "/".join(play.get_derived_stats(name)[pool] for pool in POOLS)


def test_attribute_note_shows_rank_and_points_to_next(play):
    traits = play.create_character("Bo").validate_sheet("Bo").traits
    assert traits["attribute:Constitution"].note.startswith("Constitution: rank 2, 2 more for rank 3.")


def test_starting_level_five_raises_budgets(play):
    play.run("create Ash", 'buy Ash "Starting level" 5')
    names = ("Attribute pts", "Skill pts", "Knowledge pts", "Credits")
    assert [get_budget_totals(play, "Ash")[name] for name in names] == [56, 7, 7, 3500]
    play.run('buy Ash "Attributes as" four')
    assert get_budget_totals(play, "Ash")["Pair pts"] == 28


def test_level_gain_adds_points_but_no_feats_or_credits(play):
    play.run("create Ash from=Blade", "lock Ash", "damage Ash 1 blood", "award 4")
    names = ("Attribute pts", "Skill pts", "Credits")
    assert [get_budget_totals(play, "Ash")[name] for name in names] == [56, 7, 1500]
    blood = play.get_meters("Ash")["blood"]
    play.run("buy Ash Constitution +2")
    assert play.get_meters("Ash")["blood"] == blood + 2
    with pytest.raises(RuleViolation, match="settled at creation"):
        play.run('buy Ash "Medicine background" 1')
    with pytest.raises(RuleViolation, match="Skill feats: 4 spent, but there are only 3"):
        play.run('buy Ash "Quick Aim" 1')


def test_level_gain_with_feats_per_level_adds_feats(play):
    play.override_rule("settings.feats_per_level", 1)
    play.run("create Ash from=Blade", "lock Ash", "award 1", 'buy Ash "Quick Aim" 1')
    with pytest.raises(RuleViolation, match="Skill feats: 5 spent, but there are only 4"):
        play.run('buy Ash "Quick Aim" 2')


def test_pair_tracking_sets_pools_and_converts_to_attributes(play):
    play.run("create Ash", 'buy Ash "Attributes as" four')
    play.run("buy Ash Body 4", "buy Ash Agility 3", "buy Ash Mind 2", "buy Ash Spirit 3")
    assert format_pool_maximums(play, "Ash") == "7/6/5/7/5/6"
    with pytest.raises(RuleViolation, match="Pair pts: 1 needed, but none of 12"):
        play.run("buy Ash Mind 3")
    play.run('buy Ash "Attributes as" eight')
    assert (format_pool_maximums(play, "Ash"), play.get_spent_points("Ash")["Attribute pts"]) == ("7/6/5/7/5/6", 24)


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        (["Size Huge"], "more than one step"),
        (['"Melee background" 2', '"Social background" 2'], "2, 1, 1, 1, 1"),
        (
            [f'"{name} background" 1' for name in ["Life", "World", "Science", "Culture", "Power", "Trade"]],
            "five knowledges",
        ),
        (['"Quick Aim" 2', "Blades 1", "Trigger 1"], "Skill feats: 1 needed, but none of 3"),
        (["Blades 3"], "capped at 2"),
        (["Law 2", '"Xeno Expert" 2'], "Knowledge feats: 2 needed, but only 1 of 3"),
        (['"Strength boost" 3', '"Power Attack" 1'], "Attribute feats: 1 needed, but none of 3"),
        (["Melee 2", "Defense 2"], "Skill pts: 2 needed, but only 1 of 3"),
        (["Shelter 2", "Vehicle 1"], "Credits: 40 needed, but only 30 of 150"),
        (["Strength 1", '"Declared load" 11'], "over Carry Capacity"),
    ],
)
def test_illegal_purchase_is_refused(play, lines, refusal):
    play.run("create Ash", *(f"buy Ash {line}" for line in lines[:-1]))
    with pytest.raises(RuleViolation, match=refusal):
        play.run(f"buy Ash {lines[-1]}")


def test_blank_character_cannot_be_locked(play):
    play.run("create Ash")
    for missing in ("A vital has no points", "12 backgrounds, 9 feats"):
        with pytest.raises(RuleViolation, match=missing):
            play.run("lock Ash")


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 10**6))
def test_random_character_is_legal_armed_and_spends_every_point(seed):
    builder = CampaignDriver("anomaly").campaign.builder
    validation = validate_sheet(builder, builder.generate_random_sheet(Random(seed)))
    assert validation.errors == []
    assert validation.sheet.choices["weapon"]
    assert [budget.name for budget in validation.budgets if budget.spent < budget.total] == ["Credits"]
