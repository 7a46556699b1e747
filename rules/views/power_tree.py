"""Arranges a tree tab's powers by group, tier and prerequisite."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.content.rulebook import Rulebook
from tableside.rules.views.sheet_layout import Placement

_MAX_GUIDE_LENGTH = 16


class TreeNode(NamedTuple):
    key: str
    group: str
    tier: str
    guide: str
    """The lines that join the node to its prerequisite."""
    power_key: str
    """`key`, or for a trait that is not a power, such as a power's choice, the power that it is listed with."""


def _traverse_tree(keys: Sequence[str], parents: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each key and its guide, depth first. The members of a cycle follow the roots."""
    children: dict[str, list[str]] = {}
    for key in keys:
        children.setdefault(parents.get(key, ""), []).append(key)
    visited: set[str] = set()
    for root in (*children.get("", ()), *keys):
        stack = [(root, "", "")]
        while stack:
            key, guide, indent = stack.pop()
            if key not in visited:
                visited.add(key)
                yield key, guide
                for index, child in enumerate(reversed(children.get(key, ()))):
                    branch, stem = ("├─", "│ ") if index else ("└─", "  ")
                    stack.append((child, indent + branch, (indent + stem)[-_MAX_GUIDE_LENGTH:]))


@lru_cache(8)
def build_tree(rulebook: Rulebook, placement: Placement, tab_index: int) -> dict[str, list[TreeNode]]:
    """Return the nodes by group. A power is the child of its last prerequisite of the same group and tier."""
    tree, rows, index = placement.tabs[tab_index].tree, placement.power_rows, index_prerequisites(rulebook)
    assert tree
    keys = placement.tree_keys.get(tab_index, [])
    buckets: dict[str, dict[str, list[str]]] = {}
    power_keys: dict[str, str] = {}
    last_powers = {placement.traits[key].section: key for key in reversed(keys) if key in rows}
    for key in keys:
        section = placement.traits[key].section
        power_keys[key] = last_powers[section] = key if key in rows else last_powers[section]
        row, is_declared = rows[power_keys[key]], power_keys[key].partition(":")[0] in tree.categories
        group = tree.get_group(row) if tree.get_group and is_declared else section
        tiers = buckets.get(group) or buckets.setdefault(group, {tier: [] for tier in tree.tiers})
        tiers.setdefault(tree.get_tier(row) if tree.get_tier and is_declared else "", []).append(key)
    nodes: dict[str, list[TreeNode]] = {}
    for group, tiers in buckets.items():
        for tier, members in tiers.items():
            keys_by_name = {rows[key].name: key for key in members if key in rows}
            parents = {key: power_keys[key] for key in members if key not in rows}
            parents |= {
                key: keys_by_name[alternatives[0].name]
                for key in keys_by_name.values()
                for alternatives in map(index.parse_entry, getattr(rows[key], "requires", ()))
                if alternatives[0].name in keys_by_name
            }
            nodes.setdefault(group, []).extend(
                TreeNode(key, group, tier, guide, power_keys[key]) for key, guide in _traverse_tree(members, parents)
            )
    return nodes
