"""The records in `records/` replay unchanged, and the comparer detects changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from golden import compare, record

GOLDEN_DIRECTORY = Path(__file__).parent
RECORD_PATHS = sorted(GOLDEN_DIRECTORY.glob("records/*.txt"))


@pytest.mark.parametrize("path", RECORD_PATHS, ids=lambda path: path.stem)
def test_stored_inputs_produce_recorded_outputs(path):
    difference, wording_changes = compare.compare_script(path)
    assert not difference, difference
    assert wording_changes == []


@pytest.fixture(scope="module")
def recorded_script(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("golden")
    record.record_game(output_directory, "randomanime", record.RecordingSize(["players"], 12, 99, False))
    (path,) = output_directory.iterdir()
    return path


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_replay_under_another_hash_seed_matches(recorded_script, hash_seed):
    result = subprocess.run(
        [sys.executable, "-m", "golden.compare", recorded_script.parent],
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(GOLDEN_DIRECTORY.parent)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(("category", "exit_code"), [("entry", 1), ("field", 1), ("view", 1), ("refusal", 2)])
def test_changed_output_is_reported_and_update_restores_it(recorded_script, tmp_path, capsys, category, exit_code):
    path = Path(shutil.copy(recorded_script, tmp_path))
    path.write_bytes(path.read_bytes().replace(f"\n{category} ".encode(), f"\n{category} EDITED".encode(), 1))
    assert compare.main([str(tmp_path)]) == exit_code
    assert "EDITED" in capsys.readouterr().out
    assert compare.main([str(tmp_path), "--ignore", category]) == 0
    compare.main([str(tmp_path), "--update"])
    assert path.read_bytes() == recorded_script.read_bytes()
