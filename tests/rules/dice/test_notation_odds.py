import icepool
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

from support import notation_lines
from support.dice import assert_rolls_match_chances, assert_same_chances
from support.notation_lines import get_die_chances
from tableside.rules.dice.bounds import compute_bounds
from tableside.rules.dice.notation import parse_notation
from tableside.rules.dice.term import OddsTooLargeError
from tableside.rules.errors import ParseError

d = icepool.d


@settings(max_examples=80)
@given(st.randoms(use_true_random=True), st.integers(0, 2))
def test_generated_lines_agree_with_icepool(random, size):
    line = notation_lines.generate_line(random, size, 3, [4, 6])
    odds, die = parse_notation(line.text).compute_odds(), line.die()
    note(line.text)
    assert_same_chances(odds.totals, get_die_chances(die))
    assert odds.mean == pytest.approx(float(die.mean()), abs=1e-8), line.text
    assert list(odds.totals) == sorted(odds.totals)


def build_exploded_pool(count):
    """Sorted pools of exploding d6: each chain is some sixes and then a lower face."""
    sixes = count @ d(6).explode(depth=14).map(lambda total: (total - 1) // 6)
    return lambda keep: sixes.map(lambda n: keep(icepool.Pool([6] * n + [d(5)] * count)).sum())


@pytest.mark.parametrize(
    ("line", "die"),
    [
        ("4d6kh3", lambda: d(6).highest(4, 3)),
        ("2d20kl", lambda: d(20).lowest(2)),
        ("10d6!", lambda: 10 @ d(6).explode(depth=14)),
        ("100d6", lambda: 100 @ d(6)),
        ("8d20kh5", lambda: d(20).highest(8, 5)),
        ("7d10dh2dl2", lambda: d(10).middle(7, 3)),
        ("4dF", lambda: 4 @ (d(3) - 2)),
        ("4d6!kh3", lambda: build_exploded_pool(4)(lambda pool: pool.highest(3))),
        ("3d6!dl1", lambda: build_exploded_pool(3)(lambda pool: pool[1:])),
        ("3d6!dh1dl1", lambda: build_exploded_pool(3)(lambda pool: pool[1:-1])),
        ("10d6/2+10d6/3", lambda: (3 * (10 @ d(6)) + 2 * (10 @ d(6))) // 6),
        ("d6*100000+d6", lambda: d(6) * 100000 + d(6)),
        ("7/2", lambda: icepool.Die([3])),
    ],
)
def test_known_lines_agree_with_icepool(line, die):
    assert_same_chances(parse_notation(line).compute_chances(), get_die_chances(die()))


def build_kept_exploded_pool(count, first, sides, once, ranks):
    """A pool of top faces, first dice that did not explode, and the die that ended each chain."""
    plain = first.reroll([sides], depth="inf")
    last = d(sides) if once else d(sides - 1)
    further = d(sides).explode(depth=notation_lines.compute_explosion_depth(sides)).map(lambda n: (n - 1) // sides)

    def after(hits):
        def kept(tops):
            pool = icepool.Pool([sides] * tops + [plain] * (count - hits) + [last] * hits)
            return pool[ranks].sum()

        if once or not hits:
            return kept(hits)
        tops = hits + hits @ further
        # Top faces beyond those that are kept change nothing.
        return (tops.clip(max_outcome=-ranks.start) if ranks.stop is None else tops).map(kept)

    return (count @ first.map(lambda face: int(face == sides))).map(after)


REROLLS = {"": 0, "ro1": 1, "rr1": "inf"}
RANKS = {"kh1": slice(-1, None), "kh3": slice(-3, None), "kl2": slice(2), "dh1dl1": slice(1, -1)}


@settings(max_examples=25)
@given(
    st.integers(3, 4),
    st.sampled_from([4, 6]),
    st.sampled_from(list(REROLLS)),
    st.sampled_from(["!", "xo"]),
    st.sampled_from(list(RANKS)),
)
def test_reroll_explode_and_keep_agree_with_icepool(count, sides, reroll, explode, keep):
    first = d(sides).reroll([1], depth=REROLLS[reroll])
    die = build_kept_exploded_pool(count, first, sides, explode == "xo", RANKS[keep])
    assert_same_chances(
        parse_notation(f"{count}d{sides}{reroll}{explode}{keep}").compute_chances(), get_die_chances(die)
    )


def test_full_roll_and_keep_pool_agrees_with_icepool():
    die = build_kept_exploded_pool(10, d(10).reroll([1], depth=1), 10, False, slice(-5, None))
    assert_same_chances(parse_notation("10d10ro1!kh5").compute_chances(), get_die_chances(die))


FINITE = "kh2 kl1 dl1 dh1 kh0 ro ro>=1 ro<=1 xo xo1 min2 max2 min0"
UNBOUNDED = "x x1 !! !!1 rr rr1"


def build_term_strategy(modifiers, dice):
    return st.builds(
        lambda dice, steps, count: dice + "".join(steps) + count,
        st.sampled_from(dice.split()),
        st.lists(st.sampled_from(modifiers.split()), max_size=4),
        st.sampled_from(["", "", "cs>=2", "cs>=1f<=0", "cs=3f1"]),
    )


@settings(max_examples=200)
@given(
    build_term_strategy(FINITE, "d4 2d3 3d3 3d2 2dF") | build_term_strategy(f"{FINITE} {UNBOUNDED}", "d4 2d3 2d4 2dF")
)
def test_term_rolls_match_computed_odds(line):
    try:
        term = parse_notation(line)
        term.compute_chances()
    except ParseError, OddsTooLargeError:
        assume(False)
    assert_rolls_match_chances(term, max_draws=6)
    low, high = compute_bounds(term.tree)
    assert all(low <= total <= high for total in term.compute_chances())


@pytest.mark.parametrize(
    "line",
    [
        "3d4kh2ro1kh1",
        "3d3xokh3ro1dl1",
        "3d4ro1xodh1",
        "3d4kh2xo",
        "3dFdl1ro<=0cs=1f-1",
        "(d4-2)/(d3/2)+d4/d3",
        "round(-d6/d4)*ceil(d3/2)",
        "(d6/2<=1)*d4",
    ],
)
def test_finite_line_enumeration_matches_odds(line):
    assert_rolls_match_chances(parse_notation(line), max_draws=20)


def test_explosion_after_keep_has_exact_odds():
    def explode(a, b, c):
        return sum(face + d(6).explode(depth=14) if face == 6 else face for face in (a, b, c))

    die = d(6).pool(4).highest(3).expand().map(explode, star=True)
    assert_same_chances(parse_notation("4d6kh3x").compute_chances(), get_die_chances(die))


@pytest.mark.parametrize("line", ["d6!", "-d6!", "d6!-d6!", "10d6!", "d10000!", "4d6!dl1"])
def test_unbounded_odds_omit_only_negligible_tail(line):
    totals = parse_notation(line).compute_chances()
    assert -1e-13 < 1 - sum(totals.values()) < 1e-12
    assert min(totals.values()) > 0


def test_only_possible_totals_are_listed():
    assert list(parse_notation("50d100").compute_chances()) == list(range(50, 5001))
    assert list(parse_notation("10d100kh5").compute_chances()) == list(range(5, 501))
    assert list(parse_notation("d6rr3").compute_chances()) == [1, 2, 4, 5, 6]
    assert list(parse_notation("d6!").compute_chances())[:7] == [1, 2, 3, 4, 5, 7, 8]
    assert max(parse_notation("d6!").compute_chances()) < 6 * 17


@pytest.mark.parametrize(
    ("line", "mean", "variance"), [("1000d100", 50_500, 1000 * 9999 / 12), ("1000d6!", 4_200, 10_640)]
)
def test_long_sum_has_expected_mean_and_variance(line, mean, variance):
    odds = parse_notation(line).compute_odds()
    assert odds.mean == pytest.approx(mean, abs=1e-9)
    spread = sum(chance * (total - mean) ** 2 for total, chance in odds.totals.items())
    assert spread == pytest.approx(variance, rel=1e-9)
