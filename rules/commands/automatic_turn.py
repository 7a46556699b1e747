"""The `auto` command: the forecast's tactics play the turns of NPCs."""

from tableside.rules.combat.automatic_turn import iterate_planned_actions
from tableside.rules.engine import turn_order
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import OPPOSING_SIDES, AnyTactics
from tableside.rules.errors import RuleError


def play_automatic_turns(context: AnyContext) -> None:
    """Play the current turn, and then those of the named NPCs until someone else is up."""
    campaign, tactics = context.campaign, context.game.create_tactics()
    turn_order.require_fight(campaign)
    if not campaign.fight.active_id:
        raise RuleError("It is nobody's turn.", "Pass it on with “next”.", code="no_turn")
    actor = campaign.get_character(campaign.fight.active_id)
    context.require_rule(
        not actor.is_hero, f"{actor.name} is a hero, whose turn is a player's to take.", code="hero_turn"
    )
    if not _has_enemy(context, tactics, actor):
        raise RuleError(f"{actor.name} has no enemy left standing.", "Close the fight with “end”.", code="no_enemy")
    npc_ids = _select_npc_ids(context, actor) if "target" in context.command.arguments else set()
    last_round = campaign.fight.round + 1  # if both sides are named, nobody else is ever up
    _play_turn(context, tactics, actor)
    while (active_id := campaign.fight.active_id) in npc_ids and campaign.fight.round <= last_round:
        actor = campaign.get_character(active_id)
        if not _has_enemy(context, tactics, actor):
            break
        _play_turn(context, tactics, actor)


def _has_enemy(context: AnyContext, tactics: AnyTactics, actor: Character) -> bool:
    return bool(tactics.get_active_sides(context.campaign)[OPPOSING_SIDES[actor.side]])


def _select_npc_ids(context: AnyContext, actor: Character) -> set[str]:
    npcs = [each for each in context.campaign.list_participants() if each == actor or not each.is_player_character]
    with context.prompter.open_form("auto", "Play their turns, until someone else is up") as form:
        characters = form.select_characters(
            label="NPC", candidates=npcs, exclusion_reason="is not an NPC in the fight."
        )
    if actor not in characters:
        raise RuleError(f"It is {actor.name}'s turn.", "Name them too, or pass it with “next”.", code="wrong_turn")
    return {character.id for character in characters}


def _play_turn(context: AnyContext, tactics: AnyTactics, actor: Character) -> None:
    def is_automatic(character: Character) -> bool:
        """What a hero spends on a defence stays the player's choice."""
        return character.id == actor.id or not character.is_player_character

    try:
        with context.prompter.automate_characters(tactics, is_automatic):
            for action in iterate_planned_actions(context, tactics, actor):
                action(context)
                context.finish_action()
    except RuleError as error:
        cause = f"The tactics cannot play {actor.name}'s turn: {error}"
        raise RuleError(cause, "Play it by hand.", code=error.code) from None
    if context.campaign.fight.active_id == actor.id:
        turn_order.pass_turn(context)


COMMANDS = (
    CommandDefinition(
        "auto",
        "[NAMES]",
        "Play this NPC's turn by simple tactics, and pass it",
        play_automatic_turns,
        ("target+",),
        key="A",
    ),
)
