"""Limit the candidate traits of a random character, because each attempt validates the whole sheet."""

from collections.abc import Iterable, Mapping
from heapq import nsmallest
from random import Random
from typing import Any

from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import TraitKey

MAX_CANDIDATES = 64
"""Exceeds the candidate count of every bundled game, so that only extended tables are sampled."""


def sample_candidates(weights: Mapping[str, float], rng: Random) -> dict[str, float]:
    """Return at most `MAX_CANDIDATES` entries of `weights`, sampled by weight without replacement."""
    if len(weights) <= MAX_CANDIDATES:
        return dict(weights)
    sampled_keys = nsmallest(MAX_CANDIDATES, weights, key=lambda key: rng.expovariate() / weights[key])
    return {key: weights[key] for key in sampled_keys}


def restrict_table(builder: CharacterBuilder[Any], table_name: str, keys: Iterable[str]) -> CharacterBuilder[Any]:
    """Return a builder whose table `table_name`, if large, has only the rows named by the trait `keys`."""
    rows = getattr(builder.rulebook, table_name)
    if len(rows) <= MAX_CANDIDATES:
        return builder
    names = {TraitKey.parse(key).name for key in keys}
    retained_rows = frozendict({name: row for name, row in rows.items() if name in names})
    return type(builder)(replace(builder.rulebook, **{table_name: retained_rows}))
