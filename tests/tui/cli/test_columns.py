"""Columns stay aligned when a name's display width differs from its length."""

import pytest
from rich.cells import cell_len

from support.cli import run_cli
from support.play import CampaignDriver

NAMES = ["山田太郎", "Zoe\u0308", "🐉 Drake", "👩\u200d🚀 Ace", "❤\ufe0f Heart", "Aldebert"]


def get_columns(output, marker):
    """Return the display column of `marker` in each line that has it, as measured by rich."""
    return [cell_len(line.partition(marker)[0]) for line in output.splitlines() if marker in line]


@pytest.fixture
def path(tmp_path):
    lines = [f'add "{name}"' for name in NAMES]
    return CampaignDriver("randomanime", *lines, path=tmp_path / "c.tableside").path


def test_show_with_wide_names_aligns_the_meters(path):
    columns = get_columns(run_cli("show", path).out, " HP ")
    assert columns == [columns[0]] * len(NAMES)


def test_seats_with_wide_names_aligns_the_roles(path):
    for name in NAMES:
        run_cli("invite", path, name)
    columns = get_columns(run_cli("seats", path).out, " player ")
    assert columns == [columns[0]] * len(NAMES)
