"""Writes the project's own small files in other programs' formats. The characters and powers are invented."""

import json
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from tableside.rules.serialization import replace
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.importers.import_service import read_import_request


def import_file(driver, path, **options):
    """Import `path` without a backup, and return the report and the log entry as text."""
    request = replace(read_import_request(str(path), driver.campaign), **options)
    entry = driver.session.run_definition(request.definition, request.is_forced)
    return "\n".join([*request.pack.report, format_entry(entry, driver.session.seat)])


def write_json(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    return path


def write_xlsx(path, rows_by_sheet):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_ods(path, rows_by_sheet):
    def format_cell(value):
        if value is None:
            return "<table:table-cell/>"
        attributes = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return (
            f"<table:table-cell office:value-type={attributes}><text:p>{escape(str(value))}</text:p></table:table-cell>"
        )

    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(format_cell, row or [None]))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in rows_by_sheet.items()
    )
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    namespaces = " ".join(f'xmlns:{prefix}="{urn}:{prefix}:1.0"' for prefix in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{urn}:manifest:1.0"/>')
        archive.writestr("content.xml", f"<office:document-content {namespaces}>{body}</office:document-content>")
    return path


# The Anima workbook

_SCORES = {"AGI": 8, "CON": 7, "DES": 9, "FUE": 6, "INT": 10, "PER": 4, "POD": 10, "VOL": 7}
_POOLS = ("AGI", "CON", "DES", "FUE", "POD", "VOL")
_GRADES = ("Base", "Intermedio", "Avanzado", "Arcano")
_SPELL_HEADINGS = [
    *("Conjuro", "Vía", "Nivel", "Diario", "Tipo", "Acción"),
    *(f"{prefix}{grade}" for prefix in ("Int. R. ", "Zeón ", "Mant. ", "") for grade in _GRADES),
    "Efecto",
]


def _build_spell_row(name, path, level, spell_type, effect_text, description=""):
    is_shield = spell_type == "Defensa"
    return [
        *(name, path, level, "No", spell_type, "Pasiva" if is_shield else "Activa", 6, 9, 12, 15, 40, 80, 120, 160),
        *((5, 10, 15, 20) if is_shield else ["No"] * 4),
        *(effect_text.format(f"{number:,}".replace(",", ".")) for number in (70, 140, 700, 1400)),
        description,
    ]


# Each row is keyed by its first cell, and fills the cells to the right of it.
WORKBOOK_ROWS = {
    "General!D22": ["Nombre:", None, "Inés Vega"],
    "General!D23": ["Raza:", None, "Humano", None, None, None, "Nephilim Daimah"],
    "General!X15": ["Equipo de combate"],
    "General!X16": ["Cuerda"],
    "General!X34": ["Artefactos"],
    "General!X46": ["Títulos y Posesiones"],
    "General!X59": ["Oro", 12],
    **{f"Principal!D{11 + index}": [name, score, None, score] for index, (name, score) in enumerate(_SCORES.items())},
    "Principal!N10": ["Puntos de Vida"],
    "Principal!N11": [135],
    "Principal!N15": ["Cansancio"],
    "Principal!N16": [7],
    "Principal!C31": ["Total", 95],
    "Principal!C34": ["Puntos de Creación"],
    "Principal!C35": ["Don", None, None, None, "Reflejos rápidos (1)"],
    "Principal!C36": ["Acceso a 1 disciplina psiquica"],
    "Principal!C37": ["Paso de garza"],
    "Principal!G48": ["Bonos a Características"],
    "Principal!C50": ["Desventajas"],
    "Principal!C51": ["-2 a característica: PER"],
    "Principal!C55": ["-2 a característica: PER", "#NAME?"],
    "Principal!C56": ["Resistencias"],
    **{
        f"Principal!D{57 + index}": [label, *[None] * 5, value]
        for index, (label, value) in enumerate(
            {"Pres. Base": 45, "RF": 50, "RE": 50, "RV": 50, "RM": 85, "RP": 50}.items()
        )
    },
    "PDs!O7": ["Guerrero Acróbata", None, None, None, 2],
    "PDs!O9": ["Hechicero", None, None, None, 2],
    **{f"PDs!AA{25 + index}": [value] for index, value in enumerate([90, 15, 100, 20])},
    **{f"PDs!E{30 + index}": [pool, *[None] * 21, 10] for index, pool in enumerate(_POOLS)},
    "PDs!E49": ["Tabla de Área"],
    "PDs!E59": ["Kempo"],
    **{f"PDs!AA{93 + index}": [value] for index, value in enumerate([600, 50, 120, 0, 45, "-"])},
    "Combate!C11": ["Armadura", None, None, "Localización"],
    "Combate!C12": ["Acolchada", None, None, "Camisola", None, 0, 1, 1, 1, 1, 2, 2, 0],
    "Combate!I16": [1, 1, 1, 1, 2, 2, 0],
    "Combate!AW30": ["Espada larga", "Arco corto", 0, 0, 0, 0, "Lanzadardos"],
    "Combate!AW31": [5, 0, 0, 0, 0, 0, 0],
    "Combate!AW32": ["Conocida", "Distinta", None, None, None, None, "Conocida"],
    "Combate!AW34": ["-", "-", "-", "-", "-", "-", "Dardos"],
    "Combate!AW46": [75, 35, "#N/A"],
    "Ki!H10": ["Unificación:", "Sí", None, "Uso del Ki", *[None] * 4, "-", 40, True],
    "Ki!K11": ["Control del Ki", *[None] * 4, "-", 30, True],
    "Ki!K13": ["├", "Detección del Ki", None, None, None, 20, None, False],
    "Ki!K15": ["└", "Aura de humo", None, None, None, "-", 10, True],
    **{f"Ki!C{12 + 2 * index}": [pool, 5 if pool == "DES" else 1] for index, pool in enumerate(_POOLS)},
    "Creación de Técnicas!C12": ["Técnica 1", "Tajo del alba", *[None] * 10, "Nivel:", 1, None, None, None, "CM:", 30],
    "Creación de Técnicas!V12": ["Coste:", None, "DES 12, FUE 3"],
    "Creación de Técnicas!D24": ["Opciones de los efectos"],
    "Creación de Técnicas!D25": ["Habilidad de Ataque", *[None] * 5, "Espejismo"],
    "Creación de Técnicas!D29": ["+50", *[None] * 5, "2 espejismos"],
    "Místicos!P11": ["At.", "Def.", *[None] * 7, "Conjuro"],
    "Místicos!P12": [110, 90, *[None] * 7, "Sopor"],
    "Místicos!C15": ["Fuego", None, None, None, None, 10],
    "Místicos!W52": ["Habilidades Metamágicas"],
    "Psíquicos!H10": ["Potencial Psíquico", *[None] * 13, "Poderes"],
    "Psíquicos!H11": [60, *[None] * 13, "Astilla"],
    "Psíquicos!V12": ["Telequinesis", None, None, "Nivel:", 1],
    "Psíquicos!C20": ["CVs Libres", None, None, 4],
    "Tablas!D1": [
        "Arma",
        "Daño",
        "Turno",
        "FUE Requerida",
        "FUE Req. 2M",
        "Crítico 1",
        "Crítico 2",
        "Recarga",
        "Alcance",
    ],
    "Tablas!D2": ["Espada larga", 50, 0, 6, 6, "FIL", "-", "-", "-"],
    "Tablas!D3": ["Arco corto", 30, -10, "-", 4, "PEN", "-", 1, 40],
    "Tablas!D4": ["Lanzadardos", 5, -20, 3, 3, "-", "-", 2, 25],
    "Tablas!D5": ["Dardos", 20, 0, 0, 0, "PEN", "-"],
    "Tablas!D7": ["Armadura", "Requerimiento", "Pen. Natural", "Rest. Movimiento", "Clase"],
    "Tablas!D8": ["Acolchada", 0, -5, 0, "Blanda"],
    "Tablas Magia!D5": _SPELL_HEADINGS,
    "Tablas Magia!D6": _build_spell_row("Chispa veloz", "Fuego", 2, "Ataque", "Daño {}.", "Ataca en la TA de Calor."),
    "Tablas Magia!D7": _build_spell_row("Muro de brasas", "Fuego", 10, "Defensa", "Tiene {} puntos de Resistencia"),
    "Tablas Magia!D8": _build_spell_row("Sol cautivo", "Fuego", 12, "Ataque", "Daño {}"),
    "Tablas Magia!D9": _build_spell_row("Sopor", "Libre acceso", 2, "Anímico", "RM o RP 120 / {} minutos"),
    "Tablas psiquica!D6": ["Poder", "Disciplina", "Nivel", "Mantenido", "Acción", "RUT", "FAC", "MED", "DIF", "MDF"],
    "Tablas psiquica!D7": [
        "Astilla",
        "Telequinesis",
        1,
        "No",
        "Activa",
        "Fatiga 2",
        "Fatiga 1",
        "Daño 40",
        "Daño 60 / -1 TA",
    ],
}
_WORKBOOK_NAMES = {
    "Nombre": "General!F22",
    "Raza": "General!F23",
    "Nephilim": "General!J23",
    **{name: f"Principal!G{11 + index}" for index, name in enumerate(_SCORES)},
    "Turno_Nat_final": "Principal!D31",
    "Categoría_1": "PDs!O7",
    "Categoría_2": "PDs!O9",
    **{f"{name}_final": f"PDs!AA{25 + index}" for index, name in enumerate(["HA", "HP", "HE", "LlevarArmadura"])},
    **{
        f"{name}_final": f"PDs!AA{93 + index}"
        for index, name in enumerate(["Zeón", "ACT", "Ocultismo", "Buscar", "Tactica", "Medicina"])
    },
    "Compra_TablasEstilo": "PDs!E49:K58",
    "Compra_ArtesMarciales": "PDs!E59:AA77",
    "Tabla_Combate": "Combate!AW30:BF46",
    "Orden_VíasAprendidas": "Místicos!C15:C25",
    "Tabla_ArmasyEscudos": "Tablas!D2:Y5",
    "Tabla_Armaduras": "Tablas!D8:R8",
    "Tabla_Conjuros": "'Tablas Magia'!D6:Z680",
    "Tabla_PoderesPsi": "'Tablas psiquica'!D7:T145",
}
_NAMES_SINCE_8_7 = {
    "Vida_final": "Principal!N11",
    **{f"{name}_final": f"Principal!J{58 + index}" for index, name in enumerate(["RF", "RE", "RV", "RM", "RP"])},
    "VentajasComunesSeleccionadas": "Principal!D55",
    "CVLibres_final": "Psíquicos!F20",
}


def build_anima_workbook(version="8.7", changed_rows=()):
    """Version 8.6 lacks some names, and has worksheet-level ones that refer to another file."""
    workbook = Workbook()
    for address, values in (WORKBOOK_ROWS | dict(changed_rows)).items():
        sheet_name, _, coordinate = address.partition("!")
        sheet = workbook[sheet_name] if sheet_name in workbook else workbook.create_sheet(sheet_name)
        row_number, first_column = coordinate_to_tuple(coordinate)
        for column_number, value in enumerate(values, first_column):
            if value is not None:
                sheet[f"{get_column_letter(column_number)}{row_number}"] = value
    for name, reference in (_WORKBOOK_NAMES | (_NAMES_SINCE_8_7 if version == "8.7" else {})).items():
        workbook.defined_names[name] = DefinedName(name, attr_text=reference)
    if version == "8.6":
        workbook["Ki"].defined_names["HA_final"] = DefinedName("HA_final", attr_text="[1]PDs!$AA$26")
    return workbook


def write_anima_workbook(path, version="8.7", changed_rows=()):
    build_anima_workbook(version, changed_rows).save(path)
    return path


# Foundry


def _wrap_values(**fields):
    return {name: {"value": value} for name, value in fields.items()}


def _wrap_bases(**fields):
    return {name: {"base": {"value": value}, "final": {"value": 0}} for name, value in fields.items()}


def build_foundry_item(name, item_type, system):
    return {"_id": name[:16], "name": name, "type": item_type, "system": system}


def build_foundry_spell(name="Chispa Veloz", via="fire", damage=80):
    grades = {
        grade: _wrap_values(intRequired=5 + index, zeon=30 * index, maintenanceCost="No", description="Quema.")
        | _wrap_values(damage=damage * index)
        for index, grade in enumerate(["base", "intermediate", "advanced", "arcane"], 1)
    }
    fields = _wrap_values(level=2, via=via, spellType="attack", actionType="active", critic="heat")
    return build_foundry_item(name, "spell", fields | {"grades": grades, "description": "<p>Arde &amp; vuela [b].</p>"})


def build_foundry_psychic_power():
    effects = {
        "20": {"value": "Fatiga 3", "fatigue": {"value": 3}},
        "40": {"value": "RP 90"},
        "80": {"value": "RP 110"},
    }
    fields = _wrap_values(
        level=1, discipline="telepathy", actionType="active", combatType="attack", hasMaintenance=True
    )
    return build_foundry_item("Susurro", "psychicPower", fields | {"effects": effects})


def build_foundry_weapon(name="Espada larga", damage=50):
    system = _wrap_bases(damage=damage, initiative=0) | _wrap_values(quality=0, equipped=True)
    system |= {"strRequired": _wrap_bases(oneHand=6, twoHands=0), "critic": _wrap_values(primary="cut", secondary="-")}
    return build_foundry_item(name, "weapon", system)


def build_foundry_armor(name="Concha", armor_type="hard"):
    numbers = _wrap_bases(cut=4, impact=3, thrust=4, heat=1, electricity=0, cold=2, energy=0)
    numbers |= _wrap_bases(wearArmorRequirement=30, naturalPenalty=-10, movementRestriction=-1)
    return build_foundry_item(name, "armor", numbers | _wrap_values(type=armor_type, equipped=True))


def build_foundry_actor():
    primaries = _wrap_values(strength=8, dexterity=7, agility=6, constitution=9)
    primaries |= _wrap_bases(intelligence=9, power=8, willPower=6, perception=5)
    secondaries = {"lifePoints": {"value": 20, "max": 180}, "fatigue": {"value": 9, "max": 9}} | _wrap_bases(
        initiative=70
    )
    secondaries["resistances"] = _wrap_bases(physical=50, disease=50, poison=50, magic=75, psychic=45)
    technique = _wrap_values(level=0, dexterity=4, martialKnowledge=20, description="Un golpe doble.")
    items = [build_foundry_weapon(), build_foundry_armor(), build_foundry_spell(), build_foundry_psychic_power()]
    system = {
        "general": {
            "levels": [build_foundry_item("Paladín Oscuro", "level", {"level": 3})],
            "advantages": [build_foundry_item("Sentidos agudos", "advantage", {})],
            "titles": [build_foundry_item("Barón", "title", {})],
            "money": _wrap_values(gold=3, silver=20),
        },
        "characteristics": {"primaries": primaries, "secondaries": secondaries},
        "secondaries": {"perception": _wrap_bases(notice=85, track=0), "intellectual": _wrap_bases(science=40)},
        "combat": _wrap_bases(attack=110, block=105, dodge=5) | _wrap_values(wearArmor=40) | {"weapons": items[:1]},
        "mystic": {"zeon": {"max": 300}, "act": _wrap_bases(main=20)} | _wrap_bases(magicProjection=60),
        "psychic": {"psychicPoints": {"max": 2}} | _wrap_bases(psychicPotential=30),
    }
    items.append(build_foundry_item("Doble filo", "technique", technique))
    return {"name": "Bruno", "type": "character", "items": items, "system": system}


# Exalted

_ATTRIBUTES = {
    "Physical": {"Strength": 3, "Dexterity": 4, "Stamina": 3},
    "Social": {"Charisma": 2, "Manipulation": 2, "Appearance": 2},
    "Mental": {"Perception": 4, "Intelligence": 4, "Wits": 3},
}
_VIRTUES = {"Compassion": 2, "Conviction": 3, "Temperance": 1, "Valor": 4}


def _format_ratings(ratings):
    return "".join(f'<{name} creationValue="{rating}"/>' for name, rating in ratings.items())


_ATTRIBUTES_XML = "".join(f"<{group}>{_format_ratings(ratings)}</{group}>" for group, ratings in _ATTRIBUTES.items())
ANATHEMA_TEXT = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<ExaltedCharacter repositoryId="Zoe" repositoryPrintName="Zoe">
<Description><CharacterName><![CDATA[Zoë]]></CharacterName><Player>Sam</Player></Description>
<Statistics experienced="true">
<Rules><RuleSet name="CoreRules"/></Rules>
<CharacterType subtype="TemplateType.Default">Solar</CharacterType>
<CharacterConcept><Caste type="Dawn"/><Nature type="Bravo"/><Concept>Duellist</Concept></CharacterConcept>
<Essence creationValue="3"/><Willpower creationValue="7"/>
<Virtues>{_format_ratings(_VIRTUES)}</Virtues>
<Attributes>{_ATTRIBUTES_XML}</Attributes>
<Abilities>
<Melee creationValue="3" experiencedValue="4"><Specialty name="Swords" creationValue="2"/></Melee>
<MartialArts creationValue="2"/><Endurance creationValue="2" favored="true"/>
<Awareness creationValue="3"/><Occult creationValue="3"/>
<Craft><subTrait creationValue="2"><traitName>Glass</traitName></subTrait></Craft>
</Abilities>
<Backgrounds><Background creationValue="2">Allies (The Guild)</Background></Backgrounds>
<Charms>
<CharmGroup name="Melee" type="Solar">
<Charm name="Solar.ExcellentStrike"/><Charm name="Solar.HungryTigerTechnique" experienceLearned="true"/>
</CharmGroup>
<CharmGroup name="Awareness" type="Solar">
<Charm name="Solar.SensoryAcuityPrana"/><Charm name="Solar.KeenHearingandTouchTechnique"/>
</CharmGroup>
<CharmGroup name="Occult" type="Solar"><Charm name="Solar.TerrestrialCircleSorcery"/></CharmGroup>
<CharmGroup name="Endurance" type="Solar"><Charm name="Solar.Ox-BodyTechnique"><Special><Categories>
<Category.-0 creationValue="1"/><Category.-1x2 creationValue="0"/><Category.-1-2x2 creationValue="1"/>
</Categories></Special></Charm></CharmGroup>
<CharmGroup name="HeronStyle" type="Solar"><Charm name="Solar.PartingReedsandRain"/></CharmGroup>
<Combos><Combo><Name>Red Dawn</Name>
<Charm name="Solar.ExcellentStrike"/><Charm name="Solar.HungryTigerTechnique"/>
</Combo></Combos>
</Charms>
<Spells><Spell name="Terrestrial.DeathObsidianButterflies"/></Spells>
<Experience><Entry points="20"/><Entry points="5"/></Experience>
<AdditionalModels>
<Model templateId="SolarVirtueFlaw"><Content><VirtueFlaw><Name>Berserk Anger</Name></VirtueFlaw></Content></Model>
<Model templateId="Equipment"><Content>
<item><templateId>Daiklave</templateId><material>Orichalcum</material></item>
<item><templateId>Singing Whip</templateId></item>
</Content></Model>
<Model templateId="Linguistics"><Content><linguistics><language>Old Realm</language></linguistics></Content></Model>
</AdditionalModels>
</Statistics>
</ExaltedCharacter>
"""


def write_anathema_file(path, text=ANATHEMA_TEXT):
    Path(path).write_bytes(text.encode("latin-1"))
    return path


def build_generator_character():
    return {
        "id": "char.ilse",
        "name": "Ilse",
        "edition": "1e",
        "exalt_type": "Dragon-Blooded",
        "caste": "fire",
        "essence_rating": 2,
        "attributes": {name.lower(): dots for group in _ATTRIBUTES.values() for name, dots in group.items()},
        "abilities": {"melee": 4, "martial_arts": 1, "endurance": 2, "craft": 0, "archery": 2},
        "crafts": [{"focus": "Pottery", "rating": 3}],
        "favored_abilities": ["archery"],
        "specialties": [{"ability": "melee", "name": "Spears", "rating": 1}],
        "virtues": {name.lower(): dots for name, dots in _VIRTUES.items()},
        "willpower_purchased": 1,
        "wp_virtue_component": 6,
        "backgrounds": [{"name": "Artifact", "rating": 2, "note": ""}, {"name": "Artifact", "rating": 1, "note": ""}],
        "charms": ["dragonblooded.melee.ember-edge"],
        "ox_body": [{"variant": "one-two", "health_levels": [-1, -2]}],
        "health_bonus_levels": [{"penalty": 0, "removed": False}, {"penalty": -4, "removed": True}],
        "weapons": [
            {"name": "Daiklave", "speed": 3, "accuracy": 3, "damage": 5, "damage_type": "L", "defense": 2}
            | {"min_strength": 2, "artifact_rating": 2, "attunement": 5, "material": "jade"},
            {"name": "Reed Bow", "accuracy": 1, "rate": 2, "range": 120, "max_strength": 3},
        ],
        "armor": [{"name": "Lacquer Coat", "soak_lethal": 4, "soak_bashing": 5, "mobility_penalty": -1, "fatigue": 1}],
        "merits_flaws": [{"merit_id": "lucky"}],
        "chargen_locked": True,
        "xp_earned": 20,
        "xp_log": [{"target": "abilities.melee", "cost": 5}],
    }


def build_generator_charm(name="Ember Edge", **fields):
    charm_id = f"dragonblooded.melee.{name.lower().replace(' ', '-')}"
    return {
        "id": charm_id,
        "name": name,
        "category": "melee",
        "exalt_type": "Dragon-Blooded",
        "type": "Supplemental",
        "min_ability": 2,
        "min_essence": 1,
        "prerequisites": [],
        "cost": {"raw": "1 mote per two dice"},
        "duration": "Instant",
        "description": "Adds two dice to an attack for each mote.",
    } | fields
