"""Campaign files saved by released versions, which represent users' files."""

from pathlib import Path
from shutil import copy

import pytest

from support.cli import read_database_rows, run_cli
from support.play import ALL_GAMES
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.change_records import read_changes
from tableside.saves.storage.codec import EntityCodec

RELEASED_FORMATS = (1, 2)
LATER_ENTITY_TYPES = {"1": ["amendment", "page", "request", "map", "token"], "2": []}
"""By format: the entity types that it did not have."""
FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*.tableside"))


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_fixtures_released_format_cover_every_game(version):
    assert {f"{game}-{version}" for game in ALL_GAMES} <= {path.stem for path in FIXTURES}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_released_fixture_loads_and_accepts_commands(fixture):
    path = copy(fixture, "old.tableside")
    session = Session.open(path)
    session.file.check_integrity()
    rows = read_database_rows(path)
    assert len(list(session.create_log_reader().read_after())) == len(rows["log"])
    assert sum(map(len, session.campaign.stores.values())) == len(rows["objects"])
    empty_type_names = [type_name for type_name, store in session.campaign.stores.items() if not store]
    assert empty_type_names == LATER_ENTITY_TYPES[fixture.stem[-1]]
    codec = EntityCodec(session.campaign.game)
    changes = [change for row in rows["log"] for change in read_changes(session.file, codec, row[0])]
    assert session.campaign.with_changes(changes, 0).stores == session.campaign.stores
    for validation in map(session.view.validate_sheet, session.view.character_ids):
        assert {*validation.sheet.ratings, *validation.sheet.choices} <= validation.traits.keys()

    (pending,) = session.list_pending_actions()
    assert session.submit_action(pending.action).prompt.requests
    session.cancel_action(session.list_pending_actions()[0].action)
    before = run_cli("show", path, "--json")
    run_cli("do", path, "redo", "undo", "next", "undo")
    assert run_cli("show", path, "--json") == before
    run_cli("do", path, "next", "next", "end", "encounter Ambush", "next", "--seed", "1")
    assert "Wolf 2" in run_cli("show", path).out
    run_cli("export", path, "-o", "old.json")
    run_cli("import", "new.tableside", "old.json")
    assert run_cli("log", "new.tableside") == run_cli("log", path)
