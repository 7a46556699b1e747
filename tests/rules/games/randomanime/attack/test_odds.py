"""The previewed odds of attacks."""

import icepool
import pytest

from support.randomanime import start_duel


def test_example_16_single_attack_has_expected_odds():
    odds = start_duel().preview_line("attack Bo").attack
    assert (odds.hit_chance, odds.mean_damage) == pytest.approx((7 / 12, 5297 / 1296), abs=1e-9)


def test_odds_of_two_attacks_match_icepool():
    def build_critical_die(face):
        return icepool.d6.explode([face], depth=14)

    dice = icepool.map(
        lambda first, second: first + second + (build_critical_die(first) if first == second >= 5 else 0),
        icepool.d6,
        icepool.d6,
    )
    net_damage = dice.map(lambda roll: 5 + min(10, roll + 4 - 13) if roll + 4 >= 13 else 0)
    total = icepool.map(lambda first, second: first if first >= 12 else first + second, net_damage, net_damage)
    odds = start_duel("Warrior", "Warrior", "set Bo hp 12").preview_line("attack Bo actions=2").attack
    expected = [total.probability(">", 0), total.mean(), total.probability(">=", 12)]
    assert [odds.hit_chance, odds.mean_damage, odds.drop_chance] == pytest.approx(
        [float(value) for value in expected], abs=1e-9
    )
