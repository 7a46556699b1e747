import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.exalted import (
    build_ann,
    build_bob,
    build_character,
    build_twenty_dice_attack,
    compute_oracle_odds,
    start_duel,
)

SUCCESS = icepool.Die([0] * 6 + [1] * 3 + [2])
LEVEL = icepool.Die([0] * 6 + [1] * 4)


def assert_odds(odds, die):
    def compute_chance(predicate):
        return float(die.map(predicate, star=True).probability(True))

    assert odds.hit_chance == pytest.approx(compute_chance(lambda hit, *_: hit), abs=1e-9)
    assert odds.drop_chance == pytest.approx(compute_chance(lambda _, n, *__: n >= 7), abs=1e-9)
    for name, index in (("knockdown", 2), ("stun", 3)):
        expected = float(die.marginals[index].probability(True))
        assert odds.side_effect_chances.get(name, 0) == pytest.approx(expected, abs=1e-9)
    for levels, expected in zip(die.marginals[1], die.marginals[1].probabilities(), strict=True):
        assert odds.damage_chances.get(levels, 0) == pytest.approx(float(expected), abs=1e-9)


def test_twenty_dice_attack_odds_agree_with_icepool():
    play, line, oracle_arguments = build_twenty_dice_attack()
    assert_odds(play.preview_line(line).attack, compute_oracle_odds(*oracle_arguments))


@settings(max_examples=12)
@given(st.integers(-4, 4), st.integers(1, 5), st.integers(1, 5), st.integers(1, 5))
def test_attack_odds_agree_with_icepool(modifier, stamina, resistance, dodge):
    play = start_duel(build_ann("weapon:Axe"), build_bob(Stamina=stamina, Resistance=resistance, Dodge=dodge))
    odds = play.preview_line(f'attack Bob modifier={modifier} defence="abort to dodge"').attack
    assert_odds(odds, compute_oracle_odds(5 + modifier, 2 + dodge, 0, 8, stamina // 2, stamina, resistance))


def test_split_odds_exclude_reserved_actions():
    play = start_duel(build_ann(), build_bob())
    both, kept = (play.preview_line(f"attack Bob actions=2 keep={n}").attack for n in (0, 1))
    assert (both.attack_count, both.hit_chance) == (2, pytest.approx(1 - 0.6**3 * 0.6**2))
    assert (kept.attack_count, kept.hit_chance) == (1, pytest.approx(1 - 0.6**3))


def compute_two_punch_levels(dodges):
    """Levels from fists of 4 and 3 dice. Strength 1 against soak 5 rolls one die, or net - 4."""

    def resolve_punch(dice, levels, can_dodge):
        def resolve_hit(successes):
            if not successes:
                return levels, can_dodge
            dodge = max(0, dodges - (0, 0, 1, 1, 2)[levels]) if can_dodge else 0
            net = successes - dodge @ SUCCESS
            hurt = net.map(lambda n: max(1, n - 4) @ LEVEL if n > 0 else 0)
            return hurt.map(lambda n: (levels + n, False))

        return (dice @ SUCCESS).map(resolve_hit)

    return resolve_punch(4, 0, True).map(lambda levels, can_dodge: resolve_punch(3, levels, can_dodge)).marginals[0]


@pytest.mark.parametrize(
    ("role", "lines"),
    [
        pytest.param("hero", ["go Bob", "next"], id="one action"),
        pytest.param("foe", ["set Bob personal 2", "set Bob peripheral 0"], id="motes for one"),
    ],
)
def test_flurry_odds_carry_unused_defense_forward(role, lines):
    charms = ["charm:Shadow Over Water"] if role == "foe" else []
    target = build_bob(*charms, role=role, Stamina=5, Resistance=5, Dodge=3)
    play = start_duel(build_ann(Strength=1, Brawl=3), target)
    play.run(*lines)
    assert play.turn == "Ann"
    odds, levels = play.preview_line("attack Bob actions=2").attack, compute_two_punch_levels(5)
    assert odds.attack_count == 2
    assert odds.damage_chances == pytest.approx({n: float(levels.probability(n)) for n in levels})


def test_flurry_odds_drop_rider_penalty_after_knockdown():
    play = start_duel(build_ann("weapon:Axe", Melee=2), build_character("Bob"), "mount Bob Horse")
    # The first attack has 5 - 2 - 2 dice and always knocks Bob down; the second has no rider penalty.
    odds = play.preview_line("attack Bob actions=2").attack
    first = SUCCESS.map(lambda net: (8 + net) @ LEVEL if net else -1)
    second = (2 @ SUCCESS).map(lambda net: (8 + net) @ LEVEL if net else 0)
    levels = first.map(lambda n: 0 if n < 0 else n if n >= 7 else n + second)
    assert odds.mean_damage == pytest.approx(float(levels.mean()))


def test_empty_pool_has_odds():
    play = start_duel(build_ann(), build_bob())
    empty_pool, with_willpower = (
        play.preview_line(f"attack Bob modifier=-9 {arguments}") for arguments in ("", "willpower=success")
    )
    assert (empty_pool.roll.term.format_dice(), empty_pool.attack.hit_chance) == ("no dice", 0)
    assert (with_willpower.roll.label, with_willpower.attack.hit_chance) == ("Fist", pytest.approx(1))
    assert play.preview_line("check Ann Lore").odds.outcomes["failure"] == 1


def test_oversized_pool_rolls_without_odds():
    play = start_duel(build_ann(), build_bob())
    for line in ("attack Bob modifier=196", "check Ann Melee modifier=196"):
        assert "Over 200 dice" in play.preview_line(line).note
        assert "201d10" in play.run(line)
    assert play.preview_line("check Ann Melee modifier=195").odds


def test_oversized_flurry_has_odds_of_first_attack_only():
    play = start_duel(build_ann(), build_bob())
    splits = [play.preview_line(f"attack Bob actions=2 modifier={n}").attack for n in (47, 48)]
    assert [odds.attack_count for odds in splits] == [2, 1]
