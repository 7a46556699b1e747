"""The `rule` commands. Their handlers are imported on first use, which keeps them out of start-up."""

from collections.abc import Callable

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
lazy from tableside.rules.house_rules import edit_commands


def _define_command(
    name: str, usage: str, help: str, handler: Callable[[AnyContext], None], *fields: str
) -> CommandDefinition:
    return CommandDefinition(f"rule {name}", usage, help, handler, fields, topic="table")


COMMANDS = (
    _define_command(
        "set",
        "SETTING VALUE",
        "Change a setting",
        lambda context: edit_commands.set_setting(context),
        "setting",
        "value+",
    ),
    _define_command(
        "add",
        "TABLE NAME [FIELD=VALUE…]",
        "Add a row of your own",
        lambda context: edit_commands.add_row(context),
        "table",
        "name+",
    ),
    _define_command(
        "copy",
        "ROW NAME [FIELD=VALUE…]",
        "Add a row, starting from another",
        lambda context: edit_commands.copy_row(context),
        "row",
        "name+",
    ),
    _define_command(
        "edit", "ROW [FIELD=VALUE…]", "Change a row of a table", lambda context: edit_commands.edit_row(context), "row+"
    ),
    CommandDefinition(
        "rule rename",
        "ROW NAME",
        "Rename a row and every reference to it",
        lambda context: edit_commands.rename_row(context),
        ("row", "name+"),
        topic="table",
        yields_prefix=True,
    ),
    _define_command(
        "strike",
        "ROW",
        "Strike a row out, or delete one of your own",
        lambda context: edit_commands.strike_row(context),
        "row+",
    ),
    _define_command(
        "reset",
        "ROW|SETTING",
        "Put a row or a setting back to its default",
        lambda context: edit_commands.reset_row(context),
        "row+",
    ),
)
