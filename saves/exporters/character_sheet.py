"""Renders a character as a Markdown stat block or a printable HTML sheet."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

lazy from jinja2 import Environment, StrictUndefined

from tableside.rules.games import GAME_TITLES
from tableside.rules.views.seat_view import SeatView
from tableside.rules.views.sheet_layout import DEFAULT_LAYOUT, SheetLayout
from tableside.rules.views.sheet_summary import SummaryItem, group_by_layout
from tableside.saves.formats.markdown_escaping import escape_markdown
from tableside.saves.formats.sheet_validation import list_problem_messages, require_sheet_validation


class PrintStyle(NamedTuple):
    """A game's styling of the printed sheet and the stat block."""

    accent: str
    max_dots: int
    """A rating whose maximum is at most this is drawn as dots."""
    layout: SheetLayout = DEFAULT_LAYOUT


def _build_sections(
    view: SeatView, character_id: str, layout: SheetLayout, max_dots: int = 0
) -> dict[str, list[SummaryItem]]:
    """Return the non-empty sections. Zero ratings are kept if 3/4 of a section is non-zero, or 1/3 for dots."""
    validation, meters = require_sheet_validation(view, character_id), view.get_character(character_id).meters
    sections = group_by_layout(
        layout, view.rulebook, validation, meters, view.list_derived_stats(validation), includes_stats=True
    )
    visible_sections = {}
    for name, items in sections.items():
        owned = [item for item in items if item.stored_value]
        if not owned:
            continue
        maximums, owned_fraction = [item.trait.maximum for item in items], len(owned) / len(items)
        include_zeros = min(maximums) > 2 and owned_fraction >= (1 / 3 if max(maximums) <= max_dots else 3 / 4)
        visible_sections[name] = items if include_zeros else owned
    return visible_sections


def _format_subtitle(view: SeatView, character_id: str) -> str:
    return " · ".join(filter(None, [view.describe_character(character_id), GAME_TITLES[view.game.key]]))


def _list_belongings(view: SeatView, character_id: str) -> Sequence[str]:
    belongings = view.get_belongings(character_id)
    items = [name if count == 1 else f"{name} ×{count}" for name, count in belongings.items.items()]
    return [*items, f"Money {belongings.money:,}"] if belongings.money else items


def render_stat_block(view: SeatView, character_id: str, layout: SheetLayout = DEFAULT_LAYOUT) -> Iterator[str]:
    validation, meters = require_sheet_validation(view, character_id), view.get_character(character_id).meters
    yield f"## {escape_markdown(view.get_name(character_id))}\n\n"
    yield f"*{escape_markdown(_format_subtitle(view, character_id))}*\n\n"
    yield "| " + " | ".join(escape_markdown(meter.label) for meter in meters) + " |\n"
    yield "|" + ":-:|" * len(meters) + "\n"
    yield "| " + " | ".join(f"{meter.current_value}/{meter.maximum}" for meter in meters) + " |\n"
    wallet = view.game.get_wallet(validation.sheet)
    budgets = [wallet.find_budget(validation.budgets)] if wallet else []
    balances = [f"{budget.name} {budget.remaining_text}" for budget in budgets]
    paragraphs = {
        **{
            name: [
                item.label if item.is_checked else f"{item.label} {item.value}"
                for item in items
                if not (wallet and item.trait.key == wallet.rating_key)
            ]
            for name, items in _build_sections(view, character_id, layout).items()
        },
        "Carried": [*_list_belongings(view, character_id), *balances],
        "Problems": list_problem_messages(validation),
    }
    for name, texts in paragraphs.items():
        if texts:
            separator = " " if name == "Problems" else "; "
            yield f"\n**{escape_markdown(name)}:** {escape_markdown(separator.join(texts))}\n"


def render_html_sheet(view: SeatView, character_id: str, style: PrintStyle) -> Iterator[str]:
    validation = require_sheet_validation(view, character_id)
    template_text = files(__package__).joinpath("sheet.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(template_text).generate(
        name=view.get_name(character_id),
        subtitle=_format_subtitle(view, character_id),
        campaign=view.name,
        style=style,
        meters=[meter for meter in view.get_character(character_id).meters if meter.is_drawn or meter.maximum],
        sections=_build_sections(view, character_id, style.layout, style.max_dots),
        budgets=validation.budgets,
        carried=_list_belongings(view, character_id),
        problems=list_problem_messages(validation),
    )
