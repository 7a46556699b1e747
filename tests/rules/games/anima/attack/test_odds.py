"""The odds of attacks, against icepool."""

from functools import cache

import pytest
from icepool import Die

from support import oracle
from support.anima import start_duel


def compute_loss(margin):
    """Return the table's loss for damage 60 against AT 4."""
    return 60 * min(max(10 * (margin // 10 - 4), 0), 400) // 100


@cache
def build_open_roll():
    """Clip totals above 700, whose probability is far below the tolerance."""
    clean, fumbled = oracle._split_anima_roll(0, 3)
    return clean.clip(None, 700), fumbled


FUMBLED = -9999


@cache
def build_margins(attack, defense):
    """Represent a fumble as the margin `FUMBLED`, which deals no damage and allows a counterattack."""
    clean, fumbled = build_open_roll()
    defences = Die([clean, fumbled], times=[97, 3]) + defense
    return Die([clean + attack - defences.clip(0), FUMBLED], times=[97, 3])


def build_drop_die(loss):
    """Roll a critical's three dice against 153 LP and PhR 40. The head is hit in 10%, the heart in 2%."""
    if not 77 <= loss <= 153:
        return Die([loss > 153])
    levels = (oracle.build_die(100) + loss).map(lambda total: total if total <= 200 else 200 + (total - 200) // 2)
    failures = Die([levels - 40 - oracle.build_die(99), 0], times=[99, 1])
    percentages = failures.map(lambda margin: 100 if margin > 150 else 12 if margin > 100 else 10 if margin > 50 else 0)
    return oracle.build_die(100) <= percentages


def preview_two_attacks(counter):
    driver = start_duel('buy Bob "Life Points" 9999')
    return driver.preview_line(f"attack Bob attacks=2 counter={counter}").attack


def test_attack_odds_match_icepool():
    odds, margins = start_duel().preview_line("attack Bob modifier=40").attack, build_margins(140, 90)
    losses = margins.map(compute_loss)
    assert odds.hit_chance == pytest.approx(float(margins.probability(">", 0)))
    assert odds.mean_damage == pytest.approx(float(losses.mean()))
    assert odds.drop_chance == pytest.approx(float(losses.map(build_drop_die).probability(True)))
    assert odds.side_effect_chances == pytest.approx(
        {
            "counterattack": float(margins.probability("<", 0)),
            "critical": float(losses.map(lambda loss: 77 <= loss < 198).probability(True)),
        }
    )


def test_second_attack_odds_use_repeated_defense_unless_first_fumbles():
    odds, first, second = preview_two_attacks("never"), build_margins(75, 90), build_margins(75, 60)
    misses = float(first.probability("<=", 0)) - 0.03
    hit = float(first.probability(">", 0)) + misses * float(second.probability(">", 0))
    assert (odds.attack_count, odds.hit_chance) == (2, pytest.approx(hit))
    mean = float(first.map(compute_loss).mean()) + 0.97 * float(second.map(compute_loss).mean())
    assert odds.mean_damage == pytest.approx(mean)


def test_second_attack_odds_exclude_counterattack_hits():
    odds, first, second = preview_two_attacks("always"), build_margins(75, 90), build_margins(75, 60)
    bonuses = first.map(lambda margin: min(5 * ((-margin - 1) // 10), 150) if FUMBLED < margin < 0 else -1)
    counter_margins = build_margins(100, 90)
    halted = 0.03 + sum(
        float(bonuses.probability(bonus) * counter_margins.probability(">", -bonus)) for bonus in range(0, 151, 5)
    )
    mean = float(first.map(compute_loss).mean()) + (1 - halted) * float(second.map(compute_loss).mean())
    assert odds.mean_damage == pytest.approx(mean)


def test_counterattack_probability_excludes_defender_already_hit():
    opening = float(build_margins(75, 90).probability("<", 0))
    tie = float(build_margins(75, 90).probability(0))
    expected = opening + tie * float(build_margins(75, 60).probability("<", 0))
    assert preview_two_attacks("never").side_effect_chances["counterattack"] == pytest.approx(expected)


def test_single_attack_odds_ignore_counter_policy():
    lines = ("attack Bob counter=never", "attack Bob counter=always")
    never, always = (start_duel().preview_line(line).attack for line in lines)
    assert never == always
