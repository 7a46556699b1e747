"""The text, audience and origin of log entries and hints."""

import pytest

from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.log_entry import BreakdownPart
from tableside.rules.views.log_formatter import format_entry

COMMANDS_WITH_DICE = [
    ("use Dent Thug", [1]),
    ("use Lunge Thug", [1, 1, 1]),
    ("contest Bran Athletics Thug Athletics", "contest"),
    ("next", None),
    ("move", None),
    ("attack Bran", [1, 1]),
    ("heal Thug 5 shield", None),
    ("award 1 Thug", None),
]


def test_player_log_is_independent_of_concealed_foe_stats(battle):
    def list_player_entries(contest, **ratings):
        play = battle("create Bran from=Vanguard")
        play.create_quick_character("Thug", **ratings)
        play.run("start")
        for line, dice in COMMANDS_WITH_DICE:
            yield format_entry(play.run_for_entry(line, contest if dice == "contest" else dice), AUDIENCE)

    stronger = {"health": 500, "physical_armor": 9, "physical_block": 70, "critical_chance": 50}
    stronger |= {"movement": 9, "range": 7, "d20": 4, "reactions": 5, "level": 6}
    # Bran's 15 beats a 14 outright, and the other's 15 on the higher score.
    assert list(list_player_entries([10, 14])) == list(list_player_entries([10, 11], **stronger))


def test_hidden_attacker_is_announced_to_each_target(veteran):
    play = veteran("Kindler")
    play.run("hide Vet")
    for line in ("use Burst thug*", "use Inferno"):
        player_text = format_entry(play.run_for_entry(line), AUDIENCE)
        assert "Vet" not in player_text
        assert [player_text.count(f"unseen attacks Thug {number}") for number in (1, 2, 3)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("weakness_percent", 200, "Fire weakness"),
        ("least_damage", 50, "least damage"),
        ("true_bonus_on_perfect", True, "bonus true damage"),
    ],
)
def test_overridden_setting_is_logged_with_table_origin(duel, setting, value, reason):
    duel.run("buy Ash affinity Fire", "buy Ash bonus_true_damage 3", "effect Bo Fire weakness")
    duel.override_rule(f"settings.{setting}", value)
    entry = duel.run_for_entry("attack Bo defence=none", [91])
    (damage,) = [part for part in entry.parts if isinstance(part, BreakdownPart)]
    origins = {part.reason: part.origin for part in damage.modifiers}
    assert origins == origins | {"Fire weakness": "house", "perfect critical": "text"} | {reason: "table"}


def test_overridden_death_threshold_is_logged_with_table_origin(duel):
    duel.override_rule("settings.death_at", -5)
    assert duel.run_for_entry("damage Bo 105").parts[-1].origin == "table"


def test_overridden_condition_from_artifact_has_table_origin(veteran):
    play = veteran("Archer")
    play.override_rule("conditions.Advantage", {"modifiers": {"advantage": 2}})
    play.run("use Bracelet")
    assert [effect.origin for effect in play.campaign.list_effects(play.get_character("Vet"))] == ["table"]


def test_skill_hint_shows_evaluated_amount(veteran):
    """Level 5, with a bonus shield of 5."""
    options = veteran("Mender").press_command("use").prompt.fields[0].options
    hints = {option.id: option.hint for option in options}
    assert (hints["Patch"], hints["Ward"]) == ("heals 15", "1 special: grants 15 temporary health")


def test_card_shortens_artifact_names_unless_ambiguous(veteran):
    play = veteran("Archer")

    def get_uses_text():
        return next(
            stat.text for stat in play.view.list_card_stats(play.get_character("Vet").id) if stat.label == "Uses"
        )

    play.run("use Fire")
    assert get_uses_text() == "Bracelet 1/1 Fire 1/2"
    play.override_rule("artifacts.Fire ring", {"steps": ["power +1"], "uses": 3})
    play.run('buy Vet "Fire ring" 1')
    assert get_uses_text() == "Bracelet of blessings 1/1 Fire pendant 1/2 Fire ring 3/3"


def test_level_award_that_wakes_legend_is_logged():
    play = CampaignDriver("late-legends", "damage Wren 95", demo=True)
    assert "Wren wakes, at " in play.run("award 9 Wren")
