"""Paths that users give, and file names that the product generates."""

import os

import pytest

from support.cli import run_cli
from tableside.saves.session import campaign_management
from tableside.saves.storage import backups, campaign_directory

RESERVED_ON_WINDOWS = ["Con", "AUX", "nul", "Prn", "COM1", "lpt9", "Com²"]


@pytest.mark.parametrize("prefix", ["", "/", "//"])
@pytest.mark.parametrize("name", ["c", "what?mode=ro", "#1", "100%25", "a b", "file:c", "\udce9"])
def test_path_with_uri_syntax_names_that_file(tmp_path, prefix, name):
    path = f"{prefix}{tmp_path}/{name}"
    run_cli("new", path, "--game", "anima", "--name", "Ford")
    run_cli("do", path, "note kept")
    assert "kept" in run_cli("log", path).out
    assert set(os.listdir(tmp_path)) == {name, "home"}


@pytest.mark.parametrize("name", RESERVED_ON_WINDOWS)
def test_campaign_with_reserved_title_gets_unreserved_file_names(name):
    path = campaign_management.create_campaign(name, "anima", demo=True)
    backup = backups.back_up_campaign(str(path))
    deleted = campaign_directory.delete_campaign(campaign_directory.read_campaign_summary(path))
    for stem in (path.stem, backup.parent.name, deleted.stem, campaign_directory.build_file_stem(f"{name}.")):
        assert stem.startswith(name.lower()) and stem != name.lower()
