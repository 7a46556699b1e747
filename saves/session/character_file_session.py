"""A character file opened as an in-memory campaign, and rewritten after every change."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.entities import EFFECTS, STATES, EntityChange
from tableside.rules.engine.log_entry import LogEntry, LogPart, MessagePart
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import MAX_NAME_LENGTH, sanitize_text
from tableside.rules.views.seat_view import SeatView
from tableside.saves.formats.character_file import (
    CHARACTER_SUFFIXES,
    CharacterFile,
    build_character_file,
    format_character_file,
    read_character_file,
    serialize_character,
)
from tableside.saves.importers.import_service import build_character_request
from tableside.saves.session.campaign_session import Session, SuspendedAction
from tableside.saves.storage.atomic_write import SaveError, write_atomically, write_text
from tableside.saves.storage.codec import encode_json
lazy from tableside.saves.formats.toml_editor import TomlEditError, edit_toml

_ALLOWED_COMMANDS = (
    *("buy", "lock", "unlock", "award", "rename", "give", "take", "money"),
    *("check", "roll", "macro", "undo", "redo"),
)
"""Allowed in addition to the "rule" commands and the game's own build commands."""
_STATE_NOT_SAVED_MESSAGE = "A character file keeps no wounds, effects or points spent. Note these yourself."


def load_character_campaign(path: str) -> Session:
    """Return an in-memory campaign with the character and the house rules in `path`."""
    document = read_character_file(path)
    session = Session.create_in_memory(document.game, document.name)
    request = build_character_request(document, path, session.campaign)
    session.run_definition(replace(request, allow_replace=True, is_standalone=True).definition, force=True)
    session.repository.clear_undo_history()
    return session


def create_character_file(
    path: str, game: str, name: str = "", template: str = "", dice_source: RandomSource | None = None
) -> None:
    if not path.lower().endswith(CHARACTER_SUFFIXES):
        raise RuleError("A character file's name ends in .toml or .json.", f"Try {path}.toml", code="invalid_suffix")
    stem = sanitize_text(Path(path).stem)[:MAX_NAME_LENGTH]
    session = Session.create_in_memory(game, name or stem, dice_source=dice_source)
    arguments = {"name": session.view.name, "role": "hero"} | ({"from": template} if template else {})
    session.submit_action(Action(Command("create", arguments)), is_interactive=False)
    document = build_character_file(session.campaign, session.view, session.view.character_ids[0])
    write_text(path, [format_character_file(document, path)])


class CharacterFileSession(Session):
    """A session limited to rolls and to commands whose results a character file can store."""

    def __init__(self, path: str, dice_source: RandomSource | None = None) -> None:
        self.character_path, self._file_signature = path, _get_file_signature(path)
        super().__init__(load_character_campaign(path).file, dice_source=dice_source)
        self._character_id = self.view.character_ids[0]
        self._original_document = self._saved_document = _build_full_character_file(self.campaign)
        self._hand_edited_text = _read_hand_edited_text(path, self._original_document)
        self.screen_state = encode_json({"page": "builder", "character": self._character_id})

    def _set_campaign(self, campaign: AnyCampaignState) -> None:
        super()._set_campaign(campaign)
        self.view.commands = {
            name: definition
            for name, definition in self.view.commands.items()
            if name in _ALLOWED_COMMANDS
            or name.startswith("rule ")
            or (definition.topic == "build" and definition in campaign.game.commands)
        }

    def submit_action(self, action: Action, is_interactive: bool = True) -> LogEntry | SuspendedAction:
        command = action.command
        if command.name not in self.view.commands:
            raise RuleError(
                f"A character file holds just this character's sheet, so “{command.name}” needs a campaign.",
                "Make one, and import the file.",
                code="campaign_required",
            )
        if command.name == "macro":  # the file stores only the character's macros
            arguments = {"by": self.view.get_name(self._character_id)} | command.arguments
            action = replace(action, command=replace(command, arguments=arguments))
        return super().submit_action(action, is_interactive)

    def _write_entry(
        self,
        definition: CommandDefinition,
        parts: Sequence[LogPart],
        changes: Sequence[EntityChange],
        *args: Any,
        **kwargs: Any,
    ) -> tuple[LogEntry, AnyCampaignState]:
        """Write the character file inside the transaction, so that a failed write rolls the change back."""
        persistent_changes = [change for change in changes if change.type_name not in (STATES.name, EFFECTS.name)]
        if len(persistent_changes) < len(changes):
            parts = [*parts, MessagePart((_STATE_NOT_SAVED_MESSAGE,), None)]
        entry, campaign = super()._write_entry(definition, parts, persistent_changes, *args, **kwargs)
        if [character.id for character in campaign.list_characters()] != [self._character_id]:
            cause = f"{self.character_path} holds just this character."
            raise RuleError(cause, "For more, make a campaign and import it.", code="campaign_required")
        if (document := _build_full_character_file(campaign)) != self._saved_document:
            self._save_document(document)
        return entry, campaign

    def _save_document(self, document: CharacterFile) -> None:
        path = self.character_path
        if _get_file_signature(path) != self._file_signature:
            cause = f"{path} was changed or moved by another program, so this was not done."
            raise SaveError(cause, "Quit, and open it again.", code="file_changed")
        if self._hand_edited_text:
            self._save_preserving_layout(document)
        else:
            write_text(path, [format_character_file(document, path)], overwrite=True)
        self._saved_document, self._file_signature = document, _get_file_signature(path)

    def _save_preserving_layout(self, document: CharacterFile) -> None:
        """Edit the text as it was first opened, so that an undo restores every line."""
        path, expected = self.character_path, serialize_character(document)
        text = edit_toml(self._hand_edited_text, serialize_character(self._original_document), expected, path)
        with write_atomically(path, overwrite=True) as temporary_path:
            Path(temporary_path).write_bytes(text.encode())
            # Keys are normalized on reading, so an unedited key could collide with a new one.
            try:
                reopened = load_character_campaign(temporary_path)
            except RuleError:
                raise TomlEditError(path) from None
            with reopened:
                if serialize_character(_build_full_character_file(reopened.campaign)) != expected:
                    raise TomlEditError(path)


def _build_full_character_file(campaign: AnyCampaignState) -> CharacterFile:
    """Include all content rows, so that a row dropped from the sheet can be bought again later."""
    view = SeatView(campaign)
    return build_character_file(campaign, view, view.character_ids[0], include_all_content=True)


def _read_hand_edited_text(path: str, document: CharacterFile) -> str:
    """Return the TOML text of `path` if it differs from the generated text of `document`, else ""."""
    if path.lower().endswith(".json"):
        return ""
    text = Path(path).read_bytes().decode()
    return "" if text == format_character_file(document, path) else text


def _get_file_signature(path: str) -> tuple[int, ...] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
