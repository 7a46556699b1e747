"""The declaration of a game's sheet, and the placement of traits in it. Screens and exports share both.

A selector is a trait key, "CATEGORY:*", "section:NAME", "stat:LABEL", "meter:KEY" or "budget:NAME". The last three
also take "*", for all that no other selector names.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.content.rulebook import Rulebook
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet, Trait

VALUE_PREFIXES = ("stat:", "meter:", "budget:")
_MAX_UNFILTERED_CHECKBOXES = 12


class Group(msgspec.Struct, frozen=True, cache_hash=True):
    """Cells that stay together in one column of a box."""

    title: str
    selectors: tuple[str, ...]
    budgets: tuple[str, ...] = ()


class Companion(msgspec.Struct, frozen=True):
    """A second trait of the same name that shares a cell, as "favoured:Melee" does with "ability:Melee"."""

    category: str
    verb: str
    glyph: str = ""
    """Drawn once per point."""


class Box(msgspec.Struct, frozen=True):
    title: str
    groups: tuple[Group, ...]
    budgets: tuple[str, ...] = ()
    """The budgets that pay for the cells, and the keys of whole-sheet problems that are fixed here."""
    column_count: int = 1
    """The preferred number of columns."""
    cell_width: int = 0
    """The minimum width of a cell, if it differs from the layout's."""
    is_list: bool = False
    """Whether to show only the owned traits, and a cell that adds another. A box of a tree's powers always does."""
    slot_count: int = 0
    """The minimum number of rows in each group of a list; the unused ones are drawn as empty slots."""
    legend: str = ""
    companion: Companion | None = None
    markers: tuple[tuple[str, str], ...] = ()
    """Pairs of a `Trait.annotation` and the glyph that replaces it."""
    bar_maximum: int = 0
    """If set, each stat has a bar that is full at this value."""


class Tree(msgspec.Struct, frozen=True):
    """Powers, arranged by their prerequisites. The functions take a power's row."""

    categories: tuple[str, ...]
    get_group: Callable[[Any], str] | None = None
    """The default is the trait's section."""
    get_tier: Callable[[Any], str] | None = None
    tiers: tuple[str, ...] = ()
    """The results of `get_tier`, in order."""
    get_group_priority: Callable[[Sheet, str], int] | None = None
    """Groups with a higher priority come first. By default, in play, those with a known power do."""
    budgets: tuple[str, ...] = ()


class Tab(msgspec.Struct, frozen=True):
    title: str
    boxes: tuple[Box, ...] = ()
    tree: Tree | None = None
    is_optional: bool = False
    """Whether the tab is hidden in play if the character has none of its traits."""
    merged_from: int = 2
    """The size class of terminal from which its boxes join the first tab: 1 is 130×40, and 2 is 180×50."""


class Step(msgspec.Struct, frozen=True):
    """A step of character creation."""

    title: str
    hint: str
    locations: tuple[str, ...]
    """The titles of its boxes, or of a tab."""
    budgets: tuple[str, ...] = ()
    """The step is done when these are spent; without any, when it has a trait and no problem."""
    is_for_companions: bool = False
    """Whether its traits are the `Companion` ones of those cells."""


class SheetLayout(msgspec.Struct, frozen=True, eq=False):
    build_tabs: Callable[[Any, Sheet], Sequence[Tab]] = lambda rulebook, sheet: ()
    """Takes the rulebook. Whatever it omits is placed by its `Trait.section`."""
    steps: tuple[Step, ...] = ()
    cell_width: int = 22
    labels: Mapping[str, str] = frozendict()
    """Replacement labels, by trait key or selector. An empty label hides a stat or a meter."""
    creation_keys: tuple[str, ...] = ()
    """The traits that only steer creation, and that cards omit."""
    gear_formats: Mapping[str, Callable[[Any], str]] = frozendict()
    """By table name, a function that formats a row's numbers for a picker."""


DEFAULT_LAYOUT = SheetLayout()


def build_box(title: str, *selectors: str, **options: Any) -> Box:
    """Return a box of one untitled group."""
    return Box(title, (Group("", selectors),), **options)


def build_selectors(prefix: str, names: str) -> tuple[str, ...]:
    """Return a selector for each of the comma-separated `names`."""
    return tuple(f"{prefix}:{name}" for name in names.split(", "))


class Placement:
    """The trait keys of each group and tree. It does not depend on any rating, so purchases reuse it."""

    def __init__(self, rulebook: Rulebook, tabs: Sequence[Tab], traits: Mapping[str, Trait]) -> None:
        self.power_rows = index_prerequisites(rulebook).rows_by_trait_key | {
            f"{category}:{name}": row
            for tab in tabs
            for category in (tab.tree.categories if tab.tree else ())
            for name, row in getattr(rulebook, f"{category}s").items()
        }
        """By trait key: the rows that have prerequisites, and any others that a tree names."""
        self.tabs = list(tabs) if any(not tab.tree for tab in tabs) else [Tab("Sheet"), *tabs]
        self.tab_indexes: dict[str, int] = {}
        """The tab in which each trait is edited."""
        self.tree_keys: dict[int, list[str]] = {}
        self.group_keys: dict[Group, list[str]] = {}
        """Trait keys and value selectors, in display order. A group may repeat the powers of a tree."""
        self.companion_keys: dict[str, str] = {}
        """By the key of the trait whose cell they share."""
        self.traits = traits
        self._matches: dict[str, list[str]] = {}
        for key, trait in traits.items():
            self._matches.setdefault(f"{key.partition(':')[0]}:*", []).append(key)
            self._matches.setdefault(f"section:{trait.section}", []).append(key)
        self._place_trees()
        self._place_selected()
        self._place_remaining()
        self.selectors = selectors = {selector for group in self.group_keys for selector in group.selectors}
        self.unrated_keys = {key for key, trait in traits.items() if trait.kind != "rating"}
        """The cells that a list always shows."""
        self.unrated_keys.update(key for key in selectors if key.startswith(VALUE_PREFIXES))
        self.has_budget_box = "budget:*" in selectors
        if wildcards := [selector for selector in ("meter:*", "stat:*") if selector not in selectors]:
            self._append_box(0, build_box("In play", *wildcards))

    def iterate_groups(self) -> Iterator[tuple[int, Box, Group]]:
        return ((index, box, group) for index, tab in enumerate(self.tabs) for box in tab.boxes for group in box.groups)

    def _place_trees(self) -> None:
        tree_indexes = {name: index for index, tab in enumerate(self.tabs) if tab.tree for name in tab.tree.categories}
        for key in filter(self.power_rows.__contains__, self.traits):
            if not tree_indexes:
                tree_indexes[""] = len(self.tabs)
                self.tabs.append(Tab("Powers", tree=Tree(())))
            self.tab_indexes[key] = tree_indexes.get(key.partition(":")[0], next(iter(tree_indexes.values())))

    def _place_selected(self) -> None:
        """A trait belongs to its most specific selector: its key, then its category, then its section."""
        tree_keys = set(self.tab_indexes)
        entries = [(selector, *entry) for entry in self.iterate_groups() for selector in entry[2].selectors]
        selected: dict[tuple[Group, str], list[str]] = {}
        for selector, index, box, group in sorted(
            entries, key=lambda entry: (entry[0].startswith("section:"), entry[0].endswith(":*"))
        ):
            matches = [selector] if selector in self.traits else self._matches.get(selector, [])
            keys = [key for key in matches if key not in self.tab_indexes or key in tree_keys]
            selected[group, selector] = [selector] if selector.startswith(VALUE_PREFIXES) else keys
            for key in keys:
                self.tab_indexes.setdefault(key, index)
                if box.companion and (other := f"{box.companion.category}:{key.partition(':')[2]}") in self.traits:
                    self.companion_keys[key], self.tab_indexes[other] = other, index
        for _, _, group in self.iterate_groups():
            self.group_keys[group] = [key for selector in group.selectors for key in selected[group, selector]]

    def _place_remaining(self) -> None:
        """Put each other trait after the previous one of its section, or else in a new box for that section."""
        groups = {key: group for group, keys in self.group_keys.items() for key in keys if key not in self.power_rows}
        neighbors: dict[str, str] = {}
        for key in filter(self.tab_indexes.__contains__, reversed(list(self.traits))):
            neighbors[self.traits[key].section] = key
        sheet_index = next(index for index, tab in enumerate(self.tabs) if not tab.tree)
        for key, trait in self.traits.items():
            neighbor = neighbors.get(trait.section, "")
            if key in self.tab_indexes:
                pass
            elif neighbor in groups:
                keys = self.group_keys[groups.setdefault(key, groups[neighbor])]
                keys.insert(keys.index(neighbor) + 1, key)
            elif not (neighbor and self.tabs[self.tab_indexes[neighbor]].tree):
                groups[key] = self._add_section_box(sheet_index, trait.section, key)
                self.tab_indexes[key] = sheet_index
            index = self.tab_indexes.setdefault(key, self.tab_indexes.get(neighbor, 0))
            neighbors[trait.section] = key
            if self.tabs[index].tree:
                self.tree_keys.setdefault(index, []).append(key)
            else:
                sheet_index = index

    def _add_section_box(self, tab_index: int, section: str, first_key: str) -> Group:
        keys = self._matches[f"section:{section}"]
        is_list = sum(self.traits[key].is_checkbox for key in keys) > _MAX_UNFILTERED_CHECKBOXES
        box = build_box(section, first_key, is_list=is_list, column_count=1 if is_list else -(-len(keys) // 12))
        return self._append_box(tab_index, box)

    def _append_box(self, tab_index: int, box: Box) -> Group:
        self.tabs[tab_index] = replace(self.tabs[tab_index], boxes=(*self.tabs[tab_index].boxes, box))
        self.group_keys[box.groups[0]] = list(box.groups[0].selectors)
        return box.groups[0]


@lru_cache(16)
def _get_placements(rulebook: Rulebook) -> list[tuple[Sequence[Tab], list[str], Placement]]:
    return []


def _merge_tabs(tabs: Sequence[Tab], size_class: int) -> list[Tab]:
    """Append to the first tab the boxes of the others that a terminal of `size_class` has room for."""
    merged = [tab for tab in tabs[1:] if tab.merged_from <= size_class and not (tab.tree or tab.is_optional)]
    if not merged:
        return list(tabs)
    first = replace(tabs[0], boxes=sum((tab.boxes for tab in merged), tabs[0].boxes))
    return [first, *(tab for tab in tabs[1:] if tab not in merged)]


def place_traits(
    layout: SheetLayout, rulebook: Rulebook, sheet: Sheet, traits: Mapping[str, Trait], size_class: int = 0
) -> Placement:
    """Return the placement of `traits`, from a cache of the last few. A quick NPC keeps only the layout's trees."""
    tabs = [tab for tab in layout.build_tabs(rulebook, sheet) if tab.tree or sheet.creation_method != "quick"]
    tabs = _merge_tabs(tabs, size_class)
    keys, placements = list(traits), _get_placements(rulebook)
    for cached_tabs, cached_keys, placement in placements:
        if cached_keys == keys and cached_tabs == tabs:
            return placement
    placements[:] = [(tabs, keys, Placement(rulebook, tabs, traits)), *placements[:7]]
    return placements[0][2]
