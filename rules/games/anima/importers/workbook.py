"""Imports the community's Excel character sheet, "Ficha Anima", versions 8.6 and 8.7."""

from functools import cache

from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.costs import DAMAGE_RESISTANCE_KEY
from tableside.rules.games.anima.importers import paper_sheet, workbook_powers
from tableside.rules.games.anima.importers.names import Draft, find_translated_row, get_name_table
from tableside.rules.games.anima.importers.workbook_cells import (
    Location,
    TableRow,
    find_cell,
    find_table_row,
    is_affirmative,
    iterate_column,
    load_table,
    require_integer,
)
from tableside.rules.games.anima.schema import DAMAGE_TYPES, KI_POOLS, Power
from tableside.rules.importing.report import NO_FIELD_HEADING
from tableside.rules.importing.source import Cell, FormulaError, ImportSource, Workbook

FORMAT_NAME = "a community character workbook"
IS_CHARACTER = True

_REQUIRED_VALUES = {
    "Life Points": Location("Vida_final", "Principal", "Puntos de Vida", 1),
    "Attack": Location("HA_final"),
    "Block": Location("HP_final"),
    "Dodge": Location("HE_final"),
    "Fatigue": Location("Cansancio", "Principal", "Cansancio", 1),
    "Presence": Location("Presencia_final", "Principal", "Pres. Base", 0, 6),
    **{
        name: Location(f"{label}_final", "Principal", label, 0, 6)
        for name, (label, _) in get_name_table("resistances").items()
    },
}
_OPTIONAL_VALUES = {
    "Wear Armor": Location("LlevarArmadura_final"),
    "Size": Location("Tamaño"),
    "Regeneration": Location("Regeneración_final"),
    "Actions": Location("", "Principal", "Acciones por turno", 0, 4),
    "Martial Knowledge": Location("CM_final"),
    "Zeon": Location("Zeón_final"),
    "MA": Location("ACT_final"),
    "Zeon recovery": Location("RegZeon_final", "Místicos", "Reg. Zeónica", 1),
    "Innate magic": Location("", "Místicos", "Potencial innato", 0, 2),
    "Magic Level": Location("", "Místicos", "Nivel Máximo", 1),
    "Magic Projection": Location("ProyecciónMágicaOfensiva_final", "Místicos", "At.", 1),
    "Defensive Projection": Location("ProyecciónMágicaDefensiva_final", "Místicos", "Def.", 1),
    "Summon": Location("Convocar_final"),
    "Control": Location("Controlar_final"),
    "Bind": Location("Atar_final"),
    "Banish": Location("Desconvocar_final"),
    "Psychic Points": Location("CV_final"),
    "Psychic potential": Location("PotencialPsi_final", "Psíquicos", "Potencial Psíquico", 1),
    "Psychic Projection": Location("Proyecciónpsíquica_final"),
    "Innate slots": Location("Innatos_Psi", "Psíquicos", "Nº de Innatos", 0, 2),
}
_AMPLIFIED_MA = Location("", "Místicos", "ACT", 1)
"""The MA that the sheet shows, which adds an amplifier to ACT_final."""
_FREE_PP = Location("CVLibres_final", "Psíquicos", "CVs Libres", 0, 3, label_column=2)
_UNSUPPORTED_LISTS = {
    "weapon tables": "Compra_TablasArmas",
    "style tables": "Compra_TablasEstilo",
    "Ars Magnus": "Compra_ArsMagnus",
    "metamagic": "MetamagiasSeleccionadas",
    "invocations": "InvocacionesSeleccionadas",
    "Elan": "Elan1_Nombre",
    "mental patterns": "Patrones_Psi_Actuales",
    "blood legacies": "LegadosSeleccionados",
    "essential abilities": "HabilidadesEsenciales_Adquiridas",
    "creature powers": "PoderesDeCriatura_AdquiridosNombres",
    "further secondaries": "Secundarias_extra",
    "notes": "NotasPrincipal",
}
_SUMMARY_LISTS = (
    *("VentajasComunesSeleccionadas", "VentajasSobrenaturalesSeleccionadas", "VentajasTrasfondoSeleccionadas"),
    *("DesventajasSeleccionadas", "HabilidadesKiNemesis", "TécnicasKi", "ConjurosSeleccionados"),
)
"""Formulas that older Excel cannot evaluate. The cells that they summarise are read instead."""
_ITEM_COLUMNS = {"Equipo de combate": "Títulos y Posesiones", "Equipo variado": "Índice de Peso"}
"""The label above each column of belongings, and the label below it."""
_ITEM_SUBHEADINGS = ("Vestimenta / ", "Artefactos")
_WEAPON_COLUMN_COUNT, _FIRST_MISSILE_COLUMN = 10, 6
_QUALITY_ROW, _KNOWLEDGE_ROW, _AMMUNITION_ROW, _GRIP_ROW, _DAMAGE_ROW = 1, 2, 4, 7, 16
_ARMOR_ROW_COUNT = 4


def detect_format(source: ImportSource) -> bool:
    return source.workbook is not None and {"Principal", "PDs", "Combate"} <= set(source.workbook.sheet_names)


def _get_named_text(workbook: Workbook, name: str) -> str:
    return find_cell(workbook, Location(name)).get_text()


def _read_identity(workbook: Workbook, draft: Draft) -> None:
    draft.character_name = _get_named_text(workbook, "Nombre")
    for name, (label, _) in get_name_table("characteristics").items():
        draft.ratings[f"score:{name}"] = require_integer(workbook, Location(label, "Principal", label, 0, 3))
    cells = [find_cell(workbook, Location(f"Categoría_{number}")) for number in range(1, 6)]
    paper_sheet.set_classes(
        draft, [(cell.get_text(), cell.get_neighbor(0, 4).get_integer()) for cell in cells if cell.get_text()]
    )
    for name in ("Raza", "Nephilim"):
        paper_sheet.set_race(draft, _get_named_text(workbook, name), _get_named_text(workbook, "Sexo") == "Mujer")
    draft.ratings[DAMAGE_RESISTANCE_KEY] = int(is_affirmative(find_cell(workbook, Location("Acumulacion"))))
    top = find_cell(workbook, Location("", "Principal", "Puntos de Creación"))
    summary_index = find_cell(workbook, Location("", "Principal", "Resistencias")).row_index - 1
    for cell in (*top.iterate_below("Resistencias"), *top.get_neighbor(0, 4).iterate_below("Bonos a Características")):
        if cell.get_text() and cell.row_index < summary_index and not cell.has_label("Desventajas"):
            paper_sheet.add_advantage(draft, cell.get_text())
    for cell in workbook.list_named_cells("Compra_ArtesMarciales"):
        if cell.get_text():
            paper_sheet.add_martial_art(draft, cell.get_text())


def _get_table_number(row: TableRow, heading: str) -> int:
    return 0 if row(heading).get_text() else row(heading).get_integer()


def _add_weapon_row(draft: Draft, row: TableRow, ammunition: TableRow | None, is_missile: bool) -> str:
    numbers = {"damage": _get_table_number(row, "Daño"), "speed": _get_table_number(row, "Turno")}
    if is_missile and ammunition:
        numbers["damage"] += _get_table_number(ammunition, "Daño")
        headings = {"range": "Alcance", "reload": "Recarga", "own_strength": "Fuerza"}
        numbers |= {field: _get_table_number(row, heading) for field, heading in headings.items()}
    types = [(ammunition or row)(heading).get_text() for heading in ("Crítico 1", "Crítico 2")]
    one_hand, two_hands = _get_table_number(row, "FUE Requerida"), _get_table_number(row, "FUE Req. 2M")
    # The table repeats the STR of a weapon that has only one grip.
    if one_hand == two_hands:
        one_hand, two_hands = (0, two_hands) if "A 2 manos" in row("Especial").get_text() else (one_hand, 0)
    name, fields = row.first_cell.get_text(), paper_sheet.build_weapon_fields(one_hand, two_hands, types, **numbers)
    if not find_translated_row(draft, "weapons", name):
        fields |= {"thrown": "Lanzable" in row("Especial").get_text(), "note": row("Especial").get_text()}
    return paper_sheet.add_equipment_row(draft, "weapons", name, fields)


def _read_weapons(workbook: Workbook, draft: Draft) -> Cell:
    """Return the cell with the final damage of the main weapon. Tabla_Combate has a column for each weapon."""
    get_table = cache(lambda: load_table(workbook, "Tabla_ArmasyEscudos"))
    first_cell, main_cell = find_cell(workbook, Location("Tabla_Combate")), None
    cells = {
        index: first_cell.get_neighbor(0, index)
        for index in range(_WEAPON_COLUMN_COUNT)
        if first_cell.get_neighbor(0, index).get_text()
    }
    shield_names = []
    for index, cell in sorted(
        cells.items(), key=lambda pair: not pair[1].get_neighbor(_KNOWLEDGE_ROW).has_label("Conocida")
    ):
        name, ammunition_name = cell.get_text(), cell.get_neighbor(_AMMUNITION_ROW).get_text()
        with draft.skip_on_error(name):
            if find_translated_row(draft, "shields", name):
                shield_names.append(paper_sheet.add_equipment_row(draft, "shields", name, {}))
                continue
            ammunition = find_table_row(get_table(), ammunition_name) if ammunition_name else None
            name = _add_weapon_row(draft, find_table_row(get_table(), name), ammunition, index >= _FIRST_MISSILE_COLUMN)
            paper_sheet.equip_weapon(
                draft, name, cell.get_neighbor(_QUALITY_ROW).get_integer(), cell.get_neighbor(_KNOWLEDGE_ROW).get_text()
            )
            main_cell = main_cell or cell
    is_hand_free = not (main_cell and main_cell.get_neighbor(_GRIP_ROW).has_label("A dos manos"))
    for name in shield_names:
        paper_sheet.equip_in_slot(draft, [equipment.OFF_HAND] * is_hand_free, name)
    unarmed = find_cell(workbook, Location("", "Combate", "Desarmado", 1, label_column=2))
    draft.ratings["ability:Unarmed module"] = int(main_cell is not None and unarmed.has_label("Conocida"))
    return main_cell.get_neighbor(_DAMAGE_ROW) if main_cell else unarmed.get_neighbor(0, 9)


def _read_armor(workbook: Workbook, draft: Draft) -> list[int]:
    """Return the total Armor Types, which are in the row below the layers."""
    get_table = cache(lambda: load_table(workbook, "Tabla_Armaduras"))
    heading = find_cell(workbook, Location("", "Combate", "Localización", 0, -3))

    def read_armor_types(cell: Cell) -> list[int]:
        return [cell.get_neighbor(0, 6 + index).get_integer() for index in range(len(DAMAGE_TYPES))]

    for cell in (heading.get_neighbor(number) for number in range(1, _ARMOR_ROW_COUNT + 1)):
        if (name := cell.get_text()) and cell.get_neighbor(0, 3).has_label("Cabeza"):
            draft.add_item(name)
            draft.report.add_items("Differs", "A helmet is only carried", name)
        elif name:
            with draft.skip_on_error(name):
                row, quality = find_table_row(get_table(), name), cell.get_neighbor(0, 5).get_integer()
                requirement, penalty, movement = (
                    _get_table_number(row, each) for each in ("Requerimiento", "Pen. Natural", "Rest. Movimiento")
                )
                fields = paper_sheet.build_armor_fields(
                    read_armor_types(cell), requirement, penalty, movement, row("Clase").has_label("Dura"), quality
                )
                paper_sheet.wear_armor(draft, name, quality, fields)
    return read_armor_types(heading.get_neighbor(_ARMOR_ROW_COUNT + 1)) if heading.sheet_name else []


def _read_values(workbook: Workbook, draft: Draft, locations: dict[str, Location]) -> dict[str, int]:
    values = {}
    for name, location in locations.items():
        with draft.skip_on_error(name):
            if (value := find_cell(workbook, location).find_integer()) is not None:
                values[name] = value
    return values


def _list_powers(draft: Draft) -> list[Power]:
    return [draft.find_row("powers", name) for name in draft.build_sheet().get_ratings_by_prefix("power:")]


def _read_ki_values(workbook: Workbook, draft: Draft) -> dict[str, int]:
    """The Ki page hides the six pools when they are unified, so they are read from the page of purchases."""
    labels = {pool: get_name_table("characteristics")[pool][0] for pool in KI_POOLS}
    total_offset = find_cell(workbook, Location("HA_final")).column_index - 4
    rates = _read_values(workbook, draft, {pool: Location("", "Ki", label, 0, 1, 2) for pool, label in labels.items()})
    locations = {f"Ki {pool}": Location("", "PDs", label, 0, total_offset, 4) for pool, label in labels.items()}
    pools = _read_values(workbook, draft, locations)
    uses_ki = any(row.kind in ("technique", "ki ability") for row in _list_powers(draft))
    if uses_ki and is_affirmative(find_cell(workbook, Location("", "Ki", "Unificación", 0, 1))):
        paper_sheet.unify_ki(draft)
    return pools | {f"Accumulation {pool}": rate for pool, rate in rates.items()}


def _read_belongings(workbook: Workbook, draft: Draft) -> None:
    for label, end_label in _ITEM_COLUMNS.items():
        for cell in iterate_column(workbook, "General", label, end_label):
            draft.add_item("" if cell.get_text().startswith(_ITEM_SUBHEADINGS) else cell.get_text())
    coins = ("Oro", "Plata", "Cobre")
    counts = _read_values(workbook, draft, {coin: Location(f"Monedas_{coin}", "General", coin, 0, 1) for coin in coins})
    paper_sheet.add_coins(draft, *(counts.get(coin, 0) for coin in coins))


def _report_unread_lists(workbook: Workbook, draft: Draft) -> None:
    for description, name in _UNSUPPORTED_LISTS.items():
        texts = (text.strip(", ") for cell in workbook.list_named_cells(name) for text in cell.get_text().split(";"))
        draft.report.add_items("Skipped", f"{NO_FIELD_HEADING} {description}", *texts)
    for name in (*_SUMMARY_LISTS, *_UNSUPPORTED_LISTS.values()):
        if isinstance(error := find_cell(workbook, Location(name)).value, FormulaError):
            remedy = "; its source cells are read instead" if name in _SUMMARY_LISTS else ""
            draft.report.add_items("Skipped", f"A list shows {error.text}{remedy}", name)
    languages = iterate_column(workbook, "Principal", "Lenguas")
    texts = (cell.get_neighbor(0, 1).get_text() for cell in languages if cell.get_text().endswith(("Base", "º")))
    draft.report.add_items("Skipped", f"{NO_FIELD_HEADING} languages", *texts)
    experience = _read_values(workbook, draft, {"XP": Location("", "General", "Exp actual", 1)}).get("XP")
    draft.report.add_items(
        "Skipped", "XP restarts at the threshold of the level", f"{experience} XP" if experience else ""
    )


def read_source(source: ImportSource, draft: Draft) -> None:
    workbook = source.workbook
    assert workbook
    _read_identity(workbook, draft)
    values = {name: require_integer(workbook, location) for name, location in _REQUIRED_VALUES.items()}
    initiative = require_integer(workbook, Location("Turno_Nat_final"))
    damage_cell, armor_types = _read_weapons(workbook, draft), _read_armor(workbook, draft)
    workbook_powers.read_ki_abilities(workbook, draft)
    workbook_powers.read_techniques(workbook, draft)
    workbook_powers.read_spells(workbook, draft)
    workbook_powers.read_psychic_powers(workbook, draft)
    _read_belongings(workbook, draft)
    locations = _OPTIONAL_VALUES.copy()
    if any(row.kind == "psychic" for row in _list_powers(draft)):
        locations["Free PP"] = _FREE_PP
    if _get_named_text(workbook, "TipoDeCriatura") not in ("", "Natural"):
        locations["Gnosis"] = Location("", "Principal", "Gnosis", 0, 1)
    secondaries = {name: Location(f"{aliases[0]}_final") for name, aliases in get_name_table("secondaries").items()}
    values |= _read_values(workbook, draft, locations) | _read_values(workbook, draft, {"MA": _AMPLIFIED_MA})
    values |= _read_ki_values(workbook, draft)
    values |= paper_sheet.select_secondaries(draft, _read_values(workbook, draft, secondaries))
    _report_unread_lists(workbook, draft)
    finals = paper_sheet.FinalValues(draft)
    finals.enter_values(values)
    finals.enter_initiative(initiative, includes_armor=True)
    if armor_types:
        finals.enter_armor_types(armor_types)
    with draft.skip_on_error("Damage and Movement"):
        finals.enter_damage(damage_cell.get_integer())
        finals.enter_movement(find_cell(workbook, Location("", "Principal", "Movimiento", 1)).get_integer())
