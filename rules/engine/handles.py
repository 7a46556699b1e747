"""Handles: the short names, such as "b2", that select a character on a command line."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import count

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import CHARACTERS, Seat
from tableside.rules.text import normalize_name


def allocate_handle(name: str, is_duplicate: bool, taken: Container[str]) -> str:
    """Return "b2" for Bandit 2, or "" for a unique unnumbered `name`, which a prefix selects."""
    numbered = re.fullmatch(r"(.*\D)([0-9]+)", name)
    if not numbered and not is_duplicate:
        return ""
    letters = "".join(filter(str.isalpha, normalize_name(name))) or "n"

    def generate_candidates() -> Iterator[str]:
        if numbered:
            yield from (letters[:size] + numbered[2] for size in (1, 2, 3))
        yield from (f"{letters[:2]}{number}" for number in count(1))

    return next(handle for handle in generate_candidates() if handle not in taken)


def get_handles(campaign: AnyCampaignState, seat: Seat) -> dict[str, str]:
    """Map the id of each character visible to `seat` to its handle.

    Stored handles avoid collisions with secret names, and so would disclose them. Only a GM gets
    those; other seats get handles derived from the names that they can see.
    """
    if seat.is_gm:
        return {id: character.handle for id, character in campaign.get_entities(CHARACTERS).items()}
    names = {
        character.id: seat.get_display_name(character)
        for character in campaign.list_characters()
        if campaign.is_visible(character, seat)
    }
    name_counts = Counter(map(normalize_name, names.values()))
    taken, handles = set(name_counts), {}
    for id, name in names.items():
        handles[id] = allocate_handle(name, name_counts[normalize_name(name)] > 1, taken)
        taken.add(handles[id])
    return handles
