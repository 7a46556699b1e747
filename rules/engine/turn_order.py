"""The turn order. The next turn is the first unfinished one, so no edit skips or repeats a turn."""

from collections.abc import Sequence

from tableside.rules.engine import character_lifecycle, clock, effects
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import CommandLog, Event
from tableside.rules.engine.entities import CHARACTERS, FIGHT, SINGLETON_ID, TOKENS, Character, Fight, TurnSlot
from tableside.rules.engine.events import TurnEnded, TurnStarted
from tableside.rules.engine.log_entry import EVERYONE, GM_ONLY
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import format_list
lazy from tableside.rules.engine import placement

REMOVAL_PREFIX = "Removed from the campaign: "


class TurnBegan(Event, frozen=True):
    character: Character
    is_resumed: bool
    is_secret: bool

    def write_to(self, log: CommandLog) -> None:
        with log.restrict_audience(GM_ONLY if self.is_secret else EVERYONE):
            log.add_message(self.character, "'s turn goes on." if self.is_resumed else "'s turn.")


def insert_slots(context: AnyContext, slots: Sequence[TurnSlot]) -> None:
    """Put each slot at its sorted position. The others keep their order, which the GM may have changed."""
    order = list(context.campaign.fight.order)
    for slot in slots:
        order = [other for other in order if other.character_id != slot.character_id]
        later = (index for index, other in enumerate(order) if not other.sort_key or other.sort_key < slot.sort_key)
        order.insert(next(later, len(order)) if slot.sort_key else len(order), slot)
    context.campaign.set_fight(replace(context.campaign.fight, order=tuple(order)))


def require_fight(campaign: AnyCampaignState) -> None:
    if not campaign.fight.round:
        raise RuleError("No fight is running.", "Begin one with “start”.", code="no_fight")


def _roll_initiative(context: AnyContext, characters: Sequence[Character]) -> Sequence[TurnSlot]:
    for character in characters if context.campaign.has_active_effects else ():
        context.begin_roll(character, "initiative")
    log_start = len(context.log.parts)
    slots = context.game.roll_initiative(context, characters)
    context.log.summarize_rolls(log_start, "Initiative is rolled.")
    return slots


def add_to_order(
    context: AnyContext, characters: Sequence[Character], initiative: int | None, shares_initiative: bool = False
) -> None:
    """Add `characters` to the order. In a running fight, one whose position has passed waits for the next round."""
    game, campaign = context.game, context.campaign
    if initiative is not None:
        slots = [game.create_slot(campaign, character, initiative) for character in characters]
    elif shares_initiative:
        (first,) = _roll_initiative(context, characters[:1])
        slots = [replace(first, character_id=character.id) for character in characters]
    elif campaign.fight.round:
        slots = list(_roll_initiative(context, characters))
    else:
        slots = [TurnSlot(character.id) for character in characters]
    insert_slots(context, slots)
    if campaign.battle_map:
        placement.place_joining_characters(context, characters)
    if (fight := campaign.fight).round:
        passed_ids = fight.participant_ids[: fight.participant_ids.index(fight.active_id)] if fight.active_id else []
        late_ids = [character.id for character in characters if character.id in passed_ids]
        campaign.set_fight(replace(fight, finished_ids=(*fight.finished_ids, *late_ids)))
        for character in characters:
            game.on_fight_joined(context, character)


def join_fight(
    context: AnyContext, characters: Sequence[Character], initiative: int | None = None, shares_initiative: bool = False
) -> None:
    """`add_to_order`, with a log message. Secret characters get their own, so that the others' stays public."""
    for is_secret in (False, True):
        if group := [character for character in characters if context.campaign.is_secret(character) == is_secret]:
            context.log.add_message(group, " joins the fight." if len(group) == 1 else " join the fight.")
    add_to_order(context, characters, initiative, shares_initiative)


def _is_alive(campaign: AnyCampaignState, character: Character) -> bool:
    return campaign.game.get_status(campaign, character) != "dead"


def _needs_initiative(campaign: AnyCampaignState, character: Character) -> bool:
    slot = campaign.get_slot(character)
    return not slot.sort_key if slot else character.is_hero and _is_alive(campaign, character)


def start_fight(context: AnyContext) -> None:
    game, campaign = context.game, context.campaign
    if campaign.fight.round:
        raise RuleError("A fight is already running.", "Pass the turn with “next”, or “end” it.", code="fight_running")
    staged_ids = [each.id for each in campaign.list_participants() if each.visibility == "staged"]
    for character_id in staged_ids:
        campaign.put_character(replace(campaign.get_character(character_id), visibility="default"))
    unrolled = [character for character in campaign.list_characters() if _needs_initiative(campaign, character)]
    if not unrolled and not campaign.fight.order:
        raise RuleError("There is nobody to fight.", "Add someone first, as in: add bandit x3", code="empty_fight")
    campaign.set_fight(replace(campaign.fight, round=1))
    added = [each for each in campaign.list_participants() if each.is_temporary or each.id in staged_ids]
    revealed = [each for each in added if not each.is_hidden]
    context.log.add_announcement("The fight begins", " with " if revealed else "", revealed, ".")
    context.log.add_announcement(f"{game.round_label} 1.")
    insert_slots(context, _roll_initiative(context, unrolled))
    if campaign.battle_map:
        placement.place_joining_characters(context, campaign.list_participants())
    for character in campaign.list_participants():
        game.on_fight_joined(context, character)
    game.on_round_start(context)
    _advance_turn(context)


def pass_turn(context: AnyContext) -> None:
    campaign = context.campaign
    require_fight(campaign)
    if campaign.fight.active_id:
        finish_turn(context, campaign.get_character(campaign.fight.active_id))
    if not _advance_turn(context):
        raise RuleError("Nobody is left to take a turn.", "Close the fight with “end”.", code="no_turn")


def _should_stop_for(campaign: AnyCampaignState, character: Character) -> bool:
    is_skipped = campaign.config.skip_fallen and campaign.game.get_status(campaign, character) != "up"
    return not is_skipped and campaign.game.takes_turn(campaign, character)


def _remove_id(ids: tuple[str, ...], removed_id: str) -> tuple[str, ...]:
    return tuple([each for each in ids if each != removed_id]) if removed_id in ids else ids


def _find_next_id(fight: Fight) -> str | None:
    """Return the id of the latest interrupted turn, else the first unfinished, else the first delayed."""
    if fight.interrupted_ids:
        return fight.interrupted_ids[-1]
    inactive_ids = {*fight.finished_ids, *fight.delayed_ids}
    for slot in fight.order:
        if slot.character_id not in inactive_ids:
            return slot.character_id
    return next(iter(fight.delayed_ids), None)


def _mark_turn_begun(fight: Fight, character_id: str) -> Fight:
    return replace(
        fight,
        active_id=character_id,
        started_ids=(*_remove_id(fight.started_ids, character_id), character_id),
        delayed_ids=_remove_id(fight.delayed_ids, character_id),
        interrupted_ids=_remove_id(fight.interrupted_ids, character_id),
    )


def _mark_turn_delayed(fight: Fight, character_id: str) -> Fight:
    return replace(
        fight,
        active_id=None if fight.active_id == character_id else fight.active_id,
        delayed_ids=(*fight.delayed_ids, character_id),
        interrupted_ids=_remove_id(fight.interrupted_ids, character_id),
    )


def _remove_participant(fight: Fight, character_id: str) -> Fight:
    return replace(
        fight,
        order=tuple(slot for slot in fight.order if slot.character_id != character_id),
        started_ids=_remove_id(fight.started_ids, character_id),
        finished_ids=_remove_id(fight.finished_ids, character_id),
        delayed_ids=_remove_id(fight.delayed_ids, character_id),
        interrupted_ids=_remove_id(fight.interrupted_ids, character_id),
    )


def _advance_turn(context: AnyContext) -> bool:
    """Begin the next turn. Return False if no character would get one in a whole round."""
    campaign, is_new_round = context.campaign, False
    while True:
        if character_id := _find_next_id(campaign.fight):
            character = campaign.get_character(character_id)
            _begin_turn(context, character)
            if _should_stop_for(campaign, character):
                return True
            finish_turn(context, character)
        elif is_new_round or not any(_is_alive(campaign, each) for each in campaign.list_participants()):
            return False
        else:
            _start_next_round(context)
            is_new_round = True


def _begin_turn(context: AnyContext, character: Character) -> None:
    campaign, fight = context.campaign, context.campaign.fight
    is_resumed = character.id in fight.started_ids
    campaign.set_fight(_mark_turn_begun(fight, character.id))
    if _should_stop_for(campaign, character):
        # The players do not see a turn resume after a secret character interrupted it.
        was_interrupted = is_resumed and character.id not in fight.delayed_ids
        is_secret = was_interrupted and campaign.get_character(fight.started_ids[-1]).is_hidden
        context.emit_event(TurnBegan(character, is_resumed, is_secret))
    if not is_resumed:
        effects.end_turn_effects(context, character, "start")
        if context.game.takes_turn(campaign, character):
            context.game.on_turn_start(context, character)
            context.emit_and_run_triggers(TurnStarted(character))


def finish_turn(context: AnyContext, character: Character) -> None:
    context.emit_and_run_triggers(TurnEnded(character))
    context.game.on_turn_end(context, character)
    effects.end_turn_effects(context, character, "end")
    fight = context.campaign.fight
    context.campaign.set_fight(replace(fight, active_id=None, finished_ids=(*fight.finished_ids, character.id)))


def _start_next_round(context: AnyContext) -> None:
    game, campaign = context.game, context.campaign
    game.on_round_end(context)
    effects.end_round_effects(context)
    clock.advance_clock(context, game.get_round_seconds(context.rulebook))
    campaign.set_fight(replace(campaign.fight, round=campaign.fight.round + 1, started_ids=(), finished_ids=()))
    context.log.add_announcement(f"{game.round_label} {campaign.fight.round}.")
    if game.rerolls_initiative:
        living = {each.id: each for each in campaign.list_participants() if _is_alive(campaign, each)}
        slots = _roll_initiative(context, sorted(living.values(), key=lambda character: int(character.id)))
        dead_slots = [TurnSlot(each) for each in campaign.fight.participant_ids if each not in living]
        order = (*sorted(slots, key=lambda slot: slot.sort_key, reverse=True), *dead_slots)
        campaign.set_fight(replace(campaign.fight, order=order))
    game.on_round_start(context)


def delay_turn(context: AnyContext, character: Character) -> None:
    campaign, fight = context.campaign, context.campaign.fight
    require_fight(campaign)
    inactive_ids = {*fight.finished_ids, *fight.delayed_ids}
    if character.id in inactive_ids:
        raise RuleError(f"{character.name} has no turn left to delay this round.", code="turn_taken")
    others = (each for each in campaign.list_participants() if each.id not in {character.id, *inactive_ids})
    if not any(_should_stop_for(campaign, other) for other in others):
        raise RuleError(
            f"Nobody is left to act before {character.name}.", "Act now, or pass with “next”.", code="last_turn"
        )
    campaign.set_fight(_mark_turn_delayed(fight, character.id))
    context.log.add_message(character, " delays.")
    if fight.active_id == character.id:
        _advance_turn(context)


def interrupt_turn(context: AnyContext, character: Character) -> None:
    """Begin the turn of `character` now. The interrupted turn resumes later if it has actions left."""
    campaign, fight = context.campaign, context.campaign.fight
    require_fight(campaign)
    if character.id == fight.active_id or character.id in fight.finished_ids:
        raise RuleError(f"{character.name} has already had a turn this round.", code="turn_taken")
    if fight.active_id:
        active = campaign.get_character(fight.active_id)
        if context.game.has_actions(campaign, active):
            campaign.set_fight(replace(fight, interrupted_ids=(*fight.interrupted_ids, active.id)))
        else:
            finish_turn(context, active)
    _begin_turn(context, character)


def move_slot(context: AnyContext, character: Character, offset: int) -> None:
    fight = context.campaign.fight
    order, index = list(fight.order), fight.participant_ids.index(character.id)
    new_index = min(max(index + offset, 0), len(order) - 1)
    if new_index == index:
        raise RuleError(f"{character.name} is already {'first' if offset < 0 else 'last'}.", code="end_of_order")
    order.insert(new_index, order.pop(index))
    context.campaign.set_fight(replace(fight, order=tuple(order)))
    context.log.add_message(character, f" moves {'up' if new_index < index else 'down'} the order.")


def swap_slots(context: AnyContext, first: Character, second: Character) -> None:
    slots = {slot.character_id: slot for slot in context.campaign.fight.order}
    slots[first.id], slots[second.id] = slots[second.id], slots[first.id]
    context.campaign.set_fight(replace(context.campaign.fight, order=tuple(slots.values())))
    context.log.add_message(first, " and ", second, " swap places.")


def leave_fight(context: AnyContext, characters: Sequence[Character], is_silent: bool = False) -> None:
    """Remove `characters` from the fight, and pass the turn if it is theirs."""
    campaign = context.campaign
    for character in characters:
        if not is_silent:
            is_deleted = character.is_temporary and not character_lifecycle.get_retention_reason(campaign, character)
            context.log.add_message(character, " leaves the fight", " for good." if is_deleted else ".")
        if campaign.fight.active_id == character.id:
            finish_turn(context, character)
        ids = campaign.fight.participant_ids
        effects.transfer_expirations(context, character, next(iter(ids[ids.index(character.id) + 1 :]), None))
        if campaign.fight.round:
            context.game.on_fight_left(context, character)
        campaign.set_fight(_remove_participant(campaign.fight, character.id))
        campaign.put_entity(TOKENS, character.id, None)
        if character.is_temporary:
            character_lifecycle.release_temporary_character(context, character)
    if campaign.fight.round and not campaign.fight.active_id:
        _advance_turn(context)


def delete_characters(context: AnyContext, characters: Sequence[Character], is_silent: bool = False) -> None:
    """Remove `characters` from the fight, and delete them from the campaign."""
    # First, because a temporary character with belongings or macros would be retained.
    for character in characters:
        character_lifecycle.delete_entered_data(context, character)
    leave_fight(context, list(filter(context.campaign.get_slot, characters)), is_silent)
    for character in characters:
        character_lifecycle.delete_character(context, character)


def end_fight(context: AnyContext) -> None:
    game, campaign = context.game, context.campaign
    participants, is_running = campaign.list_participants(), campaign.fight.round > 0
    if not participants:
        require_fight(campaign)
    with context.log.restrict_audience(EVERYONE if is_running else GM_ONLY):
        context.log.add_announcement("The fight ends.")
    for character in participants:
        if character.is_temporary:
            is_ally = is_running and character.side == "party" and game.outlasts_fight(campaign, character)
            character_lifecycle.release_temporary_character(context, character, is_retained=is_ally)
        if is_running and character.id in campaign.get_entities(CHARACTERS):
            game.on_fight_left(context, character)
    if deleted := [each.name for each in participants if each.id not in campaign.get_entities(CHARACTERS)]:
        context.log.add_gm_message(f"{REMOVAL_PREFIX}{format_list(deleted, 'and', len(deleted))}.")
    campaign.put_entity(FIGHT, SINGLETON_ID, None)
    effects.end_fight_effects(context)
    if is_running and game.fight_ends_scene:
        clock.start_scene(context, "")
