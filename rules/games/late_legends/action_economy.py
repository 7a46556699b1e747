"""Turns, and the resources spent in them: actions, specials, ability rolls and reactions."""

from collections.abc import Mapping

from tableside.rules.engine.entities import Character, TurnSlot
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.schema import MAX_REACTIONS, RESOURCES
from tableside.rules.games.late_legends.state import READY_COOLDOWNS, GameContext, GameState, State
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, format_list

_PIPS = {"actions": ("◆", "◇"), "specials": ("★", "☆"), "abilities": ("▲", "△"), "reactions": ("●", "○")}
_MAX_PIPS = 4


def is_in_battle(campaign: GameState, character: Character) -> bool:
    return bool(campaign.fight.round and campaign.get_slot(character))


def create_slot(campaign: GameState, character: Character, initiative: int) -> TurnSlot:
    """Sort by side first. Within a side, the order is only a suggestion."""
    settings = campaign.rulebook.settings
    is_party_first = settings.turn_mode == "grouped" and settings.legends_first
    acts_first = (character.side == "party") == is_party_first
    return TurnSlot(character.id, initiative, (int(acts_first), initiative, -int(character.id)))


def count_remaining_party_turns(campaign: GameState) -> int | None:
    """Return None if each legend has a turn."""
    settings = campaign.rulebook.settings
    if settings.turn_mode == "grouped" or not settings.party_turns:
        return None
    taken_count = sum(
        character.side == "party" and campaign.get_state(character).last_acted_round == campaign.fight.round
        for character in campaign.list_participants()
    )
    return max(0, settings.party_turns - taken_count)


def has_turn(campaign: GameState, character: Character) -> bool:
    state = campaign.get_state(character)
    return not state.summoner_id and (
        character.side != "party"
        or state.last_acted_round == campaign.fight.round
        or count_remaining_party_turns(campaign) != 0
    )


def can_take_turn(campaign: GameState, character: Character) -> bool:
    return get_combatant(campaign, character).status == "up" and has_turn(campaign, character)


def get_resource_allowance(campaign: GameState, character: Character) -> dict[str, int]:
    """Return the amount of each resource that a turn or a round gives."""
    profile, settings = campaign.get_profile(character), campaign.rulebook.settings
    amounts = (profile.actions, settings.specials, settings.ability_rolls, profile.reactions)
    return dict(zip(RESOURCES, amounts, strict=True))


def _cap_reactions(campaign: GameState, reactions: int) -> int:
    return min(reactions, campaign.rulebook.settings.reaction_cap or MAX_REACTIONS)


def join_battle(context: GameContext, character: Character) -> None:
    campaign, state = context.campaign, context.campaign.get_state(character)
    reactions = _cap_reactions(campaign, campaign.get_profile(character).reactions)
    campaign.set_state(
        character,
        replace(
            state, reactions=reactions, cooldowns=READY_COOLDOWNS, joined_round=campaign.fight.round, last_acted_round=0
        ),
    )
    reset_round_resources(context, character)


def reset_round_resources(context: GameContext, character: Character) -> None:
    settings, state = context.rulebook.settings, context.campaign.get_state(character)
    if not state.summoner_id:
        state = replace(state, specials=settings.specials, abilities=settings.ability_rolls)
        context.campaign.set_state(character, state)


def begin_turn(context: GameContext, character: Character) -> None:
    campaign = context.campaign
    state, profile = campaign.get_state(character), campaign.get_profile(character)
    gained_reactions = 0
    if campaign.fight.round > state.joined_round:
        gained_reactions = max(0, _cap_reactions(campaign, state.reactions + profile.reactions) - state.reactions)
    campaign.set_state(character, state.begin_turn(profile.actions, gained_reactions))


def end_turn(context: GameContext, character: Character) -> None:
    campaign, state = context.campaign, context.campaign.get_state(character)
    if state.turn_start_snapshot:
        # `has_turn` is false if the players gave the party's last turn to another legend.
        state = state.commit_turn(campaign.fight.round) if has_turn(campaign, character) else state.cancel_turn()
    campaign.set_state(character, replace(state, actions=0))


def leave_battle(context: GameContext, character: Character) -> None:
    state = context.campaign.get_state(character)
    context.campaign.set_state(
        character, State(lost_health=state.lost_health, is_dead=state.is_dead, summoner_id=state.summoner_id)
    )


def format_cost(cost: Mapping[str, int]) -> str:
    parts = [
        format_count(amount, RESOURCES[key]) if key in RESOURCES else f"{amount} {key}"
        for key, amount in cost.items()
        if amount
    ]
    return format_list(parts, "and") or "free"


def pay_cost(context: GameContext, character: Character, cost: Mapping[str, int], purpose: str) -> None:
    """Outside a battle, only the health and shield in `cost` are paid."""
    campaign, name = context.campaign, character.name
    context.require_able(character)
    if not cost.keys() <= RESOURCES.keys():
        context.pay_cost(character, {key: amount for key, amount in cost.items() if key not in RESOURCES}, purpose)
    fight, state = campaign.fight, campaign.get_state(character)
    if not fight.round:
        return
    context.require_rule(
        campaign.get_slot(character), f"{name} is not in the battle.", "Bring them in with “join”.", code="not_in_fight"
    )
    if cost.get("actions") or cost.get("specials"):
        is_own_turn = fight.active_id == character.id
        context.require_rule(
            is_own_turn, f"It is not {name}'s turn.", "To give it to them, use “go”.", code="wrong_turn"
        )
        context.require_rule(has_turn(campaign, character), f"{name} has no turn this round.", code="no_turn")
        if is_own_turn:
            state = state.commit_turn(fight.round)
    resources = state.resources
    for key, available in resources.items():
        if amount := cost.get(key):
            if amount > available:
                rule = (
                    f"{purpose} takes {format_count(amount, RESOURCES[key])} and {name} has {available or 'none'} left."
                )
                remedy = "Pass the turn with “next”." if key == "actions" else ""
                context.require_rule(False, rule, remedy, code=f"no_{key}_left")
            resources[key] = max(0, available - amount)
    campaign.set_state(character, state.with_resources(resources))


def count_later_party_turns(campaign: GameState, character: Character) -> int | None:
    """Return the party's turns after this one in a narrated round, or None unless `character` is taking one."""
    is_party_turn = campaign.fight.active_id == character.id and character.side == "party"
    if not is_party_turn or (turn_count := count_remaining_party_turns(campaign)) is None:
        return None
    is_turn_uncounted = campaign.get_state(character).last_acted_round != campaign.fight.round
    return max(0, turn_count - is_turn_uncounted)


def describe_economy(campaign: GameState, character: Character) -> tuple[str, str]:
    state = campaign.get_state(character)
    if not is_in_battle(campaign, character) or state.summoner_id or get_combatant(campaign, character).status != "up":
        return "", ""
    is_active = campaign.fight.active_id == character.id
    pips, parts = "", []
    for key, maximum in get_resource_allowance(campaign, character).items():
        count, (full_pip, empty_pip) = state.resources[key], _PIPS[key]
        if is_active or key == "reactions":
            pips += f"{full_pip}{count}" if count > _MAX_PIPS else full_pip * count + empty_pip * (maximum - count)
        # One card line has room only for the resources of the character's own turn, or for the others.
        if is_active == (key in ("actions", "specials")):
            parts.append(format_count(count, RESOURCES[key]))
    if (turn_count := count_later_party_turns(campaign, character)) is not None:
        parts.append(format_count(turn_count, "more party turn"))
    return pips, ", ".join(parts)
