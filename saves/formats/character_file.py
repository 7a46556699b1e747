"""The character file format: one character in JSON or TOML, with the custom content that it needs."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import msgspec
import tomli_w

from tableside.rules.content.schema import SETTINGS, iterate_strings
from tableside.rules.content.type_coercion import to_json_data
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import MACROS, Belongings
from tableside.rules.errors import RuleError
from tableside.rules.games import load_game
from tableside.rules.serialization import Stored, replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import MAX_LINE_LENGTH, MAX_NUMBER, normalize_name, parse_name
from tableside.rules.views.seat_view import SeatView
from tableside.saves.formats.content_pack import serialize_pack
from tableside.saves.formats.document_reader import InvalidFileError, convert_document, read_document
from tableside.saves.formats.sheet_validation import require_sheet_validation

CHARACTER_FORMAT_VERSION = 1
CHARACTER_SUFFIXES = (".toml", ".json")
MAX_COLLECTION_SIZE = 10_000
"""The limit for each list or mapping in a character. A sheet may rate every row that a campaign can have."""
_MAX_TOTAL = 10**12
_MAX_RESOLUTION_PASSES = 8

Role = Literal["hero", "ally", "foe"]


class CharacterFile(Stored, frozen=True, kw_only=True):
    kind: Literal["character"] = "character"
    format_version: int = CHARACTER_FORMAT_VERSION
    game: str
    name: str
    role: Role = "hero"
    sheet: Sheet
    belongings: Belongings = Belongings()
    macros: dict[str, str] = {}
    content: dict[str, Any] = {}
    """Pack data, without its `kind` and `game` fields."""


def get_character_macros(campaign: AnyCampaignState, character_id: str) -> dict[str, str]:
    return {
        macro.name: macro.line for macro in campaign.get_entities(MACROS).values() if macro.owner_id == character_id
    }


def build_character_file(
    campaign: AnyCampaignState, view: SeatView, character_id: str, include_all_content: bool = False
) -> CharacterFile:
    """Without `include_all_content`, the content is the settings and the rows that they or the sheet refer to."""
    sheet, character_view = require_sheet_validation(view, character_id).sheet, view.get_character(character_id)
    content = serialize_pack(campaign)
    if not include_all_content:
        settings = content.get(SETTINGS, {})
        setting_references = {
            f"{SETTINGS} {index}": reference for index, reference in enumerate(iterate_strings([*settings.values()]))
        }
        content = serialize_pack(campaign, replace(sheet, choices=sheet.choices | setting_references))
        content |= {SETTINGS: settings} if settings else {}
    are_macros_visible = view.can_control(character_id) or campaign.get_character(character_id).is_player_character
    return CharacterFile(
        game=campaign.game.key,
        name=character_view.name,
        role="hero" if character_view.is_hero else "ally" if character_view.side == "party" else "foe",
        sheet=sheet,
        belongings=view.get_belongings(character_id),
        macros=get_character_macros(campaign, character_id) if are_macros_visible else {},
        content={table_name: rows for table_name, rows in content.items() if isinstance(rows, dict)},
    )


def serialize_character(document: CharacterFile) -> dict[str, Any]:
    data: dict[str, Any] = to_json_data(document)
    del data["belongings"]["note"]
    return data


def format_character_file(document: CharacterFile, path: str) -> str:
    """Raises `RuleError` if `document` exceeds a limit that `read_character_file` enforces."""
    _validate_limits(msgspec.to_builtins(replace(document, content={})))
    data = serialize_character(document)
    if path.lower().endswith(".json"):
        return msgspec.json.format(msgspec.json.encode(data)).decode() + "\n"
    return tomli_w.dumps(data)


def is_character_document(data: Mapping[str, Any]) -> bool:
    header = {normalize_name(key): value for key, value in data.items()}
    return normalize_name(str(header.get("kind", ""))) == "character" or "sheet" in header


def read_character_file(path: str) -> CharacterFile:
    return parse_character_document(read_document(path), path)


def parse_character_document(data: dict[str, Any], path: str) -> CharacterFile:
    if not is_character_document(data):
        raise InvalidFileError(path, "It is not a character: it has no “sheet”. Name a character file.")
    version = next((value for key, value in data.items() if normalize_name(key) == "format_version"), 0)
    if isinstance(version, int) and version > CHARACTER_FORMAT_VERSION:
        raise InvalidFileError(path, "It was saved by a newer tableside. Upgrade to read it.")
    document = convert_document(data, CharacterFile, path)
    try:
        _validate_limits(msgspec.to_builtins(replace(document, content={})))
        macros = {parse_name(name): line.strip() for name, line in document.macros.items()}
        belongings = document.belongings
        items = {parse_name(item): count for item, count in belongings.items.items() if count}
        if len(set(map(normalize_name, macros))) < len(document.macros):
            raise RuleError("Two macros have the same name. Rename one.")
        if len(set(map(normalize_name, items))) < sum(map(bool, belongings.items.values())):
            raise RuleError("Two items have the same name. Merge them into one.")
        return replace(
            document,
            game=load_game(normalize_name(document.game)).key,
            name=parse_name(document.name),
            macros=macros,
            belongings=replace(belongings, items=items, memo=""),
        )
    except RuleError as error:
        raise InvalidFileError(path, error) from None


def _validate_limits(value: object, field_path: str = "") -> None:
    maximum = MAX_NUMBER if field_path.startswith("sheet.ratings") else _MAX_TOTAL
    if isinstance(value, int) and abs(value) > maximum:
        raise RuleError(f"{field_path}: the limit is ±{maximum:,}.", "Check the value.", code="number_too_large")
    if isinstance(value, str) and len(value) > MAX_LINE_LENGTH:
        raise RuleError(
            f"{field_path}: it has at most {MAX_LINE_LENGTH:,} characters.", "Shorten it.", code="text_too_long"
        )
    if isinstance(value, dict | tuple | list):
        if len(value) > MAX_COLLECTION_SIZE:
            cause = f"{field_path}: it has at most {MAX_COLLECTION_SIZE:,} entries."
            raise RuleError(cause, "Remove some.", code="too_many_entries")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            _validate_limits(key, field_path)
            _validate_limits(item, f"{field_path}.{key}"[:120].removeprefix("."))


def canonicalize_sheet(builder: CharacterBuilder[Any], input_sheet: Sheet) -> Sheet:
    """Return `input_sheet` with names in the spelling of `builder`. Unknown names are unchanged."""
    for field_name, keys in (("ratings", input_sheet.ratings), ("choices", input_sheet.choices)):
        counts = Counter(map(_normalize_trait_key, keys))
        if duplicate := next((key for key in keys if counts[_normalize_trait_key(key)] > 1), None):
            raise RuleError(f"sheet.{field_name}: “{duplicate}” is given twice. Remove one.")
    # A trait may be listed only once its prerequisite is owned, so resolve in several passes.
    sheet, previous = replace(input_sheet, ratings=frozendict(), choices=frozendict(), ledger=()), None
    for _ in range(_MAX_RESOLUTION_PASSES):
        if sheet != previous:
            previous, sheet = sheet, _canonicalize_traits(builder, input_sheet, sheet)
    sheet = _canonicalize_traits(builder, input_sheet, sheet, keep_unknown=True)
    resolve_rating_key = _create_resolver(sheet.ratings)
    ledger = [replace(purchase, trait_key=resolve_rating_key(purchase.trait_key)) for purchase in input_sheet.ledger]
    sheet = replace(sheet, ledger=tuple(ledger))
    validation = validate_sheet(builder, replace(sheet, waived_problems=frozendict()))
    return replace(
        sheet,
        waived_problems=frozendict(
            _canonicalize_keys(input_sheet.waived_problems, [problem.id for problem in validation.problems])
        ),
        forgiven_overspend=frozendict(
            _canonicalize_keys(input_sheet.forgiven_overspend, [budget.name for budget in validation.budgets])
        ),
    )


def _normalize_trait_key(name: str) -> str:
    return ":".join(map(normalize_name, name.split(":")))


def _create_resolver(names: Iterable[str]) -> Callable[[str], str]:
    """Return a function that maps a name in any case to its spelling in `names`, and an unknown one to itself."""
    known_names = dict.fromkeys(names)
    by_normalized_name = {_normalize_trait_key(name): name for name in reversed(known_names)}
    return lambda input_name: (
        input_name
        if input_name in known_names
        else by_normalized_name.get(_normalize_trait_key(input_name), input_name)
    )


def _canonicalize_keys[V](values: Mapping[str, V], names: list[str]) -> dict[str, V]:
    resolve_name = _create_resolver(names)
    return {resolve_name(key): value for key, value in values.items()}


def _canonicalize_traits(
    builder: CharacterBuilder[Any], input_sheet: Sheet, partial_sheet: Sheet, keep_unknown: bool = False
) -> Sheet:
    """Add the traits of `input_sheet` that `builder` lists for `partial_sheet`; with `keep_unknown`, all of them."""
    traits = {_normalize_trait_key(trait.key): trait for trait in builder.list_traits(partial_sheet)}
    prefixes = sorted((trait.key for trait in traits.values() if trait.kind == "new"), key=len, reverse=True)

    def resolve_key(key: str) -> str:
        if trait := traits.get(_normalize_trait_key(key)):
            return trait.key
        prefix = next((candidate for candidate in prefixes if key.lower().startswith(candidate.lower())), "")
        return prefix + key[len(prefix) :] if prefix or keep_unknown else ""

    def resolve_choice(key: str, text: str) -> str:
        trait = traits.get(_normalize_trait_key(key))
        return _create_resolver(trait.options if trait else ())(text)

    ratings = {resolve_key(key): value for key, value in input_sheet.ratings.items() if value and resolve_key(key)}
    choices = {
        resolve_key(key): resolve_choice(key, text)
        for key, text in input_sheet.choices.items()
        if text and resolve_key(key)
    }
    return replace(partial_sheet, ratings=frozendict(ratings), choices=frozendict(choices))
