"""The export and import dialogs of an open campaign."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.character_lifecycle import generate_numbered_names
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.importing.report import SECTIONS
from tableside.rules.serialization import replace
from tableside.rules.text import MAX_NAME_LENGTH, format_count, format_list, sanitize_text
from tableside.rules.views.log_formatter import format_parts
from tableside.saves.exporters import log_export, registry
from tableside.saves.formats.character_file import Role
from tableside.saves.formats.content_pack import ImportConflictError
from tableside.saves.importers import import_service
from tableside.saves.importers.import_service import ImportRequest
from tableside.saves.session import campaign_management
from tableside.saves.session.campaign_session import LOCK_TIMEOUT_SECONDS, Session
from tableside.saves.storage import backups
from tableside.saves.storage.campaign_directory import build_file_stem
from tableside.tui.dialogs.base import CLOSE_BINDING, Menu, Notice, TextViewer
from tableside.tui.dialogs.path_input import PathInputDialog
from tableside.tui.file_tasks import FileTask
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS
from tableside.tui.widgets.log_panel import render_log_line
from tableside.tui.widgets.styled_text import StyledRow, wrap_row
lazy from tableside.saves.importers.foreign_files import format_progress

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_MAX_LISTED_SESSIONS = 8


class _ExportRequest(NamedTuple):
    label: str
    file_name: str
    character_id: str | None = None
    is_for_players: bool = False
    session_selector: str | None = None
    includes_rolls: bool = False


def _list_exports(presenter: CampaignPresenter) -> list[_ExportRequest]:
    view, character_id = presenter.view, presenter.position.character_id
    stem, requests = build_file_stem(view.name), []
    if character_id and view.has_character(character_id):
        name = view.get_name(character_id)
        requests = [
            _ExportRequest(f"{name}: {description}", build_file_stem(name) + suffix, character_id)
            for suffix, description in registry.CHARACTER_FORMATS.items()
        ]
    pack = _ExportRequest("House rules and content, as a pack", f"{stem}-pack.toml")
    if presenter.controller.character_path:
        return [*requests, pack]
    return [
        *requests,
        _ExportRequest("Recap, for the players", f"{stem}-recap.md", is_for_players=True, session_selector="last"),
        _ExportRequest("Recap, with the GM's secrets", f"{stem}-gm-recap.md", session_selector="last"),
        pack,
        _ExportRequest("The whole campaign", f"{stem}.json"),
        _ExportRequest("The log, for the players", f"{stem}-log.csv", is_for_players=True),
        _ExportRequest("The log, with the GM's secrets", f"{stem}-gm-log.csv"),
        _ExportRequest("Roll by roll, for the players", f"{stem}-rolls.md", None, True, "last", includes_rolls=True),
        _ExportRequest("Roll by roll, with the GM's secrets", f"{stem}-gm-rolls.md", None, False, "last", True),
        *([_build_map_export(presenter)] if view.map else []),
    ]


def _build_map_export(presenter: CampaignPresenter) -> _ExportRequest:
    view = presenter.view
    return _ExportRequest(
        "The battle map, as text", f"{build_file_stem((view.map and view.map.title) or view.name)}.map"
    )


def ask_map_export_path(presenter: CampaignPresenter) -> None:
    presenter.controller.require_file_session()
    _ask_output_path(presenter, _build_map_export(presenter))


def open_export_menu(presenter: CampaignPresenter) -> None:
    requests = _list_exports(presenter)
    options = [
        Option(str(index), request.label, Path(request.file_name).suffix) for index, request in enumerate(requests)
    ]
    presenter.main_screen.open_dialog(
        Menu("Export", options, lambda index: _load_play_sessions(presenter, requests[int(index)]))
    )


def _start_export_task(
    presenter: CampaignPresenter,
    request: _ExportRequest,
    description: str,
    export: Callable[[Session], str],
    on_success: Callable[[], None] | None = None,
) -> None:
    """Run `export` on the file thread, with its own session for the seat that the export is meant for."""
    open_file = presenter.controller.require_file_session().file.create_opener(LOCK_TIMEOUT_SECONDS)
    seat = AUDIENCE if request.is_for_players else presenter.view.seat

    def run_task() -> str:
        with closing(open_file()) as file:
            return export(Session(file, seat))

    presenter.main_screen.start_file_task(FileTask(description, run_task, on_success, blocks_input=bool(on_success)))


def _load_play_sessions(presenter: CampaignPresenter, request: _ExportRequest) -> None:
    play_sessions: list[log_export.PlaySession] = []

    def read_play_sessions(reader: Session) -> str:
        log_reader = reader.create_log_reader()
        play_sessions.extend(
            [*islice(log_export.find_play_sessions(log_reader), _MAX_LISTED_SESSIONS)]
            or log_export.select_play_sessions(log_reader)
        )
        return ""

    if request.session_selector is None:
        _ask_output_path(presenter, request)
    else:
        on_success = partial(_ask_play_session, presenter, request, play_sessions)
        _start_export_task(presenter, request, "Reading the log", read_play_sessions, on_success)


def _ask_play_session(
    presenter: CampaignPresenter, request: _ExportRequest, play_sessions: Sequence[log_export.PlaySession]
) -> None:
    def select_play_session(index: str) -> None:
        session_selector = "all" if index == "all" else play_sessions[int(index)].start_text
        file_name = request.file_name.replace(".md", f"-{session_selector[:10]}.md")
        _ask_output_path(presenter, request._replace(file_name=file_name, session_selector=session_selector))

    options = [Option(str(index), play_session.title) for index, play_session in enumerate(play_sessions)]
    if len(play_sessions) == 1:
        select_play_session("0")
    else:
        presenter.main_screen.open_dialog(
            Menu("Which evening?", [*options, Option("all", "Every one")], select_play_session)
        )


def _ask_output_path(presenter: CampaignPresenter, request: _ExportRequest) -> None:
    main_screen = presenter.main_screen
    game_style = presenter.game_style
    style = game_style.build_print_style()

    def start_export(path: str, overwrite: bool) -> None:
        def write_file(reader: Session) -> str:
            description = registry.export_file(
                reader, path, style, request.character_id, request.session_selector, overwrite, request.includes_rolls
            )
            return f"Wrote {os.path.abspath(path)}: {description}."

        main_screen.open_dialog(path_dialog)
        _start_export_task(presenter, request, f"Writing {Path(path).name}", write_file)

    def submit_path(path: str) -> None:
        def handle_answer(answer: str) -> None:
            if answer == "yes":
                start_export(path, overwrite=True)
            else:
                main_screen.open_dialog(path_dialog)

        registry.validate_export_path(
            presenter.controller.require_file_session(), path, request.character_id, request.session_selector
        )
        if Path(path).is_file():
            options = [Option("no", "No, choose another name"), Option("yes", "Yes, overwrite it")]
            main_screen.open_dialog(Menu(sanitize_text(f"{path} exists. Overwrite it?"), options, handle_answer))
        else:
            start_export(path, overwrite=False)

    path_dialog = PathInputDialog(request.label, submit_path, (Path(request.file_name).suffix,), request.file_name)
    main_screen.open_dialog(path_dialog)


def _get_line_style(line: str) -> str:
    if line in SECTIONS:
        return "accent bold"
    return "warn" if line.startswith(import_service.PROBLEM_PREFIX) else ""


class ImportReview(TextViewer):
    """Shows what an import would change, and the ways to proceed."""

    def __init__(self, title: str, lines: Sequence[str], choices: Sequence[KeyBinding]) -> None:
        text_rows: list[StyledRow] = [((line, _get_line_style(line)),) for line in lines]
        super().__init__(title, lambda width: [part for row in text_rows for part in wrap_row(row, width, 4)])
        self._choices = choices

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        error_rows = self.render_error(width)
        rows = super().draw_rows(width, max(2, max_height - len(error_rows)))
        self.key_bindings = (*self.key_bindings[:-1], *self._choices, CLOSE_BINDING._replace(footer_label="cancel"))
        return rows + error_rows

    def handle_key(self, key: str) -> None:
        choice = next((binding for binding in self._choices if binding.keys == key), None)
        if choice and choice.handler:
            choice.handler(key)
        elif key in (*NAVIGATION_KEYS, "escape"):
            super().handle_key(key)


def ask_import_path(presenter: CampaignPresenter) -> None:
    presenter.controller.require_file_session()

    def submit_path(path: str) -> None:
        campaign = presenter.controller.require_file_session().campaign
        if Path(path).is_dir():
            presenter.main_screen.open_dialog(path_dialog)
            _read_directory(presenter, campaign, path)
        else:
            _open_import_review(presenter, import_service.read_import_request(path, campaign))

    path_dialog = PathInputDialog("Import a character, a pack or a map", submit_path, import_service.IMPORT_SUFFIXES)
    presenter.main_screen.open_dialog(path_dialog)


def _read_directory(presenter: CampaignPresenter, campaign: AnyCampaignState, path: str) -> None:
    """Read `path` on the file thread, with a progress bar in the header, and then open the review."""
    requests: list[ImportRequest] = []
    progress_text = ""

    def set_progress(read_count: int, total_count: int) -> None:
        nonlocal progress_text
        progress_text = format_progress(read_count, total_count)

    def read_request() -> str:
        requests.append(import_service.read_import_request(path, campaign, on_progress=set_progress))
        return ""

    def open_review() -> None:
        _open_import_review(presenter, requests[0])

    task = FileTask("Reading the files", read_request, open_review, True, lambda: progress_text)
    presenter.main_screen.start_file_task(task)


def _open_import_review(presenter: CampaignPresenter, request: ImportRequest) -> None:
    campaign, character = presenter.controller.require_file_session().campaign, request.character_file
    title = sanitize_text(Path(request.pack.path).name)
    if request.map_file and presenter.controller.character_path:
        raise RuleError("A character file holds no map.", "Import it into a campaign.", code="map_for_character")

    def bind_alternative(key: str, label: str, alternative: ImportRequest) -> KeyBinding:
        return KeyBinding(key, label, lambda _: _open_import_review(presenter, alternative), label)

    try:
        lines = [line.text for line in import_service.preview_import(campaign, request)]
    except ImportConflictError:
        _open_import_review(presenter, replace(request, allow_replace=True))
        return
    except RuleViolation as error:
        force_binding = bind_alternative("!", "take it anyway", replace(request, is_forced=True))
        presenter.main_screen.open_dialog(ImportReview(title, [str(error)], [force_binding]))
        return
    description = "replace" if request.allow_replace else "import"
    choices = [KeyBinding("enter", description, lambda _: _back_up_and_import(presenter, request), description)]
    if character:
        duplicates = import_service.list_characters_named(campaign, character.name)
        role_text = " as a foe" if character.role == "foe" else ""
        lines[0] = f"{character.name} would be {'replaced:' if duplicates else f'added{role_text}.'}"
    documents = request.list_character_files()
    if documents and request.pack.report and not (character and duplicates):  # another program's file states no role
        role: Role = "hero" if all(each.role == "foe" for each in documents) else "foe"
        label = f"as a {role}" if character else {"hero": "as heroes", "foe": "as foes"}[role]
        choices.append(bind_alternative("f", label, request.with_role(role)))
    if request.characters:
        names = format_list([each.name for each in documents], "and")
        replaced_names = [each.name for each in documents if import_service.list_characters_named(campaign, each.name)]
        replaced_text = f", replacing {format_list(replaced_names, 'and')}" if replaced_names else ""
        lines.insert(0, f"{names} would be imported{' as foes' if role == 'hero' else ''}{replaced_text}.")
    if character and duplicates:
        name = generate_numbered_names(campaign, character.name[: MAX_NAME_LENGTH - 5], 1)[0]
        renamed_request = replace(request, character_file=replace(character, name=name), allow_replace=False)
        choices.append(bind_alternative("b", "keep both", renamed_request))
    can_keep_rules = request.allow_replace and not request.keep_rules
    if can_keep_rules and import_service.find_changed_overrides(campaign, request.pack):
        choices.append(bind_alternative("k", "keep our rules", replace(request, keep_rules=True, allow_replace=False)))
    if report := request.pack.report:
        details = import_service.omit_added_rows(lines[1:], request)
        lines = [lines[0], *details, *report] if character else [lines[0], *report, *details]
    presenter.main_screen.open_dialog(ImportReview(f"{title}: nothing is changed yet", lines, choices))


def _back_up_and_import(presenter: CampaignPresenter, request: ImportRequest) -> None:
    """Make the backup on the file thread, so that `run_import` finds it already up to date."""
    path = presenter.controller.require_file_session().file.path

    def make_backup() -> str:
        backups.back_up_campaign(path)
        return ""

    presenter.main_screen.start_file_task(
        FileTask("Making a backup", make_backup, lambda: _apply_import(presenter, request), blocks_input=True)
    )


def _apply_import(presenter: CampaignPresenter, request: ImportRequest) -> None:
    session = presenter.controller.require_file_session()
    entry = campaign_management.run_import(session, request)
    for document in request.list_character_files()[:1]:
        presenter.position.character_id = import_service.list_characters_named(session.campaign, document.name)[0].id
    presenter.reload_page()
    row = render_log_line(format_parts(entry.parts, session.seat)[0])
    if request.characters:
        row = ((f"Imported {format_count(len(request.characters), 'character')}.", ""),)
    presenter.main_screen.open_dialog(Notice([(*row, (" u undoes it.", "dim"))]))
