"""Searches and filters ignore case and accents, as name matching does."""

import pytest

from support.app import run_app
from support.play import CampaignDriver
from tableside.rules.engine.prompts import Option
from tableside.tui.dialogs.base import filter_options
from tableside.tui.dialogs.path_input import PathInputDialog


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Zoë", "zoe"),
        ("Zoe", "ZOË"),
        ("Zoe\u0308", "zoë"),
        ("Nguyễn", "nguyen"),
        ("İzmir", "izmir"),
        ("Ёлка", "елка"),
        ("Straße", "strasse"),
    ],
)
def test_log_search_ignores_accents(text, query):
    play = CampaignDriver("randomanime", f"note {text} waits", "note Renée → leaves")
    matches = [entry.text for entry in play.session.create_log_reader(search_text=query).read_after(page_size=1)]
    assert matches == [f"{text} waits"]


async def test_rules_search_ignores_accents():
    async with run_app(CampaignDriver("randomanime", "rule add conditions Épée"), size=(120, 40)) as driver:
        await driver.press("5", "/", *"epee", "enter")
        assert "Épée" in driver.text


def test_option_filter_ignores_accents_and_ranks_the_exact_label_first():
    options = [Option(label, label) for label in ("Old Zoë", "Zoë", "Bo", "Zoe")]
    assert [option.id for option in filter_options(options, "zoe")] == ["Zoe", "Zoë", "Old Zoë"]


def test_completion_ignores_accents():
    view = CampaignDriver("randomanime", "add Zoë").session.view
    assert [candidate.label for candidate in view.complete_line("damage zoe").candidates] == ["Zoë"]


def test_path_completion_ignores_accents(tmp_path):
    (tmp_path / "Zoë.toml").touch()
    dialog = PathInputDialog("Import", print, (".toml",), str(tmp_path / "zoe"))
    dialog.handle_key("tab")
    assert dialog.editor.text == str(tmp_path / "Zoë.toml")
