"""Selects an exporter by the suffix of the output path."""

from collections.abc import Iterable
from pathlib import Path

from tableside.rules.errors import RuleError
from tableside.rules.text import format_list
from tableside.saves.exporters import character_sheet, log_export
from tableside.saves.formats.campaign_json import generate_campaign_json
from tableside.saves.formats.character_file import build_character_file, format_character_file
from tableside.saves.formats.content_pack import format_pack
from tableside.saves.formats.map_file import format_map_file
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.atomic_write import write_text

CHARACTER_FORMATS = {
    ".html": "a sheet to print",
    ".md": "a stat block",
    ".toml": "a character file",
    ".json": "a character file",
}
CAMPAIGN_FORMATS = {
    ".md": "a recap",
    ".csv": "the log",
    ".toml": "its own content, as a pack",
    ".json": "the whole campaign",
    ".map": "the battle map",
}


def validate_export_path(session: Session, path: str, character_id: str | None, session_selector: str | None) -> str:
    """Return the lower-case suffix of `path`. Raise `RuleError` if `path` is not a valid export target."""
    output_path, source_path = Path(path), Path(session.character_path or session.file.path)
    suffix, formats = output_path.suffix.lower(), CHARACTER_FORMATS if character_id else CAMPAIGN_FORMATS
    if output_path.exists() and source_path.exists() and output_path.samefile(source_path):
        cause = f"{path} is the {'sheet' if session.character_path else 'campaign'} itself, and was left as it is."
        raise RuleError(cause, "Name another file.", code="same_file")
    if suffix not in formats:
        choices = format_list(f"{known_suffix} ({description})" for known_suffix, description in formats.items())
        remedy = "For a character's sheet, give their name." if suffix in CHARACTER_FORMATS else ""
        raise RuleError(f"The format comes from the end of the file's name: {choices}.", remedy, code="invalid_suffix")
    if session_selector is not None and (character_id or suffix != ".md"):
        cause = "Only a recap can be limited to an evening."
        raise RuleError(cause, "Give no name, and a file ending in .md.", code="not_a_recap")
    return suffix


def export_file(
    session: Session,
    path: str,
    style: character_sheet.PrintStyle,
    character_id: str | None = None,
    session_selector: str | None = None,
    overwrite: bool = False,
    includes_rolls: bool = False,
) -> str:
    """Export `character_id`, or the campaign if it is None, to `path`. Return a description of the format."""
    suffix = validate_export_path(session, path, character_id, session_selector)
    if includes_rolls and (character_id or suffix != ".md"):
        cause = "Only a recap can be told roll by roll."
        raise RuleError(cause, "Give no name, and a file ending in .md.", code="not_a_recap")
    if character_id:
        chunks = render_character(session, character_id, suffix, style)
    else:
        chunks = _render_campaign(session, suffix, session_selector or "last", includes_rolls)
    write_text(path, chunks, overwrite)
    return (CHARACTER_FORMATS if character_id else CAMPAIGN_FORMATS)[suffix]


def render_character(
    session: Session, character_id: str, suffix: str, style: character_sheet.PrintStyle
) -> Iterable[str]:
    if suffix == ".html":
        return character_sheet.render_html_sheet(session.view, character_id, style)
    if suffix == ".md":
        return character_sheet.render_stat_block(session.view, character_id, style.layout)
    return [format_character_file(build_character_file(session.campaign, session.view, character_id), suffix)]


def _render_campaign(session: Session, suffix: str, session_selector: str, includes_rolls: bool) -> Iterable[str]:
    log_reader = session.create_log_reader()
    if suffix == ".md":
        return log_export.render_recap(
            session.view, log_reader, log_export.select_play_sessions(log_reader, session_selector), includes_rolls
        )
    if suffix == ".csv":
        return log_export.render_log_csv(log_reader)
    if not session.seat.is_gm:
        raise RuleError(
            f"There is no players' version of {CAMPAIGN_FORMATS[suffix]}: it holds the GM's secrets.",
            "They can have a recap (.md), the log (.csv) or a character.",
            code="gm_only",
        )
    if suffix == ".map":
        return format_map_file(session.campaign)
    return generate_campaign_json(session.file) if suffix == ".json" else [format_pack(session.campaign)]
