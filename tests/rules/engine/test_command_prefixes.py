"""Abbreviations that worked in release 0.1.0 keep their meaning."""

import pytest

from tableside.rules.engine.command_parser import split_command_name
from tableside.rules.games import load_game

RELEASED_CORE_COMMANDS = (
    "attack use damage heal set effect clear auto next start end join init delay resume go reorder swap remove "
    "skip add copy keep prepare encounter forget hide reveal alias conceal side check roll secret_roll "
    "blind_roll macro create rename delete dice orders buy lock unlock award give take money memo title note "
    "secret_note scene rest rule_set rule_add rule_copy rule_edit rule_strike rule_reset whisper seat revoke "
    "assign typed undo redo "
)
RELEASED_GAME_COMMANDS = {
    "randomanime": ("declare draw drop brace shield reload run stand act switch contest "),
    "anima": ("stance draw move act treat survive contest generate "),
    "exalted": (
        "split dodge parry run stand ready clinch release mount together stanch treat infection fatigue site story "
    ),
    "late-legends": ("move task summon spend mode fate contest "),
    "anomaly": ("move draw stand cover aim focus other breather intimidate aid contest bulk undeclared ditch "),
}


@pytest.mark.parametrize("game", RELEASED_GAME_COMMANDS)
def test_released_prefix_selects_same_command(game):
    names = [name.replace("_", " ") for name in (RELEASED_CORE_COMMANDS + RELEASED_GAME_COMMANDS[game]).split()]
    commands = load_game(game).command_registry
    for name in names:
        for prefix in (name[:length] for length in range(1, len(name.split()[0]) + 1)):
            if prefix == name or sum(other.startswith(prefix) for other in names) == 1:
                assert split_command_name(prefix, commands)[0].name == name
    assert [name for name, each in commands.items() if name not in names and not each.yields_prefix] == []


def test_new_command_gets_prefix_of_its_own():
    assert split_command_name("am", load_game("anima").command_registry)[0].name == "amend"
