from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.late_legends import compute_damage_odds, compute_onslaught_odds, create_onslaught_battle
from support.play import CampaignDriver
from tableside.rules.engine.command import Action
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.views.action_preview import preview_action


def assert_same_damage_odds(odds, die):
    expected = {value: float(die.probability(value)) for value in die.outcomes()}
    assert {damage: chance for damage, chance in odds.damage_chances.items() if chance > 1e-12} == pytest.approx(
        expected
    )


chances = st.integers(1, 140)


@settings(max_examples=20)
@given(st.integers(0, 40), chances, st.integers(0, 30), chances, chances, st.data())
def test_attack_odds_match_icepool(power, critical, armor, block, dodge, data):
    choices, rolls = data.draw(
        st.sampled_from(
            [
                ("defence=none", []),
                ("defence=block", ["block"]),
                ("defence=block then=again", ["block"] * 3),
                ("defence=dodge then=again", ["dodge", "block"]),
            ]
        )
    )
    play = CampaignDriver("late-legends", "add Ash side=party", "add Bo", "start", "set Bo reactions 3")
    numbers = {"Ash power": power, "Ash critical_chance": critical, "Bo physical_armor": armor}
    for trait, value in (numbers | {"Bo physical_block": block, "Bo dodge": dodge}).items():
        play.run(f"buy {trait} 999", f"buy {trait} {value}")
    odds = play.preview_line(f"attack Bo {choices}").attack
    assert_same_damage_odds(odds, compute_damage_odds(power, critical, armor, block, dodge, rolls))


def test_sequence_odds_track_reactions_and_stacks():
    play, line = create_onslaught_battle()
    odds = play.preview_line(line).attack
    assert odds.attack_count == 3
    assert_same_damage_odds(odds, compute_onslaught_odds())


def test_sequence_odds_stop_when_target_drops():
    """The first does 18 at the least, and no attack can do 60."""
    play, line = create_onslaught_battle()
    play.run("set Thug health 18")
    odds = play.preview_line(line).attack
    assert odds.drop_chance == pytest.approx(1)
    assert_same_damage_odds(odds, compute_damage_odds(25, 16, 2, 17, 0, ["block"]))


@pytest.mark.parametrize(("shield", "attacks"), [(0, 1), (1, 2)])
def test_sequence_odds_stop_when_perfect_blocks_drop_attacker(shield, attacks):
    play, line = create_onslaught_battle()
    play.run("buy Thug physical_block 130", "set Vet health 10", f"set Vet shield {shield}")
    means = [25 - 7 + 1.6, 20 - 7 + 1.6]
    assert play.preview_line(line).attack.mean_damage == pytest.approx(sum(means[:attacks]))


@pytest.mark.parametrize(("targets", "armor"), [("t1,t2,t3", 2), ("t2,t3,t1", 9)])
def test_odds_with_several_targets_describe_first(veteran, targets, armor):
    """Burst has power 26, and a critical chance of 20."""
    play = veteran("Kindler")
    play.run("buy t2 magical_armor 9", "buy t3 dodge 50", "set thug* reactions 2")
    odds = play.preview_line(f"use Burst {targets}").attack
    assert_same_damage_odds(odds, compute_damage_odds(26, 20, armor, 17, 0, ["block"]))


def test_odds_during_other_targets_rolls_describe_first(veteran):
    play = veteran("Kindler")
    play.run("buy t2 dodge 50", "set thug* reactions 2", "dice Vet,t1,t2,t3 table")
    suspended = play.start_action("use Burst thug*")
    for die in ("84", "51", "1"):
        suspended = play.answer_prompt(suspended, die)
        assert_same_damage_odds(
            play.view.preview_action(suspended.action).attack, compute_damage_odds(26, 20, 7, 0, 0, [])
        )


def test_odds_with_sixty_reactions_follow_every_roll(duel):
    """Sixty blocks at 5% all fail 0.95 ** 60 of the time. A block saves 8 of the mean 23."""
    duel.run("buy Bo physical_block 5", "set Bo reactions 60")
    odds = duel.preview_line("attack Bo defence=block then=again").attack
    assert odds.mean_damage == pytest.approx(23 - 8 * (1 - 0.95**60))


@pytest.mark.parametrize(("health", "drop"), [(18, 1), (19, 0.4), (29, 0.1), (39, 0), (0, 0)])
def test_drop_chance_depends_on_remaining_health(duel, health, drop):
    duel.run(f"set Bo health {health}")
    assert duel.preview_line("attack Bo defence=none").attack.drop_chance == pytest.approx(drop)


def test_attack_roll_preview_lists_every_total(duel):
    assert list(duel.preview_line("attack Bo").roll.term.compute_odds().totals) == list(range(46, 146))


@pytest.mark.parametrize(("health", "shield", "drop"), [(12, 0, 1), (13, 0, 0), (12, 1, 0)])
def test_true_damage_preview_reports_drop_chance(veteran, health, shield, drop):
    """Singe does 5 + 3, and a bonus of 4."""
    play = veteran("Kindler")
    play.run(f"set t1 health {health}", f"set t1 shield {shield}")
    odds = play.preview_line("use Singe t1").attack
    assert (odds.hit_chance, odds.mean_damage, odds.drop_chance) == (1, 12, drop)
    assert play.preview_line("use Inferno t1,t2").attack.drop_chance == 1


def test_true_damage_preview_on_concealed_foe_is_hidden_from_players(veteran):
    play = veteran("Kindler")
    action = Action(play.session.parse_command("use Singe t1"))
    assert preview_action(play.campaign, action, AUDIENCE).attack is None


def test_contest_preview_reports_outcome_chances(battle):
    """Athletics 5 against Fortitude 2 loses only if the other die is 4 or more above."""
    play = battle("create Bran from=Vanguard", "create Bo from=Vanguard")
    odds = play.preview_line("contest Bran Athletics Bo Fortitude").odds
    assert odds.outcomes["lose"] == pytest.approx(sum(range(17)) / 400)


@pytest.mark.parametrize(("choices", "mean"), [("defence=none", 23), ("then=again", 17.42), ("defence=dodge", 14.95)])
def test_odds_worked_example_gives_expected_mean_damage(duel, choices, mean):
    assert duel.preview_line(f"attack Bo {choices}").attack.mean_damage == pytest.approx(mean)


def test_sequence_odds_follow_standing_order(battle):
    """Power 20 against armor 7, and 12 more on a critical chance of 16."""
    play = battle('create Vet from="Veteran Vanguard"', "create Bran from=Vanguard", "start")
    play.answer_prompt(play.start_action("attack Bran"), always=True, defence="none")
    play.run("set Bran health 74")
    assert play.preview_line("use Onslaught Bran").attack.mean_damage == pytest.approx(3 * (13 + 0.16 * 12))


def test_sequence_odds_follow_repeated_defense_rolls(veteran):
    """Six rolls at 17% block up to three of them, each for 5."""
    play = veteran("Vanguard")
    play.override_rule("settings.automatic_defence", "until one succeeds")
    play.run("buy t1 health 999", "set t1 reactions 6")
    blocks = sum(min(3, count) * comb(6, count) * 0.17**count * 0.83 ** (6 - count) for count in range(7))
    mean = play.preview_line("use Onslaught t1").attack.mean_damage
    assert mean == pytest.approx(3 * (18 + 0.16 * 12) - 5 * blocks)


def test_odds_list_side_effect_chances(duel):
    side_effects = duel.preview_line("attack Bo").attack.side_effect_chances
    assert side_effects == pytest.approx({"blocked": 0.45, "struck back": 0.15, "critical": 0.4})
