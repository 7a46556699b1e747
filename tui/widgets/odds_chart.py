"""Renders the odds of rolls and attacks."""

from collections.abc import Mapping

from tableside.rules.combat.attack_odds import TAKES_EFFECT, AttackOdds
from tableside.rules.views.action_preview import ActionPreview
from tableside.rules.views.log_formatter import format_outcome
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, measure_row, pad_text, wrap_row, wrap_text

_BLOCKS = " ▁▂▃▄▅▆▇█"
_TAIL_PROBABILITY = 0.002
_MIN_BARS, _MAX_BARS, _AXIS_LABEL_WIDTH = 6, 40, 11


def format_percent(chance: float) -> str:
    """Format `chance` as a whole percentage, without rounding it to 0% or 100%."""
    if 1e-12 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"


def render_histogram(chances: Mapping[int, float], max_bars: int) -> StyledRow:
    """Render `chances` as a sparkline of at most `max_bars` bars, omitting both tails."""
    likely_values, cumulative = [], 0.0
    for value, chance in sorted(chances.items()):
        if cumulative + chance > _TAIL_PROBABILITY and cumulative < 1 - _TAIL_PROBABILITY:
            likely_values.append(value)
        cumulative += chance
    if len(likely_values) < 2:
        return ()
    minimum, maximum = likely_values[0], likely_values[-1]
    bin_width = -(-(maximum - minimum + 1) // max_bars)
    bins = [0.0] * ((maximum - minimum) // bin_width + 1)
    for value in likely_values:
        bins[(value - minimum) // bin_width] += chances[value]
    max_chance = max(bins)
    bars = "".join([_BLOCKS[max(round(8 * chance / max_chance), chance > 0)] for chance in bins])
    return ((f"{minimum} ", "dim"), (bars, "accent"), (f" {maximum}", "dim"))


def _format_mean(mean: float) -> str:
    return f"{mean:.1f}" if mean < 99.95 else f"{mean:.0f}"


def _render_statistic(label: str, value: str) -> StyledRow:
    return ((f"{label} ", "dim"), (value, "bold"))


def _render_attack_odds(odds: AttackOdds) -> list[StyledRow]:
    chances = {"knockout": odds.drop_chance, **odds.side_effect_chances}
    pieces = [
        _render_statistic("hit", format_percent(odds.hit_chance)),
        _render_statistic(f"average {odds.unit}", _format_mean(odds.mean_damage)),
        *(_render_statistic(name, format_percent(chance)) for name, chance in chances.items()),
    ]
    if odds.omitted_attack_count:
        return [((f"first of {odds.omitted_attack_count + 1} attacks:", "warn"),), *pieces]
    return [((f"{odds.attack_count} attacks:", "dim"),), *pieces] if odds.attack_count > 1 else pieces


def _append_histogram(pieces: list[StyledRow], chances: Mapping[int, float], width: int) -> list[StyledRow]:
    """Append a sparkline to the last row of `pieces`, or on a new row if fewer than `_MIN_BARS` bars fit."""
    remaining_width = width - measure_row(flow_rows(pieces, width)[-1]) - _AXIS_LABEL_WIDTH
    bars = render_histogram(chances, min(_MAX_BARS, remaining_width) if remaining_width >= _MIN_BARS else _MAX_BARS)
    return flow_rows([*pieces, ((" ", ""), *bars)] if bars else pieces, width)


def render_odds_summary(preview: ActionPreview) -> StyledRow:
    """Render the main odds in fixed-width columns, for display beside a form option."""
    if odds := preview.attack:
        values = {
            "hit": format_percent(odds.hit_chance),
            "damage": _format_mean(odds.mean_damage),
            "knockout": format_percent(odds.drop_chance),
        }
        if not odds.mean_damage and TAKES_EFFECT in odds.side_effect_chances:
            values = {"hit": values["hit"], TAKES_EFFECT: format_percent(odds.side_effect_chances[TAKES_EFFECT])}
        cells = (_render_statistic(f"  {label}", text.rjust(4)) for label, text in values.items())
        return tuple(span for cell in cells for span in cell)
    if preview.odds and "failure" in (outcomes := preview.odds.outcomes):
        names = list(outcomes)
        pass_chance = sum(outcomes[name] for name in names[names.index("failure") + 1 :])
        label = preview.roll.label if preview.roll and preview.roll.opponent else "pass"
        return _render_statistic(f"  {label}", pad_text(format_percent(pass_chance), 4, align_right=True))
    return (("  refused", "bad"),) if preview.refusal else ()


def render_preview(preview: ActionPreview, width: int) -> list[StyledRow]:
    """Render the roll and odds of `preview`, or the reason for its refusal."""
    if preview.refusal:
        return wrap_text(f"✗ {preview.refusal}", width, "bad", 2)
    rows: list[StyledRow] = []
    if roll := preview.roll:
        if roll.modifiers.parts:
            difficulty_text = f" vs {roll.difficulty_text}" if roll.difficulty_text else ""
            roll_row: StyledRow = (
                (f"{roll.label} ", "dim"),
                (roll.term.format_dice(), "bold"),
                (f" · {roll.modifiers.format_breakdown()}{difficulty_text}", ""),
            )
        else:
            roll_row = ((roll.term.format_description(), ""),)
        rows += wrap_row(roll_row, width, 2)
    if preview.attack:
        rows += _append_histogram(_render_attack_odds(preview.attack), preview.attack.damage_chances, width)
    elif odds := preview.odds:
        pieces = [
            _render_statistic(format_outcome(name), format_percent(chance)) for name, chance in odds.outcomes.items()
        ]
        rows += _append_histogram([*pieces, _render_statistic("average", f"{odds.mean:.1f}")], odds.totals, width)
    return rows + (wrap_text(preview.note, width, "dim") if preview.note else [])
