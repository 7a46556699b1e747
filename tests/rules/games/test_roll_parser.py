"""Parsing a roll as a game's check or as dice notation."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.dice import evaluate_faces
from support.errors import expect_error
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.errors import ParseError
from tableside.rules.games import GAME_REGISTRY, GAME_TITLES
from tableside.rules.games.roll_parser import parse_roll

DICE_TERMS_BY_GAME = {game: entry.load_dice_terms() for game, entry in GAME_REGISTRY.items()}
EXAMPLES = [(game, line) for game, module in DICE_TERMS_BY_GAME.items() for line in module.USAGE]
TOKENS = sorted({token for _, line in EXAMPLES for token in line.split()})


@pytest.mark.parametrize(("game", "line"), EXAMPLES)
def test_usage_example_parses_in_any_case_and_spacing(game, line):
    term = parse_roll(line, game)
    assert {term} == {parse_roll(f"  {line.upper().replace(' ', '   ')} ", game)}
    assert term.format_dice()
    assert term.format_description()
    assert sum(term.compute_odds().totals.values()) == pytest.approx(1)


def test_number_without_surrounding_spaces_parses():
    assert parse_roll("ability+80vs120", "anima") == parse_roll("ability 80 vs 120", "anima")


@pytest.mark.parametrize("game", [None, *GAME_TITLES])
def test_line_without_check_keyword_parses_as_notation(game):
    assert evaluate_faces(parse_roll("d20+5", game), [10]) == (15, None, None)


@pytest.mark.parametrize(
    ("game", "line", "message", "offset"),
    [
        (None, "pool 8 vs 2", "Add --game exalted.", 0),
        (None, "Ability 3", "Add --game anima or --game late-legends.", 0),
        ("anima", "pool 8", "no “pool” check.*ability 80 vs 120", 0),
        ("anima", "ability", "takes a whole number.*ability 80 vs 120", 7),
        ("anima", "ability 80 vs", "“vs” takes a whole number", 13),
        ("anima", "ability 80 vs 120 against 5", "Cannot read “against”", 18),
        ("anima", "attack 80", "attack 100 against 60", 9),
        ("anomaly", "check 2.5", "Cannot read “.”", 7),
        ("anomaly", "check 2 good 1 good 1", "twice", 15),
        ("late-legends", "dodge 40 adv 21", "from 0 to 20.*dodge 40", 13),
        ("late-legends", "block 40 vs 10", "Cannot read “vs”", 9),
        pytest.param("exalted", "pool " + "9" * 5000, "to 100", 5, id="a huge number"),
    ],
)
def test_invalid_check_reports_cause_and_offset(game, line, message, offset):
    with pytest.raises(ParseError, match=message) as raised:
        parse_roll(line, game)
    assert raised.value.offset == offset


def test_unknown_game_is_rejected():
    with expect_error("unknown_game", "chess", "anima"):
        parse_roll("d6", "chess")


@settings(max_examples=300)
@given(
    st.sampled_from(EXAMPLES),
    st.integers(1, 6),
    st.lists(st.sampled_from(TOKENS) | st.integers(-200, 200).map(str) | st.text(), max_size=3),
)
def test_fuzzed_check_rolls_or_raises_parse_error(example, prefix_length, extra_tokens):
    game, line = example
    try:
        term = parse_roll(" ".join(line.split()[:prefix_length] + extra_tokens), game)
    except ParseError:
        return
    assert term.get_verdict(term.roll_dice(create_random_source(seed=1))).outcome in (None, *term.list_outcomes())


def test_parse_roll_imports_only_dice_terms_of_its_game():
    script = (
        "import sys; from tableside.rules.games.roll_parser import parse_roll; "
        "parse_roll('pool 8', 'exalted'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.removeprefix("tableside.rules.") for name in modules if ".games." in name or ".engine" in name} == {
        "games.roll_parser",
        "games.exalted",
        "games.exalted.dice_terms",
    }
