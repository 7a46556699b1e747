"""Measures imports of other programs' files: `python tests/benchmarks/imports.py [--rounds N] [WORKBOOK...]`.

Without a WORKBOOK, it generates an Anima workbook with as many cells as version 8.7. All times are processor time.
powers.py measures the import of spreadsheet rows, and a random character from them.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName

from benchmarks.measurement import Comparison, compile_sources, measure_process, pin_to_one_core, report_comparisons
from support import foreign_files
from support.play import CampaignDriver
from support.terminal import TABLESIDE
from tableside.rules.importing.source import Cell
from tableside.saves.importers.import_service import read_import_request

MAX_WORKBOOK_RATIO, MAX_SCALING_RATIO = 0.5, 12
SMALL_ROW_COUNT, LARGE_ROW_COUNT = 200, 2000
SHEET_SIZES = {
    **dict.fromkeys(["General", "Principal", "Combate", "Ki", "Místicos", "Psíquicos"], (70, 50)),
    "PDs": (197, 47),
    "Creación de Técnicas": (351, 50),
    "Tablas": (2109, 40),
    "Tablas Magia": (677, 26),
    "Tablas psiquica": (145, 38),
    **{f"Other {number}": (300, 35) for number in range(14)},
}
"""The rows and columns of each worksheet."""
STYLE_COUNT, TEXT_COUNT, NAME_COUNT = 6000, 11_000, 600
"""As in version 8.7: cell formats, distinct texts and defined names."""
OPENPYXL_SCRIPT = """
import json, sys, warnings
from openpyxl import load_workbook
warnings.simplefilter("ignore")
workbook = load_workbook(sys.argv[1], read_only=True, data_only=True)
for sheet_name, cells in json.load(open(sys.argv[2])).items():
    row_count, column_count = (max(indexes) + 1 for indexes in zip(*cells))
    rows = list(workbook[sheet_name].iter_rows(1, row_count, 1, column_count, values_only=True))
    values = [rows[row][column] for row, column in cells if row < len(rows)]
"""


def write_large_workbook(path):
    """Fill each worksheet with styled cells, and the reference tables and unread worksheets with values too."""
    tables = {f"Tablas!D{number}": [f"Arma {number}", 40, 0, 5, 5, "FIL"] for number in range(10, 840)}
    workbook = foreign_files.build_anima_workbook(changed_rows=tables)
    workbook.defined_names["Tabla_ArmasyEscudos"].attr_text = "Tablas!D2:Y840"
    fills = [PatternFill("solid", fgColor=f"{number:06X}") for number in range(STYLE_COUNT)]
    font, text_numbers = Font(bold=True), count()
    for number in range(NAME_COUNT):
        workbook.defined_names[f"Lista_{number}"] = DefinedName(f"Lista_{number}", attr_text=f"Tablas!$Z${number + 1}")
    for sheet_name, (row_count, column_count) in SHEET_SIZES.items():
        sheet = workbook[sheet_name] if sheet_name in workbook else workbook.create_sheet(sheet_name)
        for row in sheet.iter_rows(1, row_count, 1, column_count):
            for cell in row:
                cell.fill, cell.font = fills[(cell.row * column_count + cell.column) % STYLE_COUNT], font
                if cell.value is None and sheet_name.startswith(("Tablas", "Other")) and cell.column > 8 < cell.row - 1:
                    cell.value = cell.row if cell.column % 4 else f"Texto {next(text_numbers) % TEXT_COUNT}"
    workbook.save(path)


def list_read_cells(path):
    """Return the indexes of the cells whose values the importer reads, by worksheet."""
    cells, get_value = defaultdict(set), Cell.value.fget

    def record_value(cell):
        if cell.rows and min(cell.row_index, cell.column_index) >= 0:
            cells[cell.sheet_name].add((cell.row_index, cell.column_index))
        return get_value(cell)

    with patch.object(Cell, "value", property(record_value)):
        read_import_request(str(path), CampaignDriver("anima").campaign)
    return {sheet_name: sorted(indexes) for sheet_name, indexes in cells.items()}


def compare_workbook(path, directory, round_count):
    cells_path, campaign_path = directory / "cells.json", directory / "c.tableside"
    cells_path.write_text(json.dumps(list_read_cells(path)))
    own_times, peer_times = [], []
    for _ in range(round_count):
        campaign_path.unlink(missing_ok=True)
        CampaignDriver("anima").session.file.save_as(str(campaign_path))
        own_times.append(measure_process([TABLESIDE, "import", campaign_path, path]).seconds)
        peer_times.append(measure_process([sys.executable, "-c", OPENPYXL_SCRIPT, path, cells_path]).seconds)
    return Comparison(path.name, min(own_times), min(peer_times), MAX_WORKBOOK_RATIO)


def time_catalog(game, directory, row_count):
    shutil.rmtree(directory, ignore_errors=True)
    for index in range(row_count):
        prerequisites = [[f"dragonblooded.melee.power-{index - 1}"]] if index % 10 else []
        foreign_files.write_json(
            directory / f"{index}.json",
            foreign_files.build_foundry_spell(f"Power {index}")
            if game == "anima"
            else [foreign_files.build_generator_charm(f"Power {index}", prerequisites=prerequisites)],
        )
    driver, start_time = CampaignDriver(game, demo=True), time.process_time()
    foreign_files.import_file(driver, directory)
    return time.process_time() - start_time


def compare_catalog(game, directory, round_count):
    large_time, small_time = (
        min(time_catalog(game, directory / "catalog", row_count) for _ in range(round_count))
        for row_count in (LARGE_ROW_COUNT, SMALL_ROW_COUNT)
    )
    return Comparison(game, large_time, small_time, MAX_SCALING_RATIO)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbooks", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args(argv)
    compile_sources()
    pin_to_one_core()
    with tempfile.TemporaryDirectory() as directory_name:
        os.environ["TABLESIDE_HOME"], directory = directory_name, Path(directory_name)
        if not (paths := args.workbooks):
            write_large_workbook((paths := [directory / "generated.xlsx"])[0])
        workbooks = [compare_workbook(path, directory, args.rounds) for path in paths]
        catalogs = [compare_catalog(game, directory, args.rounds) for game in ("anima", "exalted")]
    results = [
        report_comparisons("An Anima workbook, beside openpyxl", workbooks),
        report_comparisons(f"A directory of {LARGE_ROW_COUNT:,} powers, beside {SMALL_ROW_COUNT}", catalogs),
    ]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
