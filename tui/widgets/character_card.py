"""Renders a character's card: meters, effects and derived stats."""

from collections.abc import Mapping, Sequence

from tableside.rules.engine.entities import Side
from tableside.rules.engine.game_interface import Meter, PowerStatus
from tableside.rules.serialization import ORIGIN_LABELS, replace
from tableside.rules.sheet.model import DerivedStat
from tableside.rules.views.seat_view import CharacterView, EffectView, SeatView
from tableside.tui.games import GameStyle
from tableside.tui.widgets.card_stats import render_stats
from tableside.tui.widgets.panel import TRUNCATION_HINT, Panel
from tableside.tui.widgets.styled_text import (
    Span,
    StyledRow,
    arrange_columns,
    compute_column_width,
    flow_rows,
    measure_text,
    pad_text,
    render_bar,
    render_pips,
    wrap_row,
    wrap_text,
)

_MAX_PIPS = 12
_PROGRESS_BAR_WIDTH = 6
_MIN_BREAKDOWN_WIDTH = 48
_MAX_ACTION_PIPS = 6
SIDE_MARKS: Mapping[Side, Span] = {"party": ("♥", "good"), "foes": ("⚔", "bad")}


def get_meter_style(meter: Meter) -> str:
    if meter.current_value * 2 > meter.maximum:
        return "good"
    return "warn" if meter.current_value * 4 > meter.maximum else "bad"


def format_meter(meter: Meter) -> str:
    return str(meter.current_value) if meter.style == "number" else f"{meter.current_value}/{meter.maximum}"


def render_gauge(meter: Meter, width: int, is_health: bool, game_style: GameStyle) -> StyledRow:
    """Render `meter` as boxes, pips or a bar, in at most `width` cells."""
    style = get_meter_style(meter) if is_health else "accent"
    if meter.style == "boxes" and len(meter.boxes) <= width:
        return tuple([(game_style.boxes.get(mark, mark), style if mark == " " else "bad") for _, mark in meter.boxes])
    if meter.style == "pips" and meter.maximum <= min(width, _MAX_PIPS) and 0 <= meter.current_value <= meter.maximum:
        return render_pips(meter.current_value, meter.maximum, game_style.pips, style)
    return () if meter.style == "number" else render_bar(meter.current_value, meter.maximum, width, style)


def render_meters(meters: Sequence[Meter], width: int, game_style: GameStyle) -> list[StyledRow]:
    labels = game_style.meter_labels
    meters = [replace(meter, label=labels.get(meter.key, meter.label)) for meter in meters if meter.is_drawn]
    label_width = min(12, max((measure_text(meter.label) for meter in meters), default=0))
    captioned_meters = [meter for meter in meters if any(caption for caption, _ in meter.boxes)]
    plain_meters = [meter for meter in meters if meter not in captioned_meters]
    value_width = max((len(format_meter(meter)) for meter in plain_meters), default=0)
    column_count = 2 if len(plain_meters) > 3 and width >= 2 * (label_width + value_width + 2) else 1
    column_width = compute_column_width(width, column_count)
    rows = [row for meter in captioned_meters for row in _render_boxes(meter, label_width, width)]
    cells = []
    for meter in plain_meters:
        gauge_width = min(24, column_width - label_width - value_width - 2)
        gauge_row = render_gauge(meter, gauge_width, meter is meters[0], game_style) if gauge_width >= 3 else ()
        if meter.style == "boxes" and 2 * len(meter.boxes) <= gauge_width:
            gauge_row = tuple([(f"{box} ", style) for box, style in gauge_row])
        amount = pad_text(format_meter(meter), value_width, align_right=True)
        cells.append(
            (
                (pad_text(meter.label, label_width + 1), "dim"),
                (f"{amount} " if gauge_row else amount, "bold"),
                *gauge_row,
            )
        )
    return rows + arrange_columns(cells, width, column_count)


def _render_boxes(meter: Meter, label_width: int, width: int) -> list[StyledRow]:
    """Render the boxes of `meter` above their captions, as on a paper sheet."""
    rows: list[StyledRow] = []
    if label_width + 1 + 3 * len(meter.boxes) > width:
        label_width = -1  # omit the label, since wrapping would take two more rows
    boxes_per_row = max(1, (width - label_width - 1) // 3)
    for start in range(0, len(meter.boxes), boxes_per_row):
        boxes, label = meter.boxes[start : start + boxes_per_row], "" if start else meter.label
        marks = [(f"[{mark}]", "" if mark == " " else "bad bold") for _, mark in boxes]
        captions = "".join([pad_text(caption, 2, align_right=True) + " " for caption, _ in boxes])
        rows += [((pad_text(label, label_width + 1), "dim"), *marks), ((" " * (label_width + 1) + captions, "dim"),)]
    return rows


def _render_economy(character: CharacterView, game_style: GameStyle, width: int) -> list[StyledRow]:
    """Render what is left of the turn, with a label for each kind of pip."""
    pieces: list[StyledRow] = []
    for meter in character.meters if character.status == "up" else ():
        if meter.maximum and (pips := game_style.action_meters.get(meter.key)):
            remaining, spent = meter.current_value, meter.maximum - meter.current_value
            fits = meter.maximum <= _MAX_ACTION_PIPS
            text = pips[0] * remaining + pips[1] * spent if fits else f"{pips[0]}{remaining}"
            pieces.append(((f"{meter.label} ", "dim"), (text, "accent")))
    if pieces or not character.economy:
        return flow_rows(pieces, width)
    pip_text = f"{character.pips} " if character.pips else ""
    label = "" if "action" in character.economy else "Actions "
    return wrap_row(((label, "dim"), (pip_text, "accent"), (character.economy, "")), width, 2)


def _render_power_status(status: PowerStatus, width: int) -> list[StyledRow]:
    progress: StyledRow = ()
    if status.current_value is not None and status.required_value:
        bar = render_bar(status.current_value, status.required_value, _PROGRESS_BAR_WIDTH, "accent")
        progress = ((f"{status.current_value}/{status.required_value} ", "bold"), *bar, (" ", ""))
    elif status.current_value is not None:
        progress = ((f"{status.current_value} ", "bold"),)
    return wrap_row(((f"{status.label} ", "accent"), *progress, (status.text, "")), width, 2)


def render_breakdowns(stats: Sequence[DerivedStat], width: int) -> list[StyledRow]:
    """Render each stat's modifiers and rule origin. A modifier with a different origin is labeled with it."""
    rows: list[StyledRow] = []
    for stat in stats:
        origins = {part.origin for part in stat.breakdown.parts}
        origin = stat.origin or (origins.pop() if len(origins) == 1 else None)
        row: StyledRow = ((f"{stat.full_label} ", "accent"), (stat.text, "bold"))
        for index, part in enumerate(stat.breakdown.parts):
            sign = " = " if not index else " - " if part.amount < 0 else " + "
            row += ((f"{sign}{part.reason} {abs(part.amount) if index else part.amount}", ""),)
            if part.origin and part.origin != origin:
                row += ((f" ({ORIGIN_LABELS[part.origin]})", "dim"),)
        row += ((f" · {ORIGIN_LABELS[origin]}", "dim"),) if origin else ()
        rows += wrap_row(row, width, 4)
    return rows


def render_effects(effects: Sequence[EffectView], width: int) -> list[StyledRow]:
    """Render each effect with what it does and when it ends."""
    rows: list[StyledRow] = []
    for effect in effects:
        stacks = f" ×{effect.stack_count}" if (effect.stack_count or 0) > 1 else ""
        rows += wrap_row(((effect.label + stacks, "warn"), (f" {effect.format_description()}", "dim")), width, 2)
    return rows


def render_card(
    panel: Panel, view: SeatView, id: str | None, game_style: GameStyle, width: int, height: int
) -> list[StyledRow]:
    """Render the card of character `id`, and set the headings and footer of `panel`."""
    panel.footer_text = ()
    if id is None or not view.has_character(id):
        panel.heading = panel.right_heading = ()
        return []
    character = view.get_character(id)
    description = view.describe_character(id)
    side_mark = SIDE_MARKS[character.side]
    panel.heading = (
        side_mark,
        (f" {character.name}", "accent bold"),
        (f" · {description}" if description else "", "dim"),
    )
    alias_badge = f"known as {character.alias}" if character.alias else ""
    badges = ", ".join(filter(None, [alias_badge, "own dice" if character.dice_source == "table" else ""]))
    panel.right_heading = ((badges, "warn"),) if badges else ()
    rows = render_meters(character.meters, width, game_style) or [((character.health_text.capitalize(), "bold"),)]
    rows += _render_economy(character, game_style, width)
    rows += [row for status in view.list_power_statuses(id) for row in _render_power_status(status, width)]
    if character.tags:
        rows += wrap_text(", ".join(character.tags), width, "warn")
    if memo := view.get_belongings(id).memo:
        rows += wrap_text(f"✎ {memo}", width, "accent", 2)[:3]
    stats = view.list_card_stats(id)
    effect_rows, stat_rows = render_effects(character.effects, width), render_stats(stats, game_style, width)
    if len(rows) + len(effect_rows) + len(stat_rows) > height:
        effect_rows = flow_rows([((effect.summary, "warn"),) for effect in character.effects], width)
        if any(effect.behavior for effect in character.effects):
            panel.footer_text = TRUNCATION_HINT
    rows += effect_rows
    if len(rows) + len(stat_rows) >= height:  # games list their sections in descending priority
        panel.footer_text = TRUNCATION_HINT if len(rows) + len(stat_rows) > height else panel.footer_text
        return rows + stat_rows[: max(0, height - len(rows))]
    has_breakdowns = width >= _MIN_BREAKDOWN_WIDTH and len(rows) + len(stats) < height
    return [*rows, (), *(render_stats(stats, game_style, width, has_breakdowns=True) if has_breakdowns else stat_rows)]
