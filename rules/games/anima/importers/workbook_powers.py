"""Reads the spells, psychic powers, Ki abilities and techniques of the community workbook."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from tableside.rules.games.anima.importers import paper_sheet, power_fields
from tableside.rules.games.anima.importers.names import Draft, find_translated_row, translate_name
from tableside.rules.games.anima.importers.power_fields import PowerEntry, Tier, Usage
from tableside.rules.games.anima.importers.workbook_cells import (
    Location,
    TableRow,
    find_cell,
    find_table_row,
    is_affirmative,
    iterate_column,
    load_table,
)
from tableside.rules.games.anima.ki.design import ChosenEffect, Grade, list_effect_steps
from tableside.rules.importing.source import Cell, Workbook
from tableside.rules.search import normalize_for_search

_GRADE_HEADINGS = ("Base", "Intermedio", "Avanzado", "Arcano")
_RESULT_HEADINGS = ("RUT", "FAC", "MED", "DIF", "MDF", "ABS", "CIM", "IMP", "INH", "ZEN")
_USAGES: dict[str, Usage] = {"ataque": "attack", "defensa": "defense", "animico": "spiritual", "auto": "automatic"}
_KI_COST = re.compile(r"([A-Z]{3}) ([0-9]{1,3})(?: \(([0-9]{1,3})\))?")
_IN_ADVANCE = "Predeterminación"
_TECHNIQUE_WIDTH = 30
_EFFECT_COLUMN_OFFSETS = range(0, _TECHNIQUE_WIDTH, 6)
_OPTION_ROW_OFFSETS = range(5, 12)
_KI_TREE_WIDTH, _NEMESIS_WIDTH = 8, 4


def _get_number(cell: Cell) -> int:
    """The reference tables have words such as "No" and "Especial" in their columns of numbers."""
    return int(cell.value) if isinstance(cell.value, int | float) else 0


def _build_spell(row: TableRow) -> PowerEntry:
    tiers = [
        Tier(
            row(heading).get_text(),
            {
                "name": name,
                "zeon": _get_number(row(f"Zeón {heading}")),
                "intelligence": _get_number(row(f"Int. R. {heading}")),
                "upkeep": _get_number(row(f"Mant. {heading}")),
            },
        )
        for name, heading in zip(power_fields.GRADE_NAMES, _GRADE_HEADINGS, strict=True)
    ]
    types = normalize_for_search(row("Tipo").get_text())
    return PowerEntry(
        row.first_cell.get_text(),
        "spell",
        row("Vía").get_text(),
        _get_number(row("Nivel")),
        next((usage for word, usage in _USAGES.items() if word in types), "effect"),
        row("Acción").has_label("Pasiva"),
        is_affirmative(row("Diario")),
        tiers,
        row("Efecto").get_text(),
    )


def read_spells(workbook: Workbook, draft: Draft) -> None:
    """A path gives its own spells and those of its sub-path, up to its level. Further spells are listed by name."""
    get_table = cache(lambda: load_table(workbook, "Tabla_Conjuros"))
    names = []
    for cell in workbook.list_named_cells("Orden_VíasAprendidas"):
        if (text := cell.get_text()) and (level := cell.get_neighbor(0, 5).get_integer()) > 0:
            if path := find_translated_row(draft, "paths", text):
                draft.ratings[f"path:{path.name}"] = level
            draft.report.add_items("Read" if path else "Skipped", "Paths", f"{path.name if path else text} {level}")
            for school in filter(None, (text, cell.get_neighbor(0, 2).get_text())):
                rows = [row for row in get_table().values() if row("Vía").has_label(school)]
                names += [row.first_cell.get_text() for row in rows if 0 < _get_number(row("Nivel")) <= level]
    end_index = find_cell(workbook, Location("", "Místicos", "Habilidades Metamágicas")).row_index - 1
    for heading in workbook.load_sheet("Místicos").iterate_labels("Conjuro"):
        names += [cell.get_text() for cell in heading.iterate_below() if cell.row_index < end_index]
    for name in filter(None, names):
        with draft.skip_on_error(name):
            power_fields.add_known_power(draft, _build_spell(find_table_row(get_table(), name)))
            paper_sheet.grant_capability(draft, "magic")


def _build_psychic_power(row: TableRow) -> PowerEntry:
    texts, is_passive = [row(heading).get_text() for heading in _RESULT_HEADINGS], row("Acción").has_label("Pasiva")
    first_text = next((text for text in texts if "fatigue" not in power_fields.parse_numbers(text)), "")
    usage: Usage = "attack" if "damage" in power_fields.parse_numbers(first_text) else "spiritual"
    return PowerEntry(
        row.first_cell.get_text(),
        "psychic",
        row("Disciplina").get_text(),
        _get_number(row("Nivel")),
        "defense" if is_passive else "automatic" if "autom" in first_text.lower() else usage,
        is_passive,
        is_affirmative(row("Mantenido")),
        [Tier(text, {"potential": each}) for text, each in zip(texts, power_fields.PSYCHIC_DIFFICULTIES, strict=True)],
    )


def read_psychic_powers(workbook: Workbook, draft: Draft) -> None:
    """Each power takes two rows: its name and its PP, then its discipline and its level."""
    get_table = cache(lambda: load_table(workbook, "Tabla_PoderesPsi"))
    for cell in iterate_column(workbook, "Psíquicos", "Poderes"):
        if cell.get_neighbor(1, 3).has_label("Nivel"):
            with draft.skip_on_error(cell.get_text()):
                name = power_fields.add_known_power(
                    draft, _build_psychic_power(find_table_row(get_table(), cell.get_text()))
                )
                draft.ratings[f"boost:{name}"] = _get_number(cell.get_neighbor(0, 5))
                paper_sheet.grant_capability(draft, "any discipline", "one discipline")


def _find_tree_label(cells: list[Cell]) -> str:
    return next((text for cell in cells if (text := cell.get_text().strip("│├└ "))), "")


def read_ki_abilities(workbook: Workbook, draft: Draft) -> None:
    """The price of a learned Ki ability shows a dash. A learned Nemesis ability has TRUE on its left."""
    for cell in find_cell(workbook, Location("", "Ki", "Uso del Ki", -1)).iterate_below():
        cells = [cell.get_neighbor(0, offset) for offset in range(_KI_TREE_WIDTH)]
        if any(each.value is True or each.value == "-" for each in cells) and (name := _find_tree_label(cells)):
            paper_sheet.add_ki_ability(draft, name, max(map(_get_number, cells)))
    for cell in workbook.load_sheet("Ki").get_neighbor(0, 1).iterate_below():
        if cell.value is True and (
            name := _find_tree_label([cell.get_neighbor(0, each) for each in range(_NEMESIS_WIDTH)])
        ):
            paper_sheet.add_ki_ability(draft, name)


def _iterate_effects(options_heading: Cell) -> Iterator[tuple[str, list[str]]]:
    for offset in _EFFECT_COLUMN_OFFSETS:
        if name := options_heading.get_neighbor(1, offset).get_text():
            cells = (options_heading.get_neighbor(row_offset, offset) for row_offset in _OPTION_ROW_OFFSETS)
            yield name, [text for cell in cells if (text := cell.get_text() or str(_get_number(cell) or ""))]


def _build_technique_fields(draft: Draft, name_cell: Cell) -> dict[str, Any]:
    def find_value(label: str, offset: int) -> Cell:
        cells = (name_cell.get_neighbor(0, column_count) for column_count in range(_TECHNIQUE_WIDTH))
        return next((cell for cell in cells if cell.has_label(label)), name_cell).get_neighbor(0, offset)

    def find_below(label: str) -> Cell:
        return next((cell for cell in name_cell.iterate_below() if cell.has_label(label)), Cell("", ()))

    costs = [
        (translate_name("characteristics", pool).lower(), int(amount), upkeep)
        for pool, amount, upkeep in _KI_COST.findall(find_value("Coste", 2).get_text())
    ]
    steps = [f"upkeep {upkeep} ki {pool} a turn" for pool, _, upkeep in costs if upkeep]
    effects, manual_effects = [], []
    for effect, options in _iterate_effects(find_below("Opciones de los efectos")):
        row, grade_text = find_translated_row(draft, "technique_effects", effect), "".join(options[:1])
        if row and len(row.values) == 1:
            effects.append(ChosenEffect(row, Grade(row.values[0], 0, 0, 0, 0, 0)))
        elif row and (number := re.search("[0-9]{1,4}", grade_text.replace(".", ""))):
            value = int(number[0]) * (1000 if "kil" in grade_text else 1)
            effects.append(ChosenEffect(row, Grade(value, 0, 0, 0, 0, 0)))
            options = options[1:]
        else:
            options = options or ["yes"]
        manual_effects += [f"{effect}: {', '.join(options)}"] if options else []
    disadvantages = [
        text for offset in range(3) if (text := find_below("Desventajas").get_neighbor(offset, 2).get_text())
    ]
    manual_effects += [text for text in disadvantages if text != _IN_ADVANCE]
    draft.report.add_items("Differs", "Left to the GM, in the notes of techniques", *manual_effects)
    return {
        "level": find_value("Nivel", 1).get_integer(),
        "mk": find_value("CM", 1).get_integer(),
        "cost": {f"ki_{pool}": amount for pool, amount, _ in costs},
        "steps": [*steps, *list_effect_steps(effects, is_maintained=bool(steps))],
        "in_advance": _IN_ADVANCE in disadvantages,
        "note": "; ".join(manual_effects),
        "description": find_below("Descripción").get_neighbor(1).get_text(),
    }


def read_techniques(workbook: Workbook, draft: Draft) -> None:
    for cell in find_cell(workbook, Location("", "Creación de Técnicas", "Técnica 1", -1)).iterate_below():
        name_cell = cell.get_neighbor(0, 1)
        if cell.get_text().startswith("Técnica "):
            with draft.skip_on_error(name_cell.get_text()):
                if (fields := _build_technique_fields(draft, name_cell))["cost"]:
                    paper_sheet.add_technique(draft, name_cell.get_text() or cell.get_text(), fields)
