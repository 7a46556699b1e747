"""Running a turn by a game's tactics."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics, PlannedAction
lazy from tableside.rules.combat import reach

MAX_ACTIONS_PER_TURN = 60
"""A house rule could make a power free."""


def iterate_planned_actions(
    context: AnyContext, tactics: AnyTactics, character: Character
) -> Iterator[PlannedAction[Any, Any, Any]]:
    """Yield actions while it is the turn of `character`, who can still fight and has an enemy.

    On a map, an action that does not reach its target is replaced by a move toward it, and the turn is planned again.
    """
    campaign = context.campaign
    context.permissions.has_subject, context.permissions.actor_id = True, character.id
    actions = tactics.plan_turn(campaign, character)
    for _ in range(MAX_ACTIONS_PER_TURN):
        if campaign.fight.active_id != character.id:
            return
        sides = tactics.get_active_sides(campaign)
        can_fight = all(sides.values()) and campaign.health_cache[character.id] > 0
        if not can_fight or (action := next(actions, None)) is None:
            return
        if campaign.battle_map is None:
            yield action
            continue
        errors: list[reach.OutOfReach] = []
        yield partial(_attempt_action, action, errors)
        if errors:
            if (move := reach.plan_pursuit(context, character, errors[0])) is None:
                return
            yield move
            actions = tactics.plan_turn(campaign, character)


def _attempt_action(action: PlannedAction[Any, Any, Any], errors: list[reach.OutOfReach], context: AnyContext) -> None:
    """Run `action`. If it does not reach, discard what it did, and add the error to `errors`."""
    part_count = len(context.log.parts)
    with context.campaign.create_savepoint():
        try:
            action(context)
        except reach.OutOfReach as error:
            context.discard_changes(part_count)
            errors.append(error)
