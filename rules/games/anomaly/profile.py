"""The values derived from a sheet."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from math import isqrt

import msgspec

from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.schema import (
    POOLS,
    VITALS,
    Armor,
    Feat,
    Item,
    Quirk,
    Rules,
    Settings,
    Size,
    Spell,
    Weapon,
)
from tableside.rules.games.anomaly.undeclared_items import UndeclaredItem, list_undeclared_items
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet

ATTRIBUTE_TRACKING, PAIR_TRACKING = "eight attributes", "four pairs"
_NORMAL_SIZE = Size(name="Normal")


class Profile(msgspec.Struct, frozen=True, eq=False):
    sheet: Sheet
    size: Size
    silhouette: ModifierTotal
    """The game's Profile stat, renamed to avoid a clash with this class."""
    points: Mapping[str, int]
    """Effective points of each attribute, skill and knowledge."""
    ranks: Mapping[str, int]
    pools: Mapping[str, ModifierTotal]
    pool_maximums: Mapping[str, int]
    """Each vital's maximum is at least 1, so that an unfinished character can be played."""
    weapons: Mapping[str, Weapon]
    main_weapon_name: str
    carry_capacity: ModifierTotal
    """In kilograms. The first part is the base from Strength and size."""
    actions_per_turn: int
    attacks_per_turn: int
    armor_cost_factor: float = 1
    armor: Armor | None = None
    items: Mapping[str, Item] = frozendict()
    feats: Sequence[tuple[Feat, int]] = ()
    """Pairs of a feat and its copy count."""
    spells: Sequence[Spell] = ()
    quirks: Sequence[Quirk] = ()
    carried_grams: int = 0
    undeclared_items: Sequence[UndeclaredItem] = ()

    @property
    def is_quick_npc(self) -> bool:
        return self.sheet.creation_method == "quick"

    @property
    def declared_load(self) -> int:
        """The load in kilograms that the player chose, at most the Carry Capacity."""
        return min(self.sheet["load"] or self.carry_capacity.total, self.carry_capacity.total)

    @property
    def purchased_items(self) -> dict[str, Item]:
        """The items paid for out of the sheet's credits. Only these can have a quality."""
        return {name: item for name, item in self.items.items() if self.sheet[f"gear:{name}"] > 0}

    @property
    def bulk_limit(self) -> int:
        stored_limit = self.sheet.choices.get("bulk", "")
        return int(stored_limit) if is_valid_weight(stored_limit) else self.carry_capacity.parts[0].amount


def is_valid_weight(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def compute_rank(settings: Settings, points: int) -> int:
    """Beyond the end of `rank_points`, each rank costs one point more than the previous one."""
    rank_points = settings.rank_points
    if points < rank_points[-1]:
        return bisect_right(rank_points, points)
    step = 2 * _get_last_rank_cost(rank_points) + 1
    return len(rank_points) + (isqrt(step * step + 8 * (points - rank_points[-1])) - step) // 2


def compute_points_for_rank(settings: Settings, target_rank: int) -> int:
    rank_points = settings.rank_points
    extra_ranks = target_rank - len(rank_points)
    if extra_ranks <= 0:
        return rank_points[target_rank - 1] if target_rank > 0 else 0
    return rank_points[-1] + extra_ranks * _get_last_rank_cost(rank_points) + extra_ranks * (extra_ranks + 1) // 2


def _get_last_rank_cost(rank_points: Sequence[int]) -> int:
    return rank_points[-1] - (0, *rank_points)[-2]


def get_abbreviation(rulebook: Rules, name: str) -> str:
    row = rulebook.attributes.get(name)
    return (row and row.short) or name


def get_level(sheet: Sheet) -> int:
    """Each point of experience awarded is a level."""
    return max(1, sheet["level"]) + sheet.earned_experience


def uses_attribute_pairs(sheet: Sheet) -> bool:
    return sheet.choices.get("tracking") == PAIR_TRACKING


def build_pick_key(feat_name: str, copy_number: int) -> str:
    return f"pick:{feat_name} {copy_number}"


def build_specialization_key(skill: str, specialization: str) -> str:
    return f"specialization:{skill}/{specialization}"


def get_heritage(rulebook: Rules, sheet: Sheet) -> tuple[str, list[str]]:
    """Return the average size and the perk and trait names of the sheet's race and ethnicity."""
    race = rulebook.races.get(sheet.choices.get("race", ""))
    if race is None:
        return "", []
    names = [*race.perks, *race.traits]
    ethnicity = rulebook.ethnicities.get(sheet.choices.get("ethnicity", ""))
    if ethnicity is None or ethnicity.race != race.name:
        return race.size, names
    return ethnicity.size or race.size, [name for name in (*names, *ethnicity.adds) if name not in ethnicity.removes]


def _list_quirks(rulebook: Rules, sheet: Sheet) -> Iterator[Quirk]:
    racial_features = get_heritage(rulebook, sheet)[1]
    for kind, rows in rulebook.quirk_tables.items():
        for name, row in rows.items():
            if sheet[f"{kind}:{name}"] > 0 or (name in racial_features and kind in ("trait", "perk")):
                yield row


def _list_feats(rulebook: Rules, sheet: Sheet) -> Iterator[tuple[Feat, int]]:
    for name, copy_count in sheet.get_ratings_by_prefix("feat:").items():
        if copy_count > 0 and (feat := rulebook.feats.get(name)):
            if feat.picks_penalty:
                picks = [sheet.choices.get(build_pick_key(name, index + 1), "") for index in range(min(copy_count, 99))]
                feat = replace(feat, negates=(*feat.negates, *picks))
            yield feat, copy_count


def _list_spells(rulebook: Rules, sheet: Sheet) -> list[Spell]:
    return sheet.list_owned_rows("spell:", rulebook.spells)


def _compute_effective_points(rulebook: Rules, sheet: Sheet, deltas: Mapping[str, list[Modifier]]) -> dict[str, int]:
    def sum_deltas(name: str) -> int:
        return sum([modifier.amount for modifier in deltas.get(name.casefold(), ())])

    points = {}
    for name, attribute in rulebook.attributes.items():
        pair = attribute.pair
        purchased_points = sheet[f"pair:{pair}"] if uses_attribute_pairs(sheet) else sheet[f"attribute:{name}"]
        boost = sheet[f"boost:{name}"] * rulebook.settings.attribute_boost
        boost += sheet[f"boost:{pair}"] * rulebook.settings.pair_boost
        points[name] = max(0, purchased_points + boost + sum_deltas(name) + sum_deltas(pair))
    for kind, rows in rulebook.skill_tables.items():
        points |= {name: max(0, sheet[f"{kind}:{name}"] + sum_deltas(name)) for name in rows}
    return points


def build_profile(rulebook: Rules, sheet: Sheet) -> Profile:
    if sheet.creation_method == "quick":
        return _build_quick_profile(rulebook, sheet)
    rulebook_items, undeclared = rulebook.items, list_undeclared_items(rulebook, sheet)
    gear_ratings = sheet.get_ratings_by_prefix("gear:")
    item_counts = {name: count for name, count in gear_ratings.items() if count > 0 and name in rulebook_items}
    listed_names = [item.name for item in undeclared if item.is_listed]
    items = {name: rulebook_items[name] for name in (*item_counts, *listed_names)}
    worn_armor_name = sheet.choices.get("armor", "")
    armor = rulebook.armor.get(worn_armor_name) if worn_armor_name in items else None
    quirks, feats = list(_list_quirks(rulebook, sheet)), list(_list_feats(rulebook, sheet))
    spells = _list_spells(rulebook, sheet)
    equipped_items = [item for item in items.values() if item is armor or not isinstance(item, Armor)]

    deltas: dict[str, list[Modifier]] = {}
    sources: list[Quirk | Spell] = [*quirks, *spells, *equipped_items]
    for row, multiplier in (*[(source, 1) for source in sources], *feats):
        for name, amount in row.deltas.items():
            modifier = Modifier(row.name, amount * multiplier, row.origin)
            deltas.setdefault(name.casefold(), []).append(modifier)

    points = _compute_effective_points(rulebook, sheet, deltas)
    pools = {
        key: ModifierTotal(
            tuple(Modifier(f"{get_abbreviation(rulebook, name)} points", points.get(name, 0), "text") for name in names)
        ).add_modifiers(*deltas.get(key, ()))
        for key, names in POOLS.items()
    }
    size = rulebook.sizes.get(sheet.choices.get("size", ""), _NORMAL_SIZE)
    strength = points.get("Strength", 0)
    base_capacity = strength * size.carry
    carry_capacity = sum_modifiers(
        Modifier(f"Strength {strength} × {size.carry} =", base_capacity, size.origin),
        *(Modifier(feat.name, base_capacity * feat.carry_percent * count // 100, feat.origin) for feat, count in feats),
        *deltas.get("carry", ()),
    )
    silhouette = sum_modifiers(Modifier("size", size.modifier, size.origin), *deltas.get("profile", ()))
    gear_grams = sum(equipment.get_carried_grams(items[name]) * count for name, count in item_counts.items())
    return Profile(
        sheet,
        size,
        silhouette,
        frozendict(points),
        frozendict({name: compute_rank(rulebook.settings, amount) for name, amount in points.items()}),
        frozendict(pools),
        _compute_pool_maximums(pools),
        frozendict({name: item for name, item in items.items() if isinstance(item, Weapon)}),
        sheet.choices.get("weapon", ""),
        carry_capacity,
        rulebook.settings.actions,
        rulebook.settings.attacks,
        size.armor_cost * (1 + rulebook.settings.profile_percent * max(0, silhouette.total) / 100),
        armor,
        frozendict(items),
        feats,
        spells,
        quirks,
        gear_grams + sum(item.total_grams for item in undeclared),
        undeclared,
    )


def _compute_pool_maximums(pools: Mapping[str, ModifierTotal]) -> Mapping[str, int]:
    return frozendict({pool: max(1 if pool in VITALS else 0, total.total) for pool, total in pools.items()})


def _build_quick_profile(rulebook: Rules, sheet: Sheet) -> Profile:
    weapons = [Weapon(name="Weapon", damage=sheet["damage"], strength=False)]
    if sheet["range"] > 0:
        gun_damage = sheet["gun_damage"] or sheet["damage"]
        weapons.insert(0, replace(weapons[0], name="Gun", range=sheet["range"], damage=gun_damage))
    settings = rulebook.settings
    ranks = {name: sheet[f"rank:{name}"] or sheet["rank"] for name in rulebook.attributes}
    strength = compute_points_for_rank(settings, ranks.get("Strength", sheet["rank"]))
    pools = {key: sum_modifiers(Modifier(key.title(), sheet[key])) for key in POOLS}
    return Profile(
        sheet,
        _NORMAL_SIZE,
        sum_modifiers(Modifier("Profile", sheet["profile"])),
        frozendict({name: compute_points_for_rank(settings, rank) for name, rank in ranks.items()}),
        frozendict(ranks),
        frozendict(pools),
        _compute_pool_maximums(pools),
        frozendict({weapon.name: weapon for weapon in weapons}),
        weapons[0].name,
        sum_modifiers(Modifier("Strength", strength * _NORMAL_SIZE.carry, "house")),
        sheet["actions"] or max(settings.actions, sheet["attacks"]),
        sheet["attacks"] or settings.attacks,
        feats=list(_list_feats(rulebook, sheet)),
        spells=_list_spells(rulebook, sheet),
    )
