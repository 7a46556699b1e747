"""Healing, breathers, and the effects of time: bleeding and rest."""

from tableside.rules.engine.durations import DAY, HOUR, MINUTE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import ActivityLevel, TimedHazard
from tableside.rules.games.anomaly.action_economy import spend_actions
from tableside.rules.games.anomaly.combatant import PANICKED, Combatant, GameContext, get_combatant
from tableside.rules.games.anomaly.damage import commit_pool_changes, end_condition
from tableside.rules.games.anomaly.schema import POOLS, RESOURCES
from tableside.rules.serialization import replace


def apply_healing(context: GameContext, character: Character, amount: int, kind: str) -> None:
    combatant = get_combatant(context.campaign, character)
    if combatant.status == "dead":
        context.log.add_message(character, " is dead, and beyond healing.")
        return
    gains = {kind: amount} if kind in POOLS else {"blood": amount, "endurance": max(0, amount - combatant.state.blood)}
    commit_pool_changes(context, character, combatant.with_pool_changes(gains), "is healed")


def run_breather(context: GameContext) -> None:
    character, settings = context.get_actor(), context.rulebook.settings
    spend_actions(context, character, context.campaign.get_profile(character).actions_per_turn)
    before = get_combatant(context.campaign, character)
    gains = {pool: -(-before.profile.pool_maximums[pool] * settings.breather_percent // 100) for pool in RESOURCES}
    after = before.with_pool_changes(gains | {"nerve": settings.breather_nerve})
    after = after.with_state(replace(after.state, expended_feats=()))
    commit_pool_changes(context, character, after, "takes a breather")
    if before.state.expended_feats:
        context.log.add_message(character, "'s expended feats are back.", origin="text")
    if after.pool_values["nerve"] > 0:
        end_condition(context, character, PANICKED)


def apply_bleeding(context: GameContext, character: Character, amount: int) -> None:
    combatant = get_combatant(context.campaign, character)
    if combatant.is_dying and amount:
        commit_pool_changes(context, character, combatant.with_pool_changes({"blood": -amount}), "bleeds")


def find_bleeding_hazard(combatant: Combatant) -> TimedHazard | None:
    if not combatant.is_dying:
        return None
    blood = combatant.pool_values["blood"]
    rounds_to_death = blood - combatant.get_pool_minimum("blood")
    seconds = rounds_to_death * combatant.settings.round_seconds - combatant.state.bleeding_seconds
    return TimedHazard(f"dying at Blood {blood}, and needs first aid", max(1, seconds), is_fatal=True)


def pass_time(context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
    before, settings = get_combatant(context.campaign, character), context.rulebook.settings
    state = before.state
    if before.is_dying:
        round_count, bleeding_seconds = divmod(state.bleeding_seconds + seconds, settings.round_seconds)
        context.campaign.set_state(character, replace(state, bleeding_seconds=bleeding_seconds))
        apply_bleeding(context, character, round_count)
        return
    if activity == "active":
        return
    rest_seconds = state.rest_seconds + seconds
    # The first night ends after `night_hours`, and each later night one day after the previous one.
    awake_seconds = DAY - settings.night_hours * HOUR
    night_count = (rest_seconds + awake_seconds) // DAY - (state.rest_seconds + awake_seconds) // DAY
    if night_count and activity == "resting":
        state = before.with_pool_changes({"blood": night_count * settings.night_blood}).state
        state = replace(state, endurance=0, nerve=0, is_collapsed=False)
    if rest_seconds >= settings.short_rest_minutes * MINUTE:
        state = replace(state, stamina=0, swiftness=0, work=0, expended_feats=())
        end_condition(context, character, PANICKED)
    after = before.with_state(replace(state, rest_seconds=rest_seconds))
    if state == before.state:
        context.campaign.set_state(character, after.state)
    else:
        commit_pool_changes(context, character, after, "rests")
