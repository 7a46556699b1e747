"""Read access to a campaign's entities."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from tableside.rules.content.rulebook import Rulebook, load_rulebook
from tableside.rules.engine import entities
from tableside.rules.engine.entities import SINGLETON_ID, Character, Effect, EntityChange, EntityType
from tableside.rules.serialization import Stored
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Sheet

if TYPE_CHECKING:
    from tableside.rules.engine.game_interface import Game

type EntityStores = dict[str, dict[str, object]]
"""Entities by `EntityType.name`, then by id."""

_DEFAULT_CONFIG, _DEFAULT_CLOCK, _NO_FIGHT = (entities.CampaignConfig(), entities.Clock(), entities.Fight())


class CampaignState[R: Rulebook, S: Stored, P]:
    """A campaign at one log entry; the type parameters are those of `Game`.

    An instance of this class never changes, so a thread may keep reading one. Commands work on a
    `Transaction`, which has the same read interface.
    """

    rulebook: R
    builder: CharacterBuilder[R]
    _profiles: dict[str, tuple[Sheet, P]]

    def __init__(self, game: Game[R, S, P], stores: EntityStores, version: int = 0) -> None:
        self.game = game
        self.version = version
        """The number of the last log entry."""
        self._set_stores({each.name: stores.get(each.name, {}) for each in entities.ENTITY_TYPES})
        self._load_rulebook()

    def _copy_from(self, other: CampaignState[R, S, P]) -> None:
        """Share the rulebook and the stores of `other`. `_write_entity` copies a store on first use."""
        self.game, self.version, self._profiles = other.game, other.version, other._profiles
        self.rulebook, self.builder = other.rulebook, other.builder
        self._set_stores(dict(other.stores))

    def _set_stores(self, stores: EntityStores) -> None:
        self.stores = stores
        self.health_cache: dict[str, float] = {}
        """Like `combatant_cache`, it loses a character's item when their state or effects change."""
        self.combatant_cache: dict[str, Any] = {}
        self.fight = self.get_entity(entities.FIGHT) or _NO_FIGHT
        self.battle_map = self.get_entity(entities.BATTLE_MAP)
        self._copied_stores: set[str] = set()
        self._effect_index: dict[str, Sequence[Effect]] = {}
        self._participants: Sequence[Character] | None = None
        self._bind_stores()

    def _bind_stores(self) -> None:
        self._characters = self.get_entities(entities.CHARACTERS)
        self._sheets = self.get_entities(entities.SHEETS)
        self._effects = self.get_entities(entities.EFFECTS)
        self._states = cast("dict[str, S]", self.stores[entities.STATES.name])

    def _load_rulebook(self) -> None:
        overrides = {key: each.value for key, each in self.get_entities(entities.RULE_OVERRIDES).items()}
        self.rulebook = load_rulebook(self.game.rulebook_type, overrides)
        self.builder = self.game.create_builder(self.rulebook)
        self._profiles = {}
        self.combatant_cache.clear()
        self.health_cache.clear()

    def _copy_store(self, type_name: str) -> None:
        self._copied_stores.add(type_name)
        self.stores[type_name] = dict(self.stores[type_name])
        self._bind_stores()

    def _write_entity(self, type_name: str, entity_id: str, entity: object) -> None:
        """Store `entity`, or delete it if it is None, and invalidate what was derived from it."""
        if type_name not in self._copied_stores:
            self._copy_store(type_name)
        store = self.stores[type_name]
        previous = store.pop(entity_id, None) if entity is None else store.get(entity_id)
        if entity is not None:
            store[entity_id] = entity
        if type_name == entities.FIGHT.name:
            self._track_fight(entity if isinstance(entity, entities.Fight) else _NO_FIGHT)
        elif type_name == entities.EFFECTS.name:
            for effect in (previous, entity):
                if isinstance(effect, Effect):
                    self._invalidate_character(effect.target_id)
                    self._effect_index.pop(effect.target_id, None)
        elif type_name == entities.BATTLE_MAP.name:
            self.battle_map = self.get_entity(entities.BATTLE_MAP)
        elif type_name != entities.TOKENS.name:
            self._invalidate_character(entity_id)
            self._participants = None

    def _invalidate_character(self, character_id: str) -> None:
        self.combatant_cache.pop(character_id, None)
        self.health_cache.pop(character_id, None)

    def _track_fight(self, fight: entities.Fight) -> None:
        if fight.order is not self.fight.order:
            self._participants = None
        if bool(fight.round) != bool(self.fight.round):
            self.combatant_cache.clear()  # a combatant records whether a fight is running
        self.fight = fight

    def with_changes(self, changes: Iterable[EntityChange], version: int) -> CampaignState[R, S, P]:
        """Return the campaign after `changes`. Stores that they do not touch are shared."""
        campaign: CampaignState[R, S, P] = CampaignState.__new__(CampaignState)
        campaign._copy_from(self)
        campaign.version = version
        for change in changes:
            campaign._write_entity(change.type_name, change.id, change.after)
        if entities.RULE_OVERRIDES.name in campaign._copied_stores:
            campaign._load_rulebook()
        return campaign

    def with_rules_of(self, other: CampaignState[R, S, P]) -> CampaignState[R, S, P]:
        """Return this campaign's entities under the rulebook of `other`."""
        campaign, overrides = other.with_changes((), self.version), entities.RULE_OVERRIDES.name
        campaign._set_stores(self.stores | {overrides: other.stores[overrides]})
        return campaign

    def get_entities[T](self, entity_type: EntityType[T]) -> Mapping[str, T]:
        return self.stores[entity_type.name]  # type: ignore[return-value]  # `cast` would cost a call

    def get_entity[T](self, entity_type: EntityType[T], entity_id: str = SINGLETON_ID) -> T | None:
        return self.stores[entity_type.name].get(entity_id)  # type: ignore[return-value]

    @property
    def config(self) -> entities.CampaignConfig:
        return self.get_entity(entities.CONFIG) or _DEFAULT_CONFIG

    @property
    def clock(self) -> entities.Clock:
        return self.get_entity(entities.CLOCK) or _DEFAULT_CLOCK

    def find_inconsistency(self) -> str | None:
        """Return a message for the first invalid id or broken reference between entities."""
        fight, characters = self.fight, self._characters
        numbered: list[tuple[str, Character | Effect | entities.JournalPage | entities.Request]] = [
            *characters.items(),
            *self._effects.items(),
            *self.get_entities(entities.JOURNAL_PAGES).items(),
            *self.get_entities(entities.REQUESTS).items(),
        ]
        for key, entity in numbered:
            is_valid = key == entity.id and key.isascii() and key.isdecimal() and len(key) < 19
            if not is_valid or int(key) // entities.MAX_ENTITIES_PER_COMMAND > self.version:
                return f"No entry of the log made the object with the id “{key}”."
        for character in characters.values():
            if character.id not in self._sheets:
                return f"{character.name} has no sheet."
        if not all(map(str.isdecimal, self.get_entities(entities.TOKENS))):
            return "A token's id is not that of a character."
        participant_ids = fight.participant_ids
        for character_id in (*participant_ids, *(effect.target_id for effect in self._effects.values())):
            if character_id not in characters:
                return f"The fight or an effect names the missing character “{character_id}”."
        for turn_id in filter(None, (fight.active_id, *fight.started_ids, *fight.delayed_ids, *fight.interrupted_ids)):
            if turn_id not in participant_ids:
                return f"It is the turn of “{turn_id}”, who is not in the fight."
        return None

    def get_character(self, character_id: str) -> Character:
        return self._characters[character_id]

    def list_characters(self) -> list[Character]:
        """Return all characters in order of creation."""
        return sorted(self._characters.values(), key=lambda character: int(character.id))

    def list_participants(self) -> Sequence[Character]:
        """Return the characters in the fight, in turn order."""
        if self._participants is None:
            self._participants = tuple(self._characters[slot.character_id] for slot in self.fight.order)
        return self._participants

    def list_characters_in_order(self) -> list[Character]:
        """Return the fight's participants in turn order, then the other characters."""
        participant_ids = set(self.fight.participant_ids)
        return [*self.list_participants(), *(each for each in self.list_characters() if each.id not in participant_ids)]

    def list_seats(self) -> list[entities.Seat]:
        """Return the invited seats in order of creation."""
        return sorted(self.get_entities(entities.SEATS).values(), key=lambda seat: int(seat.id))

    def get_seat_name(self, seat_id: str) -> str:
        if seat := self.get_entity(entities.SEATS, seat_id):
            return seat.name
        return "a former seat" if seat_id.isdecimal() else "the GM"

    def get_slot(self, character: Character) -> entities.TurnSlot | None:
        for slot in self.fight.order:
            if slot.character_id == character.id:
                return slot
        return None

    def is_secret(self, character: Character) -> bool:
        """Return whether the players must not learn that `character` exists."""
        if character.is_hidden:
            return True
        if character.owner_id or character.visibility == "revealed":
            return False
        return character.visibility == "staged" or (character.is_temporary and not self.fight.round)

    def is_visible(self, character: Character, seat: entities.Seat) -> bool:
        return seat.is_gm or not self.is_secret(character)

    def get_sheet(self, character: Character) -> Sheet:
        return self._sheets[character.id]

    def get_state(self, character: Character) -> S:
        return self._states.get(character.id) or self.game.default_state

    def get_profile(self, character: Character) -> P:
        """Return the numbers derived from the sheet, computed once for each version of it."""
        sheet, cached = self._sheets[character.id], self._profiles.get(character.id)
        if cached is None or cached[0] is not sheet:
            cached = self._profiles[character.id] = (sheet, self.game.build_profile(self.rulebook, sheet))
        return cached[1]

    def list_effects(self, character: Character) -> Sequence[Effect]:
        """Return the effects on `character`, oldest first."""
        effects = self._effect_index.get(character.id)
        if effects is None:
            found = [effect for effect in self._effects.values() if effect.target_id == character.id]
            effects = self._effect_index[character.id] = tuple(sorted(found, key=lambda effect: int(effect.id)))
        return effects

    def find_effect(self, character: Character, label: str) -> Effect | None:
        for effect in self.list_effects(character):
            if effect.label == label:
                return effect
        return None


type AnyCampaignState = CampaignState[Any, Any, Any]
