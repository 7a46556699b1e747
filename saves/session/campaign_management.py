"""Operations on a whole campaign that need a session."""

from pathlib import Path

from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.text import parse_name
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.backups import back_up_campaign
from tableside.saves.storage.campaign_directory import CampaignSummary, find_unused_path, get_data_directory
lazy from tableside.saves.importers.import_service import ImportRequest


def create_campaign(name: str, game_key: str, demo: bool = False) -> Path:
    with Session.create_in_memory(game_key, parse_name(name), demo) as session:
        path = find_unused_path(get_data_directory(), name)
        session.file.save_as(str(path))
    return path


def rename_campaign(summary: CampaignSummary, name: str) -> None:
    with Session.open(str(summary.path)) as session:
        session.run_line(f"title {parse_name(name)}")


def run_import(session: Session, request: ImportRequest) -> LogEntry:
    """Back up the campaign, then apply `request` as one log entry."""
    back_up_campaign(session.file.path)
    return session.run_definition(request.definition, request.is_forced)
