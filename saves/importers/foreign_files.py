"""Runs the games' importers on another program's file, or on a directory of them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import Belongings
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_REGISTRY, GAME_TITLES
from tableside.rules.importing.draft import ImportDraft
from tableside.rules.importing.importer import Importer
from tableside.rules.importing.report import ImportReport
from tableside.rules.serialization import replace
from tableside.rules.sheet.purchases import quote_lock
from tableside.rules.sheet.validation import validate_sheet
from tableside.saves.formats.character_file import (
    CharacterFile,
    is_character_document,
    parse_character_document,
    serialize_character,
)
from tableside.saves.formats.content_pack import ContentPack
from tableside.saves.formats.document_reader import InvalidFileError
from tableside.saves.formats.source_file import SourceFile

type ProgressCallback = Callable[[int, int], None]
"""Receives the number of files read, and their total."""

MAX_DIRECTORY_FILES, MAX_DIRECTORY_CHARACTERS = 10_000, 100
_CHARACTER_SUFFIXES = (".json", ".toml", ".ecg", ".xlsm", ".xlsx")
_PROGRESS_BAR_WIDTH = 20


def format_progress(read_count: int, total_count: int) -> str:
    filled_width = _PROGRESS_BAR_WIDTH * read_count // total_count
    return f"{'█' * filled_width:░<{_PROGRESS_BAR_WIDTH}} {read_count:,}/{total_count:,}"


def find_importer(source: SourceFile, game_key: str) -> Importer | None:
    """Raises `InvalidFileError` if `source` is in a format of a game other than `game_key`."""
    for key in sorted(GAME_REGISTRY, key=lambda key: key != game_key):
        for importer in GAME_REGISTRY[key].load_importers():
            if importer.detect_format(source):
                if key == game_key:
                    return importer
                file_game, campaign_game = GAME_TITLES[key], GAME_TITLES[game_key]
                reason = f"It is {importer.FORMAT_NAME} for {file_game}, and this campaign plays {campaign_game}."
                raise InvalidFileError(source.path, reason, code="wrong_game")
    return None


@contextmanager
def _prefix_errors(path: str) -> Iterator[None]:
    try:
        yield
    except InvalidFileError:
        raise
    except RuleError as error:
        raise InvalidFileError(path, error, code=error.code or "invalid_file") from None


def _build_pack(draft: ImportDraft[Any], path: str) -> ContentPack:
    with _prefix_errors(path):
        for step in draft.final_steps:
            step()
    return ContentPack(
        path,
        draft.overrides,
        report=tuple(draft.report.format_lines()),
        replaceable_keys=frozenset(draft.replaceable_keys),
        new_names_by_key=draft.new_names_by_key,
        needs_dry_run=False,
    )


def _build_character_file(draft: ImportDraft[Any], game_key: str, path: str) -> CharacterFile:
    sheet = draft.build_sheet()
    if not draft.character_name:
        draft.character_name = Path(path).stem
        draft.report.add_items("Differs", "The character has no name, so it takes the file's", draft.character_name)
    belongings = Belongings(draft.items, draft.money)
    document = CharacterFile(
        game=game_key, name=draft.fit_name(draft.character_name), sheet=sheet, belongings=belongings
    )
    document = parse_character_document(serialize_character(document), path)  # enforces the limits of a character
    builder = draft.create_builder()
    if sheet.is_locked and not builder.currency:
        sheet = quote_lock(builder, validate_sheet(builder, sheet)).validation.sheet
    return replace(document, sheet=sheet)


def read_foreign_file(
    source: SourceFile, importer: Importer, campaign: AnyCampaignState
) -> tuple[ContentPack, CharacterFile | None]:
    draft = ImportDraft[Rulebook](campaign.builder)
    draft.report.add_items("Read", Path(source.path).name, importer.FORMAT_NAME)
    with _prefix_errors(source.path):
        importer.read_source(source, draft)
        character_file = _build_character_file(draft, campaign.game.key, source.path) if importer.IS_CHARACTER else None
    return _build_pack(draft, source.path), character_file


def _list_files(directory: str) -> list[Path]:
    def iterate_files() -> Iterator[Path]:
        for parent, subdirectories, names in os.walk(directory):
            subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
            yield from (Path(parent, name) for name in names if not name.startswith("."))

    paths = sorted(islice(iterate_files(), MAX_DIRECTORY_FILES + 1))
    if len(paths) > MAX_DIRECTORY_FILES:
        reason = f"It has over {MAX_DIRECTORY_FILES:,} files. Name the directory of the catalogue itself."
        raise InvalidFileError(directory, reason, code="too_many_files")
    return paths


@contextmanager
def skip_unreadable(report: ImportReport, path: str) -> Iterator[None]:
    try:
        with _prefix_errors(path):
            yield
    except InvalidFileError as error:
        report.add_items("Skipped", "Not imported", str(error).replace(path, Path(path).name).rstrip("."))


class DirectoryScan(NamedTuple):
    pack: ContentPack
    """The rows of the catalogues."""
    report: ImportReport
    catalog_count: int
    character_paths: list[str]
    file_count: int
    on_progress: ProgressCallback | None

    def iterate_character_paths(self) -> Iterator[str]:
        for number, path in enumerate(self.character_paths, self.file_count - len(self.character_paths) + 1):
            yield path
            if self.on_progress:
                self.on_progress(number, self.file_count)


def scan_directory(directory: str, campaign: AnyCampaignState, on_progress: ProgressCallback | None) -> DirectoryScan:
    """Read the catalogues in `directory` and below it, and list the characters that are directly in it.

    A compendium keeps its foes in a subdirectory, and they must not join the party with its spells.
    """
    draft, paths = ImportDraft[Rulebook](campaign.builder), _list_files(directory)
    catalog_count, character_paths = 0, []
    for number, path in enumerate(paths, 1):
        is_top_level = path.parent == Path(directory)
        with skip_unreadable(draft.report, str(path)):
            is_read = path.suffix.lower() in (_CHARACTER_SUFFIXES if is_top_level else (".json",))
            source = SourceFile(str(path)) if is_read else None
            is_own_character = source is not None and is_character_document(source.document)
            importer = find_importer(source, campaign.game.key) if source and not is_own_character else None
            if source and importer and not importer.IS_CHARACTER:
                importer.read_source(source, draft)
                catalog_count += 1
            elif not (importer or is_own_character):
                draft.report.add_items("Skipped", "Not a catalogue; import a pack or a spreadsheet alone", path.name)
            elif is_top_level:
                character_paths.append(str(path))
            else:
                draft.report.add_items("Skipped", "Characters in a subdirectory; import that directory", path.name)
        if len(character_paths) > MAX_DIRECTORY_CHARACTERS:
            reason = f"It has over {MAX_DIRECTORY_CHARACTERS} characters. Divide them between directories."
            raise InvalidFileError(directory, reason, code="too_many_files")
        if on_progress and number > len(character_paths):
            on_progress(number - len(character_paths), len(paths))
    draft.report.add_items("Read", "Catalogues", f"{catalog_count:,} of {len(paths):,} files" if catalog_count else "")
    pack = _build_pack(draft, os.path.normpath(directory))
    return DirectoryScan(pack, draft.report, catalog_count, character_paths, len(paths), on_progress)
