"""Adjacent keeps and drops, which other tools apply to the whole pool rather than in turn."""

from collections.abc import Sequence

from tableside.rules.dice.syntax_tree import DiceModifier, Explode, Select

_UNBOUNDED_SIZE = 1_000_000
"""Represents the size of a pool that has exploded."""


def count_kept_dice(count: int, modifiers: Sequence[DiceModifier]) -> int:
    for modifier in modifiers:
        if isinstance(modifier, Explode):
            count = _UNBOUNDED_SIZE
        elif isinstance(modifier, Select):
            count = len(range(count)[modifier.get_kept_slice(count)])
    return count


def respell_selections(size: int, selections: Sequence[Select]) -> tuple[str, str] | None:
    """Return `selections` as applied in turn and to all `size` dice; None if equivalent."""
    pool = in_turn = range(size)
    for selection in selections:
        in_turn = in_turn[selection.get_kept_slice(len(in_turn))]
    kept_ranges = [pool[selection.get_kept_slice(size)] for selection in selections]
    if sum(selection.is_keep for selection in selections) > 1:
        return _spell_ranks(in_turn, size), _spell_ranks(kept_ranges[-1], size)
    on_whole_pool = range(max(ranks.start for ranks in kept_ranges), min(ranks.stop for ranks in kept_ranges))
    if in_turn == on_whole_pool:
        return None
    return _spell_ranks(in_turn, size), _spell_ranks(on_whole_pool, size)


def _spell_ranks(ranks: range, size: int) -> str:
    """Return modifiers that keep `ranks` of `size` dice, where rank 0 is the lowest."""
    if not ranks:
        return "kh0"
    drop_low = f"dl{ranks.start}" if ranks.start else ""
    drop_high = f"dh{size - ranks.stop}" if ranks.stop < size else ""
    if len(ranks) > _UNBOUNDED_SIZE // 2:
        return drop_low + drop_high
    if drop_high and ranks.stop <= size - ranks.start:
        return f"kl{ranks.stop}{drop_low}"
    return f"kh{size - ranks.start}{drop_high}"
