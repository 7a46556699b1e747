"""Placement of traits in each game's layout, power trees, and the steps of creation."""

import pytest

from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.sheet.model import Trait
from tableside.rules.views.power_tree import build_tree
from tableside.rules.views.sheet_layout import Placement, Tab, build_box
from tableside.rules.views.sheet_view import SheetView
from tableside.rules.views.trait_preview import is_power_locked, list_stat_changes
from tableside.tui.games import get_game_style


def build_view(play, name, size_class=0):
    character_id, layout = play.get_character(name).id, get_game_style(play.view.game.key).load_layout()
    return SheetView(play.view, character_id, play.view.validate_sheet(character_id), layout, size_class)


def list_nodes(view, tab_index):
    return [node for nodes in build_tree(view.view.rulebook, view.placement, tab_index).values() for node in nodes]


def list_cell_keys(view, tab_index, pinned_key=""):
    if view.tabs[tab_index].tree:
        return [node.key for node in list_nodes(view, tab_index)]
    keys = [cell.key for box in view.list_boxes(tab_index, pinned_key) for group in box.groups for cell in group.cells]
    return keys + [view.placement.companion_keys[key] for key in keys if key in view.placement.companion_keys]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_every_trait_stat_and_problem_of_every_kind_of_sheet_has_a_cell(game):
    starts = ("blank", "random", "paper", "quick")
    play = CampaignDriver(game, *(f"create {start} from={start}" for start in starts), demo=True)
    for index, name in enumerate((*starts, play.view.get_name(play.view.character_ids[0]))):
        view = build_view(play, name, size_class=index % 3)
        tab_keys = [list_cell_keys(view, tab_index) for tab_index in range(len(view.tabs))]
        assert all(len(keys) == len(set(keys)) for keys in tab_keys)
        for key in view.traits:
            tab_index = view.placement.tab_indexes[key]
            assert key in tab_keys[tab_index] or key in list_cell_keys(view, tab_index, key), (name, key)
        assert {view.placement.tab_indexes[key] for key in view.owned_keys} <= set(view.list_tab_indexes())
        assert all(map(view.locate_problem, view.validation.problems)), (name, view.validation.problems)
        assert all(map(view.locate_step, view.steps))


def test_traits_that_a_layout_omits_join_their_section_or_get_a_box():
    traits = [Trait(key, key, section) for key, section in (("a", "One"), ("b", "One"), ("c", "One"), ("d", "Two"))]
    tabs = [Tab("First", (build_box("Stats", "stat:*", "meter:*"),)), Tab("Second", (build_box("Mine", "a", "c"),))]
    placement = Placement(CampaignDriver("anomaly").view.rulebook, tabs, {trait.key: trait for trait in traits})
    boxes = {box.title: placement.group_keys[box.groups[0]] for box in placement.tabs[1].boxes}
    assert boxes == {"Mine": ["a", "b", "c"], "Two": ["d"]}


def test_tree_hangs_each_power_under_its_prerequisite_and_marks_the_locked():
    rows = {"Root": "", "Left": "Root", "Leaf": "Left", "Right": "Root"}
    lines = [f'rule add skills {name} class=General requires="{parent}"' for name, parent in rows.items()]
    play = CampaignDriver("late-legends", *lines, "create Ann", "buy Ann Root 1")
    view = build_view(play, "Ann")
    nodes = [node for node in list_nodes(view, view.placement.tab_indexes["skill:Root"]) if node.group == "General"]
    assert [node.guide + node.key[6:] for node in nodes] == ["Root", "├─Left", "│ └─Leaf", "└─Right"]
    assert [is_power_locked(view, f"skill:{name}") for name in ("Left", "Leaf", "Right")] == [False, True, False]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_power_is_locked_exactly_if_buying_it_breaks_a_rule_of_its_own(game):
    play = CampaignDriver(game, demo=True)
    view = build_view(play, play.view.get_name(play.view.character_ids[0]))
    keys = [key for key in view.traits if key in view.placement.power_rows and key not in view.owned_keys]
    for key in keys[:: 1 + len(keys) // 40]:
        objections = play.view.quote_purchase(view.validation, view.traits[key], 1).objections
        is_refused = any(each.trait_key in (key, "classes") for each in objections)
        assert is_power_locked(view, key) == is_refused, key


def test_unequipped_weapon_is_previewed_as_if_it_were_in_hand():
    play = CampaignDriver("randomanime", "create Ann", "buy Ann gear:Dagger 1")
    view, weapons = build_view(play, "Ann"), play.view.rulebook.weapons
    trait = view.traits["gear:Two-handed axe"]
    changes = list_stat_changes(view, trait, play.view.quote_purchase(view.validation, trait, 1))
    assert ("Damage", str(1 + weapons["Dagger"].damage), str(1 + weapons["Two-handed axe"].damage)) in changes


@pytest.mark.parametrize(("template", "has_magic"), [("Warrior", False), ("Wizard", True)])
def test_anima_magic_tab_in_play_needs_magic(template, has_magic):
    view = build_view(CampaignDriver("anima", f"create Ann from={template}", "lock Ann"), "Ann")
    assert ("Magic" in [view.tabs[index].title for index in view.list_tab_indexes()]) == has_magic


def test_whole_sheet_problem_leads_to_the_cell_that_fixes_it():
    view = build_view(CampaignDriver("anomaly", "create Ann"), "Ann")
    locations = {problem.trait_key: view.locate_problem(problem)[1] for problem in view.validation.errors}
    assert locations["vitals"] == "attribute:Willpower"
    assert locations["picks"] == "background:Athletics"


def test_spell_that_a_path_gives_is_known_without_a_rating():
    play = CampaignDriver("anima", "create Ann from=Wizard", 'force buy Ann "path:Fire" 10')
    view = build_view(play, "Ann")
    assert ("power:Hearth Wall" in view.owned_keys, view.sheet["power:Hearth Wall"]) == (True, 0)
