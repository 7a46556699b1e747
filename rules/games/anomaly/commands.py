"""The commands that Anomaly adds to the core's."""

from functools import partial

from tableside.rules.combat.opposed_check import define_contest_command
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.number_input import COUNT_PATTERN
from tableside.rules.games.anomaly import action_economy, recovery, trait_checks, undeclared_equipment
from tableside.rules.games.anomaly.combatant import AIMING, FOCUSED, GameContext

ACTION_FORMS: dict[str, action_economy.ActionForm] = {
    "move": lambda *_: action_economy.apply_move,
    "draw": action_economy.ask_draw,
    "stand": action_economy.ask_stand,
    "cover": action_economy.ask_cover,
    "aim": lambda *_: partial(action_economy.apply_aim_or_focus, label=AIMING),
    "focus": lambda *_: partial(action_economy.apply_aim_or_focus, label=FOCUSED),
    "other": action_economy.ask_other_action,
    "intimidate": trait_checks.ask_intimidation,
    "aid": trait_checks.ask_first_aid,
}

_COUNT_PATTERN = ("count", COUNT_PATTERN)
_ITEM_PATTERNS = (_COUNT_PATTERN, ("kg", r"([\d.]+) ?kg"), ("credits", r"([\d.]+) ?(?:cr|credits?)"))


def _define_action(name: str, usage: str, help: str, *positional_fields: str, key: str = "") -> CommandDefinition:
    def run_action(context: GameContext) -> None:
        character = context.get_actor()
        with context.prompter.open_form(name, f"{character.name}: {name}") as form:
            declaration = action_economy.declare_action(context, form, character, name, ACTION_FORMS[name])
        action_economy.resolve_action(context, declaration)

    return CommandDefinition(name, usage, help, run_action, positional_fields, key=key, allows_players=True)


_define_item_command = partial(CommandDefinition, topic="build", allows_players=True)

COMMANDS = (
    _define_action("move", "", "Move, leaving any cover and aim behind", key="m"),
    _define_action("draw", "[ITEM]", "Draw a weapon or a tool", "item+", key="D"),
    _define_action("stand", "", "Get up after a knockdown"),
    _define_action("cover", "[RATING]", "Take cover; 0 hides a Normal body", "cover", key="Y"),
    _define_action("aim", "", "A good die on the next shot", key="v"),
    _define_action("focus", "", "Burn Work for a good die on the next check", key="L"),
    _define_action("other", "[WHAT]", "Spend an action on anything else", "what+"),
    CommandDefinition(
        "breather",
        "",
        "A whole turn to restore feats and resources",
        recovery.run_breather,
        key="Z",
        allows_players=True,
    ),
    _define_action("intimidate", "TARGET", "Shake a foe's Nerve", "target+", key="I"),
    _define_action("aid", "NAME", "Burn Work to stabilize the dying", "target+", key="F"),
    define_contest_command("An opposed check; a tie goes to the one who resists", trait_checks.run_contest),
    _define_item_command(
        "bulk",
        "NAME ITEM [xN] [N kg]",
        "Pull a cheap item from the bin, free, against its weight limit",
        undeclared_equipment.run_bulk,
        ("target", "item+"),
        _ITEM_PATTERNS,
        key="B",
    ),
    _define_item_command(
        "undeclared",
        "NAME ITEM [xN] [N kg] [N cr]",
        "Turn out to have bought an item, within the purse and the load",
        undeclared_equipment.run_purchase,
        ("target", "item+"),
        _ITEM_PATTERNS,
        key="P",
    ),
    _define_item_command(
        "ditch",
        "NAME ITEM [xN]",
        "Use up or leave an undeclared item; the bin and the purse do not refill",
        undeclared_equipment.run_ditch,
        ("target", "item+"),
        (_COUNT_PATTERN,),
    ),
)
