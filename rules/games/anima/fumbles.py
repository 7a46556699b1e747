"""The command with which the GM applies the effect of a harmful or disastrous fumble."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.transaction import Transaction
from tableside.rules.games.anima.combatant import GameContext
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import FumbleSeverity, State
from tableside.rules.powers import usage
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.serialization import replace


def mark_fumbler(campaign: Transaction[Rules, State, Profile], character: Character, severity: FumbleSeverity) -> None:
    """Make `character` the default of `fumble`, or nobody if `severity` is blank."""
    for each in campaign.list_characters():
        state, own_severity = campaign.get_state(each), severity if each.id == character.id else ""
        if state.fumble_severity != own_severity:
            campaign.set_state(each, replace(state, fumble_severity=severity if own_severity else ""))


def apply_fumble(context: GameContext) -> None:
    rules, rulebook, campaign = get_power_rules(context.game), context.rulebook, context.campaign
    fumbler = next((each for each in campaign.list_characters() if campaign.get_state(each).fumble_severity), None)
    with context.prompter.open_form("fumble", "The effect of a fumble") as form:
        character = form.select_character(label="Character", default=fumbler, required=not fumbler)
        is_disastrous = campaign.get_state(character).fumble_severity == "disastrous"
        row = form.select_named(
            "effect",
            "Effect",
            sorted(rulebook.fumbles.values(), key=lambda each: each.disastrous != is_disastrous),
            lambda each: f"{'disastrous' if each.disastrous else 'harmful'}: {', '.join(each.steps)}",
            required=True,
        )
        form.move_field_to_end("target")
    mark_fumbler(campaign, character, "")
    context.log.add_message(character, f" fumbles: {row.name}.", origin=row.origin)
    declaration = usage.PowerDeclaration(character, rules.compile_row(rulebook, row), (character,))
    usage.create_run(context, declaration).run_steps(declaration.definition.steps, declaration.targets)
