"""Reads, previews and applies the import of a character or a pack."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from tableside.rules.content.schema import SETTINGS, find_row, get_rule_value, split_rule_key
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import character_lifecycle
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import BELONGINGS, MACROS, SHEETS, Belongings, Character, Macro, Side
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.log_entry import MessagePart
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.rules.house_rules import references
from tableside.rules.house_rules.overrides import mark_rows_secret
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import format_list, normalize_name, sanitize_text, suggest_name
from tableside.rules.views.log_formatter import FormattedLine, format_parts
from tableside.saves.formats.campaign_json import is_campaign_json
from tableside.saves.formats.character_file import (
    CharacterFile,
    Role,
    canonicalize_sheet,
    get_character_macros,
    is_character_document,
    parse_character_document,
)
from tableside.saves.formats.content_pack import ContentPack, ImportConflictError, install_pack, parse_pack, read_pack
from tableside.saves.formats.document_reader import InvalidFileError
from tableside.saves.formats.map_file import MAP_SUFFIXES, MapFile, install_map, read_map_file
from tableside.saves.formats.sheet_validation import list_problem_messages
from tableside.saves.formats.source_file import CSV_SUFFIXES, WORKBOOK_SUFFIXES, SourceFile
lazy from tableside.rules.house_rules.renaming import rename_row
lazy from tableside.saves.importers.foreign_files import (
    ProgressCallback,
    find_importer,
    read_foreign_file,
    scan_directory,
    skip_unreadable,
)

PROBLEM_PREFIX = "Problem: "
IMPORT_SUFFIXES = (".toml", ".json", ".ecg", *MAP_SUFFIXES, *CSV_SUFFIXES, *WORKBOOK_SUFFIXES)


class DuplicateCharacterError(ImportConflictError):
    """The campaign already has a character of that name."""


class ImportRequest(msgspec.Struct, frozen=True):
    """A parsed file and the options for importing it."""

    pack: ContentPack
    character_file: CharacterFile | None = None
    allow_replace: bool = False
    """Whether it may replace a character or content of the same name."""
    keep_rules: bool = False
    """Whether to skip content rows that the campaign already has under the same name."""
    is_forced: bool = False
    is_standalone: bool = False
    """Whether the campaign exists only for this character file, so that the file's settings apply too."""
    map_file: MapFile | None = None
    characters: tuple[ImportRequest, ...] = ()
    """The characters of a directory, which follow `pack`. The options of this request apply to them."""

    def list_character_files(self) -> list[CharacterFile]:
        return [request.character_file for request in (self, *self.characters) if request.character_file]

    def with_role(self, role: Role) -> ImportRequest:
        characters = tuple(request.with_role(role) for request in self.characters)
        document = self.character_file and replace(self.character_file, role=role)
        return replace(self, character_file=document, characters=characters)

    @property
    def definition(self) -> CommandDefinition:
        return CommandDefinition("import", "", "", lambda context: apply_import(context, self), topic="build")


def read_import_request(
    path: str, campaign: AnyCampaignState, table_name: str | None = None, on_progress: ProgressCallback | None = None
) -> ImportRequest:
    """Read the file or the directory `path`. `on_progress` is called after each file of a directory."""
    if Path(path).is_dir():
        return _read_directory(path, campaign, on_progress)
    if is_campaign_json(path):
        raise InvalidFileError(path, "It is a whole campaign. Import it from the list of campaigns.")
    source = SourceFile(path)
    if path.lower().endswith(MAP_SUFFIXES) and not (source.is_csv or source.has_signature):
        map_file = read_map_file(path, campaign.game.map_rules)
        return ImportRequest(parse_pack({"game": campaign.game.key}, campaign, path), map_file=map_file)
    return _read_source(source, campaign, table_name)


def _read_source(source: SourceFile, campaign: AnyCampaignState, table_name: str | None = None) -> ImportRequest:
    path = source.path
    if is_character_document(source.document):
        return build_character_request(parse_character_document(source.document, path), path, campaign)
    is_pack = source.is_csv or "game" in map(normalize_name, source.document)
    if not is_pack and (importer := find_importer(source, campaign.game.key)):
        return ImportRequest(*read_foreign_file(source, importer, campaign))
    return ImportRequest(read_pack(source, campaign, table_name))


def _read_directory(path: str, campaign: AnyCampaignState, on_progress: ProgressCallback | None) -> ImportRequest:
    """Each character is read as if the catalogues and the characters before it were already imported."""
    directory = scan_directory(path, campaign, on_progress)
    request, report = ImportRequest(directory.pack), directory.report
    characters: dict[str, ImportRequest] = {}
    if directory.character_paths and request.pack.overrides:
        campaign = _simulate_import(campaign, replace(request, allow_replace=True, is_forced=True)).campaign
    for character_path in directory.iterate_character_paths():
        with skip_unreadable(report, character_path):
            character = _read_source(SourceFile(character_path), campaign)
            assert character.character_file
            name = character.character_file.name
            if earlier := characters.get(normalize_name(name)):
                raise InvalidFileError(character_path, f"{name} is also in {Path(earlier.pack.path).name}")
            campaign = _simulate_import(campaign, replace(character, allow_replace=True, is_forced=True)).campaign
            characters[normalize_name(name)] = character
            report.add_items("Read", "Characters", name)
    reports = (each.pack.report for each in characters.values() if each.pack.report)
    lines = [*report.format_lines(), *(line for each in reports for line in ("", *each))]
    if not (characters or directory.catalog_count):
        reason = f"It has no readable character or catalogue for {GAME_TITLES[campaign.game.key]}."
        raise InvalidFileError(path, f"{reason} Name one file, to see its problem.", code="no_catalog")
    return ImportRequest(replace(request.pack, report=tuple(lines)), characters=tuple(characters.values()))


def build_character_request(document: CharacterFile, path: str, campaign: AnyCampaignState) -> ImportRequest:
    if document.game != campaign.game.key:
        file_game, campaign_game = GAME_TITLES[document.game], GAME_TITLES[campaign.game.key]
        raise InvalidFileError(path, f"It is for {file_game}, and this campaign plays {campaign_game}.")
    return ImportRequest(parse_pack(document.content | {"game": document.game}, campaign, path), document)


def list_characters_named(campaign: AnyCampaignState, name: str) -> list[Character]:
    """Return the characters called `name`, excluding temporary ones, which an import never replaces."""
    return [
        character
        for character in campaign.list_characters()
        if normalize_name(character.name) == normalize_name(name) and not character.is_temporary
    ]


def find_changed_overrides(campaign: AnyCampaignState, pack: ContentPack) -> dict[str, object]:
    """Return the overrides in `pack` whose values differ from the rulebook of `campaign`."""
    canonical_keys = references.index_rule_keys(campaign.rulebook)
    return {
        key: value
        for key, value in pack.overrides.items()
        if value != get_rule_value(campaign.rulebook, canonical_keys.get(normalize_name(key), key))
    }


def _simulate_import(campaign: AnyCampaignState, request: ImportRequest) -> AnyContext:
    action = Action(Command(request.definition.name, is_forced=request.is_forced))
    context = create_context(campaign, action, RandomSource(), definition=request.definition)
    context.run_handler()
    return context


def preview_import(campaign: AnyCampaignState, request: ImportRequest) -> list[FormattedLine]:
    """Return the log lines that `request` would produce, without committing it."""
    return format_parts(_simulate_import(campaign, request).log.parts, GM)


def omit_added_rows(lines: Iterable[str], request: ImportRequest) -> list[str]:
    """Return the log `lines` without those of new rows, if the report of `request` already lists them."""
    return [
        line
        for line in lines
        if not (request.pack.report and (line.endswith(", added.") or line.startswith("The Rules screen")))
    ]


def apply_import(context: AnyContext, request: ImportRequest) -> None:
    document, path = request.character_file, request.pack.path
    if request.map_file:
        if context.campaign.battle_map and not request.allow_replace:
            raise ImportConflictError("The campaign already has a map.", code="duplicate_map")
        install_map(context, request.map_file, path)
        return
    if document is None:
        if {each.role for each in request.list_character_files()} == {"foe"}:
            with context.log.restrict_audience(()):
                mark_rows_secret(context, _import_content(context, request))
        else:
            _import_content(context, request)
        for each in request.characters:
            apply_import(context, replace(each, allow_replace=request.allow_replace, keep_rules=request.keep_rules))
        if not context.log.parts:
            context.log.add_gm_message(f"From {sanitize_text(Path(path).name)}: nothing to add.")
        return
    existing = list_characters_named(context.campaign, document.name)
    if len(existing) > 1:
        raise InvalidFileError(path, f"{len(existing)} here are called {document.name}. Rename all but one.")
    if existing and not request.allow_replace:
        raise DuplicateCharacterError(f"{existing[0].name} is already in the campaign.", code="duplicate_character")
    if existing:
        character = existing[0]
    else:
        side: Side = "foes" if document.role == "foe" else "party"
        template = Character("", document.name, is_hero=document.role == "hero", side=side)
        blank_sheet = context.campaign.builder.create_blank_sheet()
        character = character_lifecycle.create_character(context, template, blank_sheet)
    context.log.add_message(character, " is imported again." if existing else " is imported.")
    previous_values = _collect_labeled_values(context.campaign, character)
    with context.log.restrict_audience(()):  # the names of the file and of its rows may be spoilers
        added_keys = _import_content(context, request)
    if context.campaign.is_secret(character):
        mark_rows_secret(context, added_keys)
    try:
        sheet = canonicalize_sheet(context.campaign.builder, document.sheet)
    except RuleError as error:
        raise InvalidFileError(path, error) from None
    _require_known_traits(context, sheet, path)
    _store_character_data(context, character, sheet, document)
    if existing:
        differences = _describe_differences(previous_values, _collect_labeled_values(context.campaign, character))
        for text in list(differences) or ["No differences."]:
            _log_character_message(context, character, text)
    for text in list_problem_messages(validate_sheet(context.campaign.builder, sheet)):
        _log_character_message(context, character, PROBLEM_PREFIX + text)


def _log_character_message(context: AnyContext, character: Character, text: str) -> None:
    # Only a player character's lines are public, because they can include macro names.
    is_public = character.is_player_character and not (character.is_concealed or context.campaign.is_secret(character))
    context.log.parts.append(MessagePart((text,), None if is_public else ()))


def _import_content(context: AnyContext, request: ImportRequest) -> list[str]:
    """Install the pack of `request`, and return the keys of the new rows.

    A character file may add rows, but not change settings or remove rows.
    """
    for key, new_name in request.pack.new_names_by_key.items():
        rename_row(context, key, new_name)
    canonical_keys = references.index_rule_keys(context.rulebook)

    def should_skip(key: str, value: object) -> bool:
        is_campaign_wide = split_rule_key(key)[0] == SETTINGS or value is None
        if request.character_file and is_campaign_wide and not request.is_standalone:
            return True
        row = find_row(context.rulebook, canonical_keys.get(normalize_name(key), key))
        is_completion = key in request.pack.replaceable_keys or getattr(row, "provisional", False)
        is_provisional = request.character_file and isinstance(value, dict) and value.get("provisional")
        return (
            bool(is_provisional or (request.keep_rules and not is_completion)) and normalize_name(key) in canonical_keys
        )

    changes = find_changed_overrides(context.campaign, request.pack)
    skipped = {key: value for key, value in changes.items() if should_skip(key, value)}
    candidates = changes if request.character_file else request.pack.overrides
    accepted = {key: value for key, value in candidates.items() if key not in skipped}
    install_pack(context, replace(request.pack, overrides=accepted), request.allow_replace)
    if skipped:
        names = format_list([" ".join(split_rule_key(key)) for key in skipped], "and")
        message = f"The file differs in {names}. The campaign's own rules stand."
        context.log.parts.append(MessagePart((message,), ()))
    return [key for key in sorted(context.rulebook.ruled) if normalize_name(key) not in canonical_keys]


def _require_known_traits(context: AnyContext, sheet: Sheet, path: str) -> None:
    validation = validate_sheet(context.campaign.builder, sheet)
    unknown_keys = [key for key in (*sheet.ratings, *sheet.choices) if key not in validation.traits]
    if texts := [problem.message for problem in validation.errors if problem.trait_key in unknown_keys]:
        hint = suggest_name(unknown_keys[0], list(validation.traits))
        context.require_rule(
            False,
            f"{sanitize_text(Path(path).name)}: {' '.join(texts[:12])} "
            + (hint if hint.endswith("?") else "Import the pack that has it first."),
        )


def _store_character_data(context: AnyContext, character: Character, sheet: Sheet, document: CharacterFile) -> None:
    context.campaign.put_entity(SHEETS, character.id, sheet)
    old_belongings = context.campaign.get_entity(BELONGINGS, character.id) or Belongings()
    if (belongings := replace(document.belongings, memo=old_belongings.memo)) != old_belongings:
        context.campaign.put_entity(BELONGINGS, character.id, belongings)
    for name in get_character_macros(context.campaign, character.id):
        context.campaign.put_entity(MACROS, f"{character.id}:{normalize_name(name)}", None)
    for name, line in document.macros.items():
        context.campaign.put_entity(MACROS, f"{character.id}:{normalize_name(name)}", Macro(name, line, character.id))


def _collect_labeled_values(
    campaign: AnyCampaignState, character: Character
) -> dict[tuple[str, str], tuple[str, object]]:
    """Return the label and value of everything about `character` that an import can change."""
    sheet, belongings = campaign.get_sheet(character), campaign.get_entity(BELONGINGS, character.id) or Belongings()
    traits = validate_sheet(campaign.builder, sheet).traits

    def get_label(key: str) -> str:
        return traits[key].label if key in traits else key

    paid_by_trait: dict[str, int] = {}
    for purchase in sheet.ledger:
        paid_by_trait[purchase.trait_key] = paid_by_trait.get(purchase.trait_key, 0) + purchase.price
    groups: Mapping[str, Mapping[str, object]] = {
        "": {
            "Made": sheet.creation_method,
            "Stage": "in play" if sheet.is_locked else "creation",
            f"{campaign.game.award_label} earned": sheet.earned_experience,
            "Money": belongings.money,
        },
        "{}": sheet.ratings | sheet.choices,
        "Paid for {}": paid_by_trait,
        "Forced by the GM, {}": sheet.waived_problems,
        "Overspending forgiven, {}": sheet.forgiven_overspend,
        "Carried, {}": belongings.items,
        "Macro {}": get_character_macros(campaign, character.id),
    }
    return {
        (label_template, key): (label_template.format(get_label(key)) or key, value)
        for label_template, values in groups.items()
        for key, value in values.items()
    }


def describe_holdings(campaign: AnyCampaignState, character: Character) -> str:
    """Return the summary of the sheet, and the values that its validation does not limit, such as money."""
    holdings = [
        f"{label}: {value}"
        for (template, _), (label, value) in _collect_labeled_values(campaign, character).items()
        if value and template not in ("{}", "Paid for {}", "Macro {}")
    ]
    summary = campaign.game.describe_sheet(campaign.rulebook, campaign.get_sheet(character))
    return f"{'. '.join(filter(None, [summary, *holdings]))}."


def _describe_differences(
    previous_values: Mapping[tuple[str, str], tuple[str, object]],
    current_values: Mapping[tuple[str, str], tuple[str, object]],
) -> Iterator[str]:
    for key, (label_text, _) in {**previous_values, **current_values}.items():
        old, new = (values[key][1] if key in values else "none" for values in (previous_values, current_values))
        if old != new:
            yield f"{label_text}: {old} → {new}"
