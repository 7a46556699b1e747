"""Changes stored as patches: their size, and the values recovered from them."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.saves.storage.change_records import read_changes
from tableside.saves.storage.codec import EntityCodec
from tableside.saves.storage.json_patch import apply_patch, create_patch

json_values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, "", "a"]),
    lambda items: st.lists(items) | st.dictionaries(st.sampled_from("abcd"), items),
    max_leaves=12,
)
reordered_objects = st.permutations([*"abcdef"]).map(dict.fromkeys)


@given(st.tuples(json_values, json_values) | st.tuples(reordered_objects, reordered_objects))
def test_patch_applied_to_source_gives_target_with_its_types_and_key_order(pair):
    source, target = json.loads(json.dumps(pair))
    patch = json.loads(json.dumps(create_patch(source, target)))
    assert json.dumps(apply_patch(source, patch)) == json.dumps(pair[1])


def test_patch_for_one_moved_item_omits_the_others():
    order = [[str(index), index] for index in range(500)]
    assert len(json.dumps(create_patch(order, [*order[1:], order[0]]))) < 100


def measure_next_size(game, group_count):
    driver = CampaignDriver(game, *["add Soldier x50 init -99"] * group_count, demo=True)
    driver.run(*["next"] * 20)
    query = "SELECT length(words || body || changes) FROM log ORDER BY number DESC LIMIT 10"
    return max(size for (size,) in driver.session.file.execute(query))


@pytest.mark.parametrize("game", ALL_GAMES)
def test_next_entry_size_does_not_grow_with_combatant_count(game):
    assert measure_next_size(game, 6) < 1.1 * measure_next_size(game, 1) < 1500


@pytest.mark.parametrize("game", ALL_GAMES)
def test_read_changes_gives_the_values_before_and_after_every_entry(game):
    driver = CampaignDriver(game, demo=True)
    states = [driver.campaign]
    for line in ("add Wolf x3", "next", "next", "undo", "damage w1 1", "next", "end", "undo"):
        driver.run(line.replace("w1", '"Wolf 1"'))
        states.append(driver.campaign)
    for before, after in pairwise(states):
        changes = read_changes(driver.session.file, EntityCodec(after.game), after.version)
        assert before.with_changes(changes, 0).stores == after.stores
        assert all(change.before == before.stores[change.type_name].get(change.id) for change in changes)


def test_selective_undo_after_another_field_of_the_object_changed_is_refused():
    driver = CampaignDriver(ALL_GAMES[0], "create Ash", "money Ash 5", "memo Ash Owes the miller")
    with expect_error("changed_later"):
        driver.run("undo 2")
    driver.run("undo 3", "undo 2")
    assert driver.view.get_belongings(driver.get_character("Ash").id).money == 0


@pytest.fixture
def export_data():
    CampaignDriver(ALL_GAMES[0], "create Ash", "money Ash 5", "money Ash 2", "title Ford", path="c")
    run_cli("export", "c", "-o", "c.json")
    return json.loads(Path("c.json").read_text())


def test_export_holds_complete_values_and_import_stores_patches(export_data):
    ((_, _, before, after),) = export_data["log"][2]["changes"]
    assert (before["money"], after["money"], after["items"]) == (5, 7, {})
    run_cli("import", "new", "c.json")
    assert read_database_rows("new") == read_database_rows("c")


def test_import_with_object_edited_by_hand_keeps_the_logged_values(export_data):
    next(row for row in export_data["objects"] if row["kind"] == "belongings")["body"]["money"] = 99
    Path("c.json").write_text(json.dumps(export_data))
    run_cli("import", "new", "c.json")
    assert "a later action has changed" in run_failing_cli("do", "new", "undo 3")
    run_cli("export", "new", "-o", "new.json")
    assert json.loads(Path("new.json").read_text()) == export_data
