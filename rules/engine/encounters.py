"""Storing added characters as encounter members, and creating characters from members."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

import msgspec

from tableside.rules.content.rulebook import BestiaryRow
from tableside.rules.engine import character_lifecycle, entities, turn_order, wallet
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character, Effect, Encounter, EncounterMember, Expiration
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.tactical_map.model import BattleMap
from tableside.rules.text import normalize_name
lazy from tableside.rules.engine import placement

MAX_ADDED_COUNT = 100


def build_bestiary_sheet(row: BestiaryRow) -> Sheet:
    ratings = {key: value for key, value in row.ratings.items() if value}
    return Sheet("quick" if row.quick else "paper", frozendict(ratings), row.choices, is_locked=True)


def build_template(campaign: AnyCampaignState, character: Character) -> EncounterMember:
    """Return a member for an unhurt copy of `character`, with no effects, items or money."""
    return EncounterMember(
        character_lifecycle.strip_number(character.name),
        wallet.reset_money(campaign, campaign.get_sheet(character)),
        character.side,
        character.is_hidden,
        character_lifecycle.strip_number(character.alias),
    )


def capture_member(campaign: AnyCampaignState, character: Character, keep_condition: bool) -> EncounterMember:
    """Return a member with all that the GM entered; with wounds and effects if `keep_condition`."""
    slot, current_round = campaign.get_slot(character), campaign.fight.round
    member = replace(
        build_template(campaign, character),
        sheet=campaign.get_sheet(character),
        original_id=character.id,
        is_concealed=character.is_concealed,
        dice_source=character.dice_source,
        standing_orders=character.standing_orders,
        initiative=slot.initiative if slot and not current_round else None,
        belongings=campaign.get_entity(entities.BELONGINGS, character.id),
        macros={macro.name: macro.line for macro in character_lifecycle.list_macros(campaign, character)},
    )
    if not keep_condition:
        return member
    return replace(
        member,
        state=msgspec.json.decode(msgspec.json.encode(campaign.get_entity(entities.STATES, character.id))),
        effects=tuple(
            _shift_effect(effect, -current_round, -campaign.clock.seconds)
            for effect in campaign.list_effects(character)
        ),
    )


def _shift_effect(effect: Effect, round_count: int, seconds: int) -> Effect:
    """Return `effect` with its rounds and clock times moved, to make them relative or absolute."""
    expiration = effect.expiration
    if expiration.moment in ("start", "end", "round"):
        expiration = replace(expiration, round=expiration.round + round_count)
    elif expiration.moment == "time":
        expiration = replace(expiration, seconds=expiration.seconds + seconds)
    return replace(
        effect, expiration=expiration, upkeep_due=None if effect.upkeep_due is None else effect.upkeep_due + seconds
    )


def _number_names(campaign: AnyCampaignState, names: Sequence[str]) -> list[str]:
    """Return `names` in order, numbered where they repeat or are in use. Blanks stay blank."""
    indexes_by_name: defaultdict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        if name:
            indexes_by_name[normalize_name(name)].append(index)
    numbered: dict[int, str] = {}
    for indexes in indexes_by_name.values():
        free_names = character_lifecycle.generate_numbered_names(campaign, names[indexes[0]], len(indexes))
        numbered.update(zip(indexes, free_names, strict=True))
    return [numbered.get(index, "") for index in range(len(names))]


def spawn_members(context: AnyContext, members: Sequence[EncounterMember]) -> list[Character]:
    """Create a temporary character for each member. Aliases are numbered apart from names."""
    names = _number_names(context.campaign, [member.name for member in members])
    aliases = _number_names(context.campaign, [member.alias for member in members])
    characters = [
        character_lifecycle.create_character(
            context,
            Character(
                "",
                name,
                side=member.side,
                is_temporary=True,
                is_concealed=member.side == "foes" if member.is_concealed is None else member.is_concealed,
                is_hidden=member.is_hidden,
                is_unseen=member.is_hidden,
                alias=alias,
                dice_source=member.dice_source,
                standing_orders=member.standing_orders,
            ),
            member.sheet,
            keep_visibility=True,
        )
        for member, name, alias in zip(members, names, aliases, strict=True)
    ]
    pairs = list(zip(members, characters, strict=True))
    new_ids = {member.original_id: character.id for member, character in pairs}
    effect_ids = sorted({effect.id for member in members for effect in member.effects}, key=int)
    new_ids |= {effect_id: context.campaign.generate_id() for effect_id in effect_ids}
    for member, character in pairs:
        _restore_member(context, member, character, new_ids)
    return characters


def _restore_member(
    context: AnyContext, member: EncounterMember, character: Character, new_ids: Mapping[str, str]
) -> None:
    if member.belongings:
        context.campaign.put_entity(entities.BELONGINGS, character.id, member.belongings)
    for name, line in member.macros.items():
        context.campaign.put_entity(
            entities.MACROS, f"{character.id}:{normalize_name(name)}", entities.Macro(name, line, character.id)
        )
    for stored_effect in member.effects:
        effect = _rebind_effect(context, stored_effect, character, new_ids)
        context.campaign.put_entity(entities.EFFECTS, effect.id, effect)
    if member.state is not None:
        try:
            context.campaign.put_entity(
                entities.STATES, character.id, msgspec.convert(member.state, context.game.state_type)
            )
        except msgspec.ValidationError as error:
            raise RuleError(f"The stored state of {member.name} is invalid: {error}. Prepare it again.") from None
        # A member captured during a fight still has that turn's actions.
        context.game.on_fight_left(context, character)


def _rebind_effect(context: AnyContext, effect: Effect, target: Character, new_ids: Mapping[str, str]) -> Effect:
    """Return `effect` on `target`, with its references to other members replaced by `new_ids`."""

    def resolve_id(old_id: str | None) -> str | None:
        if old_id and old_id in new_ids:
            return new_ids[old_id]
        return old_id if old_id in context.campaign.get_entities(entities.CHARACTERS) else None

    effect = _shift_effect(effect, context.campaign.fight.round, context.campaign.clock.seconds)
    expiration = effect.expiration
    if expiration.anchor_id:
        anchor_id = resolve_id(expiration.anchor_id)
        expiration = replace(expiration, anchor_id=anchor_id) if anchor_id else Expiration("round", expiration.round)
    return replace(
        effect,
        id=new_ids[effect.id],
        parent_id=new_ids.get(effect.parent_id, effect.parent_id),
        target_id=target.id,
        expiration=expiration,
        source_id=resolve_id(effect.source_id),
    )


def add_to_fight(
    context: AnyContext,
    members: Sequence[EncounterMember],
    initiative: int | None = None,
    shares_initiative: bool = False,
) -> None:
    """Create `members` and add them to the turn order, by default at their stored initiative."""
    _join_members(context, members, spawn_members(context, members), initiative, shares_initiative)


def _is_same_map(first: BattleMap, second: BattleMap) -> bool:
    """Terrain is not compared, since play opens doors and the GM draws."""
    get_identity = attrgetter("title", "grid", "width", "height")
    return bool(get_identity(first) == get_identity(second))


def add_encounter(context: AnyContext, encounter: Encounter, replaces_map: bool) -> None:
    """Add the members of `encounter`. They take their stored tiles on its map, or on the same one in play."""
    characters, stored_map = spawn_members(context, encounter.members), encounter.battle_map
    tokens = {
        character.id: encounter.tokens[member.original_id]
        for member, character in zip(encounter.members, characters, strict=True)
        if member.original_id in encounter.tokens
    }
    if stored_map and replaces_map:
        member_ids = {member.original_id for member in encounter.members}
        other_tokens = {id: token for id, token in encounter.tokens.items() if id not in member_ids}
        placement.set_map(context, stored_map, other_tokens | tokens)
    elif stored_map and (current_map := context.campaign.battle_map) and _is_same_map(current_map, stored_map):
        placement.place_tokens(context, tokens)
    _join_members(context, encounter.members, characters)


def _join_members(
    context: AnyContext,
    members: Sequence[EncounterMember],
    characters: Sequence[Character],
    initiative: int | None = None,
    shares_initiative: bool = False,
) -> None:
    character_lifecycle.renumber_revealed(context, characters, unlogged=characters)
    by_initiative: defaultdict[int | None, list[Character]] = defaultdict(list)
    for member, character in zip(members, characters, strict=True):
        key = member.initiative if initiative is None else initiative
        by_initiative[key].append(context.campaign.get_character(character.id))
    for key, group in by_initiative.items():
        turn_order.join_fight(context, group, key, shares_initiative)
