"""Every form field has help that fits the form."""

import tomllib
from pathlib import Path

import pytest

from support.play import CampaignDriver
from tableside import rules
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.prompts import FormField
from tableside.rules.games import GAME_TITLES
from tableside.rules.views.field_help import get_field_help

MAX_HELP_LENGTH = 73


@pytest.mark.parametrize("game", GAME_TITLES)
def test_first_form_of_every_command_has_help_on_every_field(game):
    view = CampaignDriver(game, demo=True).view
    names = [name for name, definition in view.commands.items() if definition.handler]
    actions = [
        Action(Command(name, {"by": view.get_name(character_id)}, (character_id,)))
        for name in names
        for character_id in (view.order if name in ("attack", "use") else view.order[:1])
    ]
    fields = [field for action in actions for field in view.list_form_fields(action).values()]
    assert len(fields) > 100
    assert {field.key for field in fields if not get_field_help(view.game, field)} == set()


def test_field_help_prefers_form_then_game_and_ignores_repetition_numbers():
    game = CampaignDriver("exalted").view.game

    def get_help(key):
        return get_field_help(game, FormField(key, "", "text", ""))

    assert get_help("check#2.modifier").startswith("Dice added")
    assert get_help("effect.modifier").startswith("What it adds")
    assert get_help("check.no_such_field") == ""


def test_field_help_texts_fit_80_columns():
    catalogs = [tomllib.loads(path.read_text("utf-8")) for path in Path(rules.__path__[0]).rglob("field_help.toml")]
    texts = [text for catalog in catalogs for section in catalog.values() for text in section.values()]
    assert texts
    assert [text for text in texts if len(text) > MAX_HELP_LENGTH] == []
