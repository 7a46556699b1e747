import json

import pytest

from support.play import CampaignDriver
from tableside.tui.cli import main


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "ford.tableside"
    lines = ["create Ann from=Warrior", "add Rat x2 grade=Weak", "prepare Cellar", "add Orc grade=Strong"]
    CampaignDriver("randomanime", *lines, path=file)
    return file


@pytest.fixture
def run_forecast(path, capsys):
    def run_forecast(*arguments, status=0):
        assert main(["forecast", str(path), "--seed", "3", "--runs", "40", *arguments]) == status
        output = capsys.readouterr()
        return json.loads(output.out) if "--json" in arguments else output.out + output.err

    return run_forecast


def test_forecast_is_independent_of_core_count_and_leaves_the_file_unchanged(run_forecast, path):
    before = path.read_bytes()
    one_core, two_cores = (run_forecast("--json", "--runs", "250", "--cores", cores) for cores in "12")
    assert one_core == two_cores
    assert one_core["runs"] == 250
    assert 0 < one_core["win"] < 1
    assert one_core["win"] + one_core["loss"] + one_core["stalemate"] == pytest.approx(1)
    assert one_core["rounds"] == pytest.approx(
        sum(int(length) * chance for length, chance in one_core["lengths"].items())
    )
    assert one_core["heroes"][0]["falls"] == one_core["loss"]
    assert path.read_bytes() == before


def test_forecast_with_changes_reports_before_and_after(run_forecast):
    arguments = ("--encounter", "cellar", "--add", " ORC  X2", "--remove", "rat", "--runs", "10")
    document = run_forecast(*arguments, "--json")
    assert document["rounds"] < document["before"]["rounds"]
    text = run_forecast(*arguments)
    assert "As it is" in text
    assert "Orc +2, Rat -1" in text


def test_how_many_finds_the_largest_count_that_meets_the_chance(run_forecast):
    arguments = ("--how-many", "ordinary", "--remove", "orc", "--chance", "60%", "--cores", "1")
    document = run_forecast(*arguments, "--runs", "20", "--json")
    count, tried = document["count"], document["tried"]
    assert tried[str(count)] >= 0.6 > tried[str(count + 1)]
    assert document["win"] == tried[str(count)]


def test_forecast_past_round_limit_reports_a_stalemate(run_forecast):
    assert "undecided after 1" in run_forecast("--rounds", "1")


@pytest.mark.parametrize(
    ("arguments", "expected_values"),
    [
        (["--runs", "0"], ["--runs", "1 to 1,000,000"]),
        (["--runs", "many"], ["--runs", "whole number"]),
        (["--encounter", "Celar"], ["Celar", "Cellar"]),
        (["--add", "Dragon"], ["foe", "“Dragon”"]),
        (["--add", "Orc x500"], ["0 to 100", "Orc"]),
        (["--remove", "Orc x2"], ["Orc", "has 1"]),
        (["--how-many", "Orc", "--chance", "100"], ["--chance", "1 to 99"]),
    ],
)
def test_forecast_with_invalid_argument_names_the_values(run_forecast, arguments, expected_values):
    message = run_forecast(*arguments, status=1)
    assert [value for value in expected_values if value not in message] == []


@pytest.mark.parametrize(
    ("line", "message"), [("remove Orc", "Prepared: Cellar"), ("damage Ann 99", "Nobody in the party")]
)
def test_forecast_with_an_empty_side_is_rejected(run_forecast, path, line, message):
    main(["do", str(path), line])
    assert message in run_forecast(status=1)
