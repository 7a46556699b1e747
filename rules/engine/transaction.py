"""The working copy of a campaign that a command changes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine import entities
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.entities import MAX_ENTITIES_PER_COMMAND, Character, Effect, EntityChange, EntityType
from tableside.rules.errors import RuleError
from tableside.rules.modifiers import EffectModifier, ModifierTotal
from tableside.rules.serialization import Stored
from tableside.rules.tactical_map.model import Token


class Transaction[R: Rulebook, S: Stored, P](CampaignState[R, S, P]):
    """Changes never reach `base`: the caller commits `list_changes()` if the command succeeds."""

    def __init__(self, base: CampaignState[R, S, P]) -> None:
        self.base = base
        self._copy_from(base)
        self._copy_store(entities.STATES.name)
        self._originals: dict[tuple[str, str], object] = {}
        self._created_count = 0
        self._has_one_use_effects = any(effect.is_one_use for effect in self._effects.values())
        self.has_active_effects = any(effect.is_active for effect in self._effects.values())
        """False only if no effect responds to events. It lets the usual command skip all dispatch."""
        self.used_effect_ids: dict[str, None] = {}
        """The one-use effects that this command has consumed, in order."""

    def put_entity[T](self, entity_type: EntityType[T], entity_id: str, entity: T | None) -> None:
        """Store `entity`, or delete it if it is None."""
        self.put_entities(entity_type, {entity_id: entity})

    def put_entities[T](self, entity_type: EntityType[T], entities_by_id: Mapping[str, T | None]) -> None:
        type_name = entity_type.name
        for entity_id, entity in entities_by_id.items():
            self._originals.setdefault((type_name, entity_id), self.stores[type_name].get(entity_id))
            self._write_entity(type_name, entity_id, entity)
            if isinstance(entity, Effect):
                self._has_one_use_effects |= entity.is_one_use
                self.has_active_effects |= entity.is_active
        if type_name == entities.RULE_OVERRIDES.name:
            self._load_rulebook()

    def set_state(self, character: Character, state: S) -> S:
        """Store and return `state`. The most frequent write, so it bypasses `put_entities`."""
        character_id = character.id
        if state != (previous := self._states.get(character_id)):
            self._originals.setdefault(("state", character_id), previous)
            self._states[character_id] = state
            combatant = self.combatant_cache.get(character_id)
            self._invalidate_character(character_id)
            if combatant and not combatant.effects:  # its other inputs are still valid
                self.combatant_cache[character_id] = combatant.with_state(state)
        return state

    def set_fight(self, fight: entities.Fight) -> None:
        self._originals.setdefault(("fight", entities.SINGLETON_ID), self.stores["fight"].get(entities.SINGLETON_ID))
        self._write_entity("fight", entities.SINGLETON_ID, fight)

    def collect_moved_tokens(self) -> dict[str, Token]:
        """Return the changed tokens of the visible characters on revealed tiles."""
        return {
            entity_id: token
            for type_name, entity_id in self._originals
            if type_name == entities.TOKENS.name and (token := self.get_entity(entities.TOKENS, entity_id))
            if self.battle_map and self.battle_map.is_revealed(token.tile)
            if not self.is_secret(self.get_character(entity_id))
        }

    def put_character(self, character: Character) -> None:
        self.put_entity(entities.CHARACTERS, character.id, character)

    def generate_id(self) -> str:
        """Return a new id. Ids derive from the entry number, so they sort by age and never repeat."""
        self._created_count += 1
        if self._created_count >= MAX_ENTITIES_PER_COMMAND:
            raise RuleError(
                f"A command creates fewer than {MAX_ENTITIES_PER_COMMAND:,} objects.",
                "Split it up.",
                code="too_many_entities",
            )
        return str((self.version + 1) * MAX_ENTITIES_PER_COMMAND + self._created_count)

    def mark_effects_used(self, total: ModifierTotal) -> None:
        """Record the one-use effects that contribute to `total`. They end with the command."""
        for modifier in total.parts if self._has_one_use_effects else ():
            if isinstance(modifier, EffectModifier):
                effect = self._effects.get(modifier.effect_id)
                if effect and effect.is_one_use:
                    self.used_effect_ids[effect.id] = None

    def list_changes(self) -> list[EntityChange]:
        return [
            EntityChange(type_name, entity_id, before, after)
            for (type_name, entity_id), before in self._originals.items()
            if before != (after := self.stores[type_name].get(entity_id))
        ]

    def commit_in_memory(self) -> None:
        """Accept the changes so far and begin the next command, without a log entry."""
        self._originals.clear()
        self.version += 1
        self._created_count = 0

    @contextmanager
    def create_savepoint(self) -> Iterator[None]:
        """Inside the block, `roll_back` discards only the changes that the block has made."""
        earlier, self._originals = self._originals, {}
        try:
            yield
        finally:
            self._originals |= earlier

    def roll_back(self) -> None:
        """Discard the changes since the last `commit_in_memory`."""
        for (type_name, entity_id), before in self._originals.items():
            self._write_entity(type_name, entity_id, before)
        self.used_effect_ids.clear()


type AnyTransaction = Transaction[Any, Any, Any]
