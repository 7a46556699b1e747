"""The exact odds of one attack and of several."""

from itertools import product

import pytest
from icepool import d10

from support.anomaly import PISTOL, build_feat_ratings, build_oracle_roll


def test_odds_between_equal_characters_match_exact_fractions(play):
    play.create_character("Ash").create_character("Twin", "Ash").start_fight("Ash", "Twin")
    odds = play.preview_line("attack Twin").attack
    assert odds.hit_chance == pytest.approx(52359 / 100000)
    assert (1 - odds.damage_chances[0]) / odds.hit_chance == pytest.approx(16 / 25)
    assert odds.mean_damage / odds.hit_chance == pytest.approx(71 / 25)


@pytest.mark.parametrize("stake", [0, 1, 3])
def test_odds_with_power_attack_match_icepool(start_duel, stake):
    play = start_duel(bo=build_feat_ratings("Power Attack"), first="Bo")
    odds = play.preview_line("attack Ash" + (f" gamble=p{stake}" if stake else "")).attack
    hits = build_oracle_roll(2, 5 - stake) > build_oracle_roll(1, 3)
    dealt = hits.if_else((d10 + 7 + stake - d10 - 3).clip(0, None), 0)
    assert odds.damage_chances == pytest.approx({amount: float(dealt.probability(amount)) for amount in dealt})
    assert odds.drop_chance == pytest.approx(float((dealt >= 12).probability(True)))


def test_odds_of_second_attack_depend_on_first_outcome(play):
    """Rattled, Fatigued, panic and the extra-defence penalty all affect the second attack."""
    play.create_character("Ash").create_character("Twin", "Ash").start_fight("Ash", "Twin").run("set Twin nerve 4")
    damage_die = (d10 + 5 - d10 - 3).clip(0, None)
    damage_chances = {amount: float(damage_die.probability(amount)) for amount in damage_die}

    def compute_chance(extra_dice, min_margin):
        return float((build_oracle_roll(2, 3) - build_oracle_roll(extra_dice, 3) >= min_margin).probability(True))

    rattle_chance, hit_chance = compute_chance(1, 6), compute_chance(1, 1)
    mean = (1 - hit_chance) * compute_chance(0, 1) * float(damage_die.mean())
    for (rattled, outcome_chance), (dealt, damage_chance) in product(
        [(1, rattle_chance), (0, hit_chance - rattle_chance)], damage_chances.items()
    ):
        extra_dice, background_loss_chance = -rattled - (dealt >= 6), 0.2 * (dealt > 0)
        second_hit_chance = (1 - background_loss_chance) * compute_chance(extra_dice, 1)
        second_hit_chance += background_loss_chance * compute_chance(extra_dice - 1, 1)
        mean += outcome_chance * damage_chance * (dealt + second_hit_chance * float(damage_die.mean()))
    assert play.preview_line("attack Twin attacks=2").attack.mean_damage == pytest.approx(mean)


@pytest.mark.parametrize(("burn", "second_defense_dice"), [("yes", 1), ("no", 0)])
def test_defense_chosen_for_two_attacks_applies_to_both_in_odds_and_play(start_duel, burn, second_defense_dice):
    play = start_duel(bo=build_feat_ratings("Power Attack"))
    line = f"attack Bo attacks=2 defence=Dodge their_gamble=p1 their_modifier=5 burn={burn}"
    miss_chances = [
        float((build_oracle_roll(2, 3) <= build_oracle_roll(dice, -1 - 1 + 5)).probability(True))
        for dice in (1, second_defense_dice)
    ]
    assert play.preview_line(line).attack.hit_chance == pytest.approx(1 - miss_chances[0] * miss_chances[1])
    log = play.run(line, dice=[1, 1, 1, 9, 9, 1, 1, 1, *[9] * (1 + second_defense_dice)])
    assert (log.count("Bo Dodge:"), log.count("- Power Attack 1 + GM 5) = 12")) == (2, 2)
    assert play.get_meters("Bo")["swiftness"] == 5 - second_defense_dice


def test_odds_of_two_shots_apply_aim_to_first_only(start_duel):
    play = start_duel(PISTOL, weapon="Pistol")
    play.run("aim", "next", "next")
    # Shoot is +3, so against difficulty 3 - Profile 2 with -7, only a die over 5 hits.
    odds = play.preview_line("attack Bo attacks=2 caught=unaware modifier=-7").attack
    assert odds.hit_chance == pytest.approx(1 - 0.5**2 * 0.5)
