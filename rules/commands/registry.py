"""The registry of a game's commands: the core's and its own."""

from collections.abc import Mapping, Sequence

from tableside.rules.commands import (
    approvals,
    automatic_turn,
    battle_map,
    characters,
    chat,
    combat_actions,
    consumables,
    effects,
    fight,
    house_rules,
    inventory,
    journal,
    notes,
    npcs,
    roll_requests,
    rolls,
    seats,
    sheet_editing,
    story,
)
from tableside.rules.engine.command import CommandDefinition

UNDO = CommandDefinition(
    "undo",
    "[ENTRY]",
    "Take back the last action, or the one with this number",
    None,
    ("entry",),
    key="u",
    topic="table",
    allows_players=True,
)
REDO = CommandDefinition("redo", "", "Do again what was undone", None, key="U", topic="table", allows_players=True)


def build_command_registry(game_commands: Sequence[CommandDefinition]) -> Mapping[str, CommandDefinition]:
    modules = (
        automatic_turn,
        fight,
        npcs,
        battle_map,
        rolls,
        characters,
        sheet_editing,
        inventory,
        notes,
        story,
        house_rules,
        seats,
        chat,
        journal,
        approvals,
        roll_requests,
    )
    commands = [
        *combat_actions.COMMANDS,
        *effects.COMMANDS,
        *consumables.COMMANDS,
        battle_map.define_move_command(next((each for each in game_commands if each.name == "move"), None)),
        *(each for each in game_commands if each.name != "move"),
        *(definition for module in modules for definition in module.COMMANDS),
        UNDO,
        REDO,
    ]
    registry = {definition.name: definition for definition in commands}
    assert len(registry) == len(commands), "two commands share a name"
    return registry
