"""A power's previewed odds against the enumeration of real play."""

from collections import Counter
from itertools import product

import pytest

from support.powers import GAME_TERMS, format_power_lines, start_fight, start_with_power
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.command import Action
from tableside.rules.engine.executor import create_context


class DiceRequired(Exception):
    pass


class ScriptedSource(RandomSource):
    def __init__(self, draws):
        self.draws = iter(draws)

    def __call__(self, count, die):
        if (faces := next(self.draws, None)) is None:
            raise DiceRequired(count, die)
        return faces


def enumerate_damage(play, line):
    """Return the probability of each loss of HP by Bo, by running `line` with every sequence of faces.

    Paths with a probability below 1e-4, which have repeated extra dice, are omitted.
    """
    action, target = Action(play.session.parse_command(line)), play.get_character("Bo")
    chances, paths = Counter(), [((), 1.0)]
    while paths:
        draws, chance = paths.pop()
        context = create_context(play.campaign, action, ScriptedSource(draws))
        try:
            context.run_handler()
        except DiceRequired as request:
            count, die = request.args
            if (path_chance := chance / len(die) ** count) > 1e-4:
                paths += [((*draws, faces), path_chance) for faces in product(die, repeat=count)]
        else:
            chances[context.campaign.get_state(target).lost_hp] += chance
    return chances


@pytest.mark.parametrize(
    ("steps", "lines"),
    [
        ("save Dodge vs 12 for half: damage 1d6+2 less armor", ["use Zap Bo"]),
        ("damage 1d4; attack", ["use Zap Bo"]),
        ("attack; if hit damage 1d4; damage 1", ["use Zap Bo"]),
        ("attack; save Dodge vs 11: damage 2; save Dodge vs 11: damage 9 else damage 1", ["use Zap Bo"]),
        ("save Dodge vs 11: Prone; attack; save Dodge vs 11: damage 7", ["use Zap Bo"]),
        ("self attack rolls +1d4; self after a hit: target damage 1d4", ["use Zap", "attack Bo"]),
    ],
)
def test_damage_odds_equal_enumerated_play(steps, lines):
    play = start_with_power(steps, "effect Bo Giant modifier=99 to=health")
    play.run(*lines[:-1])
    expected, actual = enumerate_damage(play, lines[-1]), play.preview_line(lines[-1]).attack.damage_chances
    omitted_chance = 1 - expected.total()
    assert omitted_chance < 0.06
    for damage in {*expected, *actual}:
        assert -1e-9 <= actual.get(damage, 0) - expected[damage] <= omitted_chance + 1e-9, damage


def test_drop_chance_counts_temporary_health():
    play = start_with_power("damage 1d6 + 28", "heal Bo 3 shield")
    assert play.preview_line("use Zap Bo").attack.drop_chance == pytest.approx(3 / 6)


def test_drop_chance_counts_fall_before_attack():
    play = start_with_power("damage 29; attack")
    assert play.preview_line("use Zap Bo").attack.drop_chance == pytest.approx(1)


@pytest.mark.parametrize(
    ("game", "steps"),
    [
        pytest.param("exalted", "damage 4 lethal; save Stamina vs 2: damage 1", id="wound penalty"),
        pytest.param("exalted", "Stunned; save Dodge vs 2: damage 1", id="condition"),
        pytest.param("anomaly", "Tired; save Athletics vs 10: damage 1", id="bad dice"),
    ],
)
def test_steps_after_missed_attack_have_same_odds_as_without_attack(game, steps):
    """Without an attack a preview runs the real steps, which makes it an oracle for those that follow one."""
    lines = format_power_lines(game, "Zap", [steps], "Ann") + format_power_lines(game, "Jab", ["attack", steps], "Ann")
    play = start_fight(game, *lines, f"effect Ann Blind modifier=-900 to='{GAME_TERMS[game].stat}'")
    expected, actual = (play.preview_line(f"use {name} Bo").attack for name in ("Zap", "Jab"))
    assert (actual.mean_damage, actual.drop_chance) == pytest.approx(
        (expected.mean_damage, expected.drop_chance), abs=1e-4
    )


def test_anima_damage_steps_after_hit_count_each_critical():
    lines = format_power_lines("anima", "Zap", ["damage 90", "damage 45"], "Ann")
    lines += format_power_lines("anima", "Jab", ["attack", "if hit damage 90", "if hit damage 45"], "Ann")
    play = start_fight(
        "anima", *lines, "effect Ann Sure modifier=900 to=attack", "effect Ann Blunt modifier=-900 to=damage"
    )
    expected, actual = (play.preview_line(f"use {name} Bo").attack for name in ("Zap", "Jab"))
    assert 0 < expected.drop_chance < 1
    assert actual.drop_chance == pytest.approx(expected.drop_chance * actual.hit_chance)
