"""Which Charms a Combo can hold, and which of them an action uses."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from tableside.rules.games.exalted.schema import ATTRIBUTES, Charm
from tableside.rules.text import format_list, normalize_name


def can_join_combo(charm: Charm) -> bool:
    return charm.combo == "allowed" or (charm.duration == "instant" and charm.combo != "never")


def mixes_trait_kinds(charms: Collection[Charm]) -> bool:
    """Return whether `charms` include both an Attribute Charm and an Ability Charm."""
    return len({charm.ability in ATTRIBUTES for charm in charms}) > 1


def list_combo_conflicts(charms: Sequence[Charm], can_mix: bool) -> Iterator[tuple[str, str, int]]:
    """Yield the id, the predicate and the excess of each rule that a Combo of `charms` breaks."""
    for charm_type in ("simple", "extra action"):
        if (excess := sum([charm.type == charm_type for charm in charms]) - 1) > 0:
            yield charm_type, f"can hold only one {charm_type} Charm", excess
    bound = [charm for charm in charms if charm.type != "reflexive" and charm.combo != "any ability"]
    if len(abilities := sorted({charm.ability for charm in bound} - set(ATTRIBUTES))) > 1:
        predicate = f"mixes {format_list(abilities, 'and')}: only its reflexive Charms can be of another Ability"
        yield "one_ability", predicate, len(abilities) - 1
    if not can_mix and mixes_trait_kinds(charms):
        yield "trait_kinds", "mixes Attribute Charms with Ability Charms, which this caste cannot", 1
    barred_pairs = set()
    for charm in charms:
        bars = {normalize_name(name) for name in charm.combo_bars}
        for other in charms if bars else ():
            if other is not charm and bars & {normalize_name(kind) for kind in (other.name, other.type, other.ability)}:
                barred_pairs.add(tuple(sorted([charm.name, other.name])))
    if barred_pairs:
        yield "barred", f"cannot hold both {' and '.join(min(barred_pairs))}", len(barred_pairs)


def find_smallest_combo(combos: Mapping[str, Sequence[str]], names: Collection[str]) -> str | None:
    """Return the Combo with the fewest Charms among those that hold all of `names`."""
    required = set(names)
    candidates = [combo for combo, parts in combos.items() if required.issubset(parts)]
    return min(candidates, key=lambda combo: len(combos[combo])) if candidates else None
