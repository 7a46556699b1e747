import json
import subprocess
import sys
from argparse import Namespace

import pytest

from tableside.rules.errors import RuleError
from tableside.tui.cli.dice import run_odds, run_roll


@pytest.fixture
def run_command(capsys):
    def run_command(command, line, game=None, dice=None, seed=None, as_json=False):
        command(Namespace(line=line.split(), game=game, dice=dice, seed=seed, json=as_json))
        output = capsys.readouterr().out
        if not as_json:
            return output.splitlines()
        document = json.loads(output)
        assert document.pop("reading")
        return document

    return run_command


@pytest.mark.parametrize(
    ("game", "line", "dice", "total", "extra_fields"),
    [
        (None, "4d6k3", [1, 5, 3, 6], 14, {}),
        ("anima", "2x d6+1", [3, 5], 10, {"rolls": [4, 6]}),
        ("anima", "ability 40 vs 80", [95, 2], 137, {"outcome": "great", "margin": 57}),
        ("randomanime", "check 4 vs 12", [4, 3], 11, {"outcome": "failure", "margin": None}),
        ("late-legends", "critical 40 adv 1", [12, 95], 135, {"outcome": "perfect", "margin": 35}),
        ("exalted", "pool 3 vs 2", [1, 2, 6], 0, {"outcome": "botch", "margin": -2}),
        ("anomaly", "check 3 vs 9 bad 1", [10, 7], 10, {"outcome": "success", "margin": 1}),
    ],
)
def test_roll_json_has_dice_total_and_outcome(run_command, game, line, dice, total, extra_fields):
    faces = ",".join(map(str, dice))
    assert run_command(run_roll, line, game, faces, as_json=True) == {"dice": dice, "total": total, **extra_fields}


def test_opposed_roll_consumes_the_first_sides_dice_first(run_command):
    assert run_command(run_roll, "ability 80 against 60", "anima", "95,10,40", as_json=True) == {
        "dice": [95, 10, 40],
        "total": 85,
        "outcome": "win",
        "margin": 85,
        "sides": [{"dice": [95, 10], "total": 185}, {"dice": [40], "total": 100}],
    }


@pytest.mark.parametrize(
    ("game", "line", "dice", "expected_lines"),
    [
        ("anima", "ability 40 vs 80", "95,2", ["open 1d100 +40 to beat 80", "[95, 2] → 137: great, margin 57"]),
        (
            "anima",
            "resistance 130 vs 80",
            None,
            ["Resistance 130 passes 80 without a roll", "no dice → 130 (passes without a roll): success, margin 50"],
        ),
        ("exalted", "pool 3 vs 2", "10,7,1", ["3d10, difficulty 2", "[10, 7, 1] → 3 successes: success, margin 1"]),
        (
            "anomaly",
            "check 2 against 3",
            "9,4",
            ["1d10 +2, opposed by 1d10 +3", "[9] → 11 against [4] → 7", "success, margin 4"],
        ),
    ],
)
def test_roll_text_shows_description_dice_and_outcome(run_command, game, line, dice, expected_lines):
    assert run_command(run_roll, line, game, dice) == expected_lines


def test_opposed_attack_with_fumble_omits_the_defense_roll(run_command):
    roll_line = run_command(run_roll, "attack 100 against 60", "anima", "2,70")[1]
    assert roll_line == "[2, 70] → 30 (fumble level 70, harmful)"


def test_repeated_roll_shows_comment_each_total_and_sum(run_command):
    heading, first, second, total = run_command(run_roll, "2x d6+1 # two orcs", dice="3,5")
    assert heading.count("two orcs") == 1
    assert (first[-3:], second[-3:], total) == ("→ 4", "→ 6", "total 10")


@pytest.mark.parametrize("dice", ["95", "50,50", "101"], ids=["few", "many", "impossible"])
def test_roll_with_invalid_dice_fails_before_printing(run_command, capsys, dice):
    with pytest.raises(RuleError):
        run_command(run_roll, "ability 80 vs 120", "anima", dice)
    assert not capsys.readouterr().out


def test_roll_with_same_seed_repeats(run_command):
    assert (
        run_command(run_roll, "20d100", seed=0)
        == run_command(run_roll, "20d100", seed=0)
        != run_command(run_roll, "20d100", seed=1)
    )


def test_odds_json_has_totals_mean_and_outcomes(run_command):
    assert run_command(run_odds, "d2", as_json=True) == {"totals": {"1": 0.5, "2": 0.5}, "mean": 1.5}
    pool = run_command(run_odds, "pool 1", "exalted", as_json=True)
    assert pool["totals"] == pytest.approx({"0": 0.6, "1": 0.3, "2": 0.1})
    assert pool["outcomes"] == pytest.approx({"botch": 0.1, "failure": 0.5, "success": 0.4})


def test_odds_text_shows_outcomes_and_histogram(run_command):
    assert run_command(run_odds, "pool 1", "exalted") == [
        "1d10, difficulty 1",
        "botch      10.00%",
        "failure    50.00%",
        "success    40.00%",
        "mean 0.50",
        "",
        "total   chance  or more",
        "    0   60.00%  100.00%  " + "█" * 40,
        "    1   30.00%   40.00%  " + "█" * 20,
        "    2   10.00%   10.00%  " + "█" * 7,
    ]


def test_odds_near_zero_or_one_are_not_rounded(run_command):
    assert run_command(run_odds, "pool 25", "exalted")[1:4] == [
        "botch      <0.01%",
        "failure    <0.01%",
        "success   >99.99%",
    ]


@pytest.mark.parametrize(
    ("game", "line"),
    [
        (None, "d10000"),
        (None, "50d100"),
        (None, "10d6!"),
        (None, "1000*d30-20000"),
        ("anima", "ability 80 against 60"),
        ("randomanime", "check 7 vs 12"),
    ],
)
def test_binned_histogram_fits_the_screen_and_sums_to_100_percent(run_command, game, line):
    lines = run_command(run_odds, line, game)
    rows = lines[lines.index("") + 2 :]
    assert 10 <= len(rows) <= 24
    assert max(map(len, rows)) <= 80
    chances = [float(row.split("%")[0].split()[-1].lstrip("<")) for row in rows]
    assert sum(chances) == pytest.approx(100, abs=0.15)


def test_game_check_imports_no_textual_numpy_or_other_game():
    script = """
import sys
from tableside.tui.cli import main
for line in ("ability 80 against 60", "4d6kh3"):
    assert main(["roll", line, "--game", "anima"]) == 0
assert not {"textual", "numpy", "tableside.rules.games.exalted"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_roll_with_semicolon_reports_each_roll(run_command):
    lines = run_command(run_roll, "1d20+4; 2d6+1", dice="15,3,4")
    assert [line.rpartition("→ ")[2] for line in lines[1::2]] == ["19", "8"]
    document = run_command(run_roll, "1d20+4; 2d6+1", dice="15,3,4", as_json=True)
    assert (document["rolls"], document["total"], document["parts"][1]["dice"]) == ([19, 8], 27, [3, 4])
