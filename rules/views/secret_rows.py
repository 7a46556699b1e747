"""Filters out the rows that were imported with a secret character, until a visible character has them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from tableside.rules.content.reference import GM_TABLES
from tableside.rules.content.rulebook import Rulebook
from tableside.rules.content.schema import get_rule_value, is_row_key, iterate_strings, split_rule_key
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.effect_secrecy import has_secret_source
from tableside.rules.engine.entities import BELONGINGS, RULE_OVERRIDES, Seat
from tableside.rules.engine.game_interface import Game
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.text import normalize_name


def get_seat_builder(campaign: AnyCampaignState, seat: Seat) -> CharacterBuilder[Any]:
    """Return a builder whose `rulebook` has only the rows that `seat` may read. It suits only visible characters."""
    secret_keys = frozenset() if seat.is_gm else find_secret_keys(campaign)
    return _create_filtered_builder(campaign.game, campaign.rulebook, secret_keys) if secret_keys else campaign.builder


def find_secret_keys(campaign: AnyCampaignState) -> frozenset[str]:
    """Return the keys of the `is_secret` rows that no visible character has and no public row names."""
    keys = [key for key, override in campaign.get_entities(RULE_OVERRIDES).items() if override.is_secret]
    if not keys:
        return frozenset()
    names = set(map(normalize_name, _iterate_visible_names(campaign)))
    unused_keys = frozenset(key for key in keys if normalize_name(split_rule_key(key)[1]) not in names)
    return _exclude_named_rows(campaign.rulebook, unused_keys)


def _iterate_visible_names(campaign: AnyCampaignState) -> Iterator[str]:
    """Yield the traits, choices, effect labels and items of the characters that the players see."""
    for character in campaign.list_characters():
        if campaign.is_secret(character):
            continue
        sheet, belongings = campaign.get_sheet(character), campaign.get_entity(BELONGINGS, character.id)
        for term in (*sheet.ratings, *sheet.choices, *sheet.choices.values()):
            yield from (term, term.partition(":")[2])
        for effect in campaign.list_effects(character):
            if not has_secret_source(campaign, effect):
                yield effect.label
        for item in belongings.items if belongings else ():
            yield from (item, item.removesuffix("s"))


def _join_words(texts: Iterable[str]) -> str:
    """Return a line for each of `texts`, with a space on both sides of each word, for whole-word substring tests."""
    return "\n".join(f" {' '.join(re.findall(r'[^\W_]+', normalize_name(text)))} " for text in set(texts) if text)


def _iterate_override_texts(rulebook: Rulebook, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        if split_rule_key(key)[0] not in GM_TABLES and (value := get_rule_value(rulebook, key)):
            fields = [item for name, item in value.items() if name != "note"] if is_row_key(key) else [value]
            yield from iterate_strings(fields)


@lru_cache(8)
def _exclude_named_rows(rulebook: Rulebook, secret_keys: frozenset[str]) -> frozenset[str]:
    """Return `secret_keys` without the rows that a public override names, directly or transitively."""
    public_keys = rulebook.ruled - secret_keys
    while public_keys:
        text = _join_words(_iterate_override_texts(rulebook, public_keys))
        public_keys = frozenset(key for key in secret_keys if _join_words([split_rule_key(key)[1]]) in text)
        secret_keys -= public_keys
    return secret_keys


@lru_cache(8)  # screens and rule caches compare rulebooks by identity
def _create_filtered_builder(
    game: Game[Any, Any, Any], rulebook: Rulebook, secret_keys: frozenset[str]
) -> CharacterBuilder[Any]:
    tables: dict[str, Any] = {
        table_name: frozendict(
            {
                name: row
                for name, row in getattr(rulebook, table_name).items()
                if f"{table_name}.{name}" not in secret_keys
            }
        )
        for table_name in {split_rule_key(key)[0] for key in secret_keys}
    }
    return game.create_builder(replace(rulebook, ruled=rulebook.ruled - secret_keys, **tables))
