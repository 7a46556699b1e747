"""A sheet's budgets and rule violations."""

from collections.abc import Iterator
from typing import get_args

from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.builder.equipment_traits import compute_license_qualities
from tableside.rules.games.anomaly.profile import (
    Profile,
    get_heritage,
    get_level,
    is_valid_weight,
    uses_attribute_pairs,
)
from tableside.rules.games.anomaly.roll_modifiers import MAX_PROFICIENCY_DICE
from tableside.rules.games.anomaly.schema import POOLS, VITALS, FeatType, Quirk, Rules, Spell
from tableside.rules.games.anomaly.undeclared_items import BIN_USED_KEY, PURSE_USED_KEY
from tableside.rules.sheet.model import Budget, Problem, Sheet
from tableside.rules.text import format_count

BACKGROUND_POINTS, MAX_BACKGROUND_COUNT = 6, 5
"""Both apply separately to skills and to knowledges."""
CREDITS_LABEL = "Credits"


def _get_background_ratings(rulebook: Rules, sheet: Sheet) -> dict[str, list[int]]:
    ratings = sheet.get_ratings_by_prefix("background:")
    return {
        kind: [rating for name, rating in ratings.items() if name in rows]
        for kind, rows in rulebook.skill_tables.items()
    }


def _count_feats_by_type(rulebook: Rules, profile: Profile) -> dict[str, int]:
    feat_counts = dict.fromkeys(get_args(FeatType), 0)
    feat_counts["attribute"] = sum(profile.sheet.get_ratings_by_prefix("boost:").values())
    for feat, copy_count in profile.feats:
        feat_counts[feat.type] += copy_count
    for key, copy_count in profile.sheet.get_ratings_by_prefix("specialization:").items():
        feat_counts["knowledge" if key.rpartition("/")[0] in rulebook.knowledges else "skill"] += copy_count
    return feat_counts


def _compute_credits_spent(rulebook: Rules, profile: Profile) -> int:
    sheet, settings = profile.sheet, rulebook.settings
    item_costs = [
        sheet[f"gear:{name}"]
        * equipment.compute_price(item, profile.armor_cost_factor, max(equipment.list_part_qualities(sheet, name)))
        for name, item in profile.purchased_items.items()
    ]
    qualities = compute_license_qualities(rulebook, sheet).values()
    return sum(item_costs) + sum([equipment.compute_license_price(settings, quality) for quality in qualities])


def compute_experience(rulebook: Rules, level: int) -> int:
    return rulebook.settings.starting_xp + level - 1


def _build_credit_budget(rulebook: Rules, profile: Profile) -> Budget:
    sheet = profile.sheet
    starting_credits = rulebook.settings.credits_per_xp * compute_experience(rulebook, max(1, sheet["level"]))
    return Budget(
        CREDITS_LABEL,
        _compute_credits_spent(rulebook, profile),
        10 * (starting_credits + sheet["credits"]),
        decimal_places=1,
    )


def list_budgets(rulebook: Rules, profile: Profile) -> list[Budget]:
    sheet, settings = profile.sheet, rulebook.settings
    experience = compute_experience(rulebook, get_level(sheet))
    attribute_points = experience * settings.attribute_points
    points = {
        **({"pair": attribute_points // 2} if uses_attribute_pairs(sheet) else {"attribute": attribute_points}),
        "skill": experience * settings.skill_points,
        "knowledge": experience * settings.knowledge_points,
    }
    max_feat_count = settings.feats_per_type + settings.feats_per_level * (get_level(sheet) - 1)
    background_points = [sum(points) for points in _get_background_ratings(rulebook, sheet).values()]
    all_budgets = [
        *(
            Budget(f"{kind.title()} pts", sum(sheet.get_ratings_by_prefix(f"{kind}:").values()), total)
            for kind, total in points.items()
        ),
        Budget("Backgrounds", sum(background_points), len(background_points) * BACKGROUND_POINTS, is_limit=True),
        *(
            Budget(f"{kind.title()} feats", count, max_feat_count, is_limit=True)
            for kind, count in _count_feats_by_type(rulebook, profile).items()
        ),
        _build_credit_budget(rulebook, profile),
    ]
    # A locked sheet hides the creation limits that it has met exactly.
    return [
        budget for budget in all_budgets if not (sheet.is_locked and budget.is_limit and budget.spent == budget.total)
    ]


def list_problems(rulebook: Rules, profile: Profile) -> Iterator[Problem]:
    yield from _validate_heritage(rulebook, profile.sheet)
    yield from _validate_racial_features(rulebook, profile.sheet)
    # A blank sheet's problems must fit in two lines, so that the pools stay visible at 80×24.
    if empty_vital_count := sum([profile.pools[pool].total < 1 for pool in VITALS]):
        remedy_keys = ("attribute:Willpower", "pair:Spirit")
        text = "A vital has no points: buy Willpower."
        yield Problem("vitals", text, "unfinished", excess=empty_vital_count, remedy_trait_keys=remedy_keys)
    unassigned_points, background_keys = 0, []
    for kind, background_points in _get_background_ratings(rulebook, profile.sheet).items():
        unassigned_points += max(0, BACKGROUND_POINTS - sum(background_points))
        if sum(background_points) < BACKGROUND_POINTS:
            background_keys += [f"background:{name}" for name in rulebook.skill_tables[kind]]
        double_count = sum([count >= MAX_PROFICIENCY_DICE for count in background_points])
        if excess := max(0, double_count - 1) + max(0, len(background_points) - MAX_BACKGROUND_COUNT):
            text = f"{kind.title()} backgrounds go on five {kind}s, as 2, 1, 1, 1, 1."
            yield Problem(f"{kind} backgrounds", text, excess=excess)
    missing_feat_count = sum(
        [max(0, rulebook.settings.feats_per_type - count) for count in _count_feats_by_type(rulebook, profile).values()]
    )
    if missing_picks := [
        format_count(count, noun)
        for count, noun in ((unassigned_points, "background"), (missing_feat_count, "feat"))
        if count
    ]:
        text, excess = f"Pick {', '.join(missing_picks)}.", unassigned_points + missing_feat_count
        yield Problem("picks", text, "unfinished", excess=excess, remedy_trait_keys=tuple(background_keys))
    yield from _validate_equipment(profile)
    yield from _validate_delta_keys(rulebook, profile)


def _validate_heritage(rulebook: Rules, sheet: Sheet) -> Iterator[Problem]:
    average_size, racial_features = get_heritage(rulebook, sheet)
    ordered_sizes = sorted(rulebook.sizes, key=lambda name: rulebook.sizes[name].modifier)
    size = sheet.choices.get("size", "")
    if size in ordered_sizes and average_size in ordered_sizes:
        if (excess := abs(ordered_sizes.index(size) - ordered_sizes.index(average_size)) - 1) > 0:
            text = f"{size} is more than one step from this race's average size, {average_size}."
            yield Problem("size", text, excess=excess)
    elif average_size and average_size not in ordered_sizes:
        yield Problem("race", f"This race is {average_size}, a size that the campaign lacks.", "warning")
    for name in racial_features:
        if name not in rulebook.perks and name not in rulebook.traits:
            yield Problem("race", f"This race has “{name}”, which the campaign lacks.", "warning")
        elif name in rulebook.perks and any(
            (amount > 0 if stat.casefold() == "profile" else amount < 0)
            for stat, amount in rulebook.perks[name].deltas.items()
        ):
            yield Problem("race", f"A racial perk has no downside. Make {name} a trait.", "warning")


def _validate_racial_features(rulebook: Rules, sheet: Sheet) -> Iterator[Problem]:
    """Every trait is racial. A perk is racial if any race or ethnicity grants it."""
    inherited_names = get_heritage(rulebook, sheet)[1]
    racial_perks = {name for race in rulebook.races.values() for name in (*race.perks, *race.traits)}
    racial_perks.update(name for row in rulebook.ethnicities.values() for name in row.adds)
    heritage = " ".join(filter(None, [sheet.choices.get(key) for key in ("ethnicity", "race")]))
    for kind, racial_names in (("trait", rulebook.traits), ("perk", racial_perks)):
        for name, rating in sheet.get_ratings_by_prefix(f"{kind}:").items():
            if rating > 0 and name in racial_names and name not in inherited_names:
                yield Problem(
                    f"{kind}:{name}",
                    f"{name} is a racial {kind} that {heritage or 'this character'} lacks. "
                    "Choose a race or ethnicity that has it.",
                    rule_id="race",
                )


def _validate_equipment(profile: Profile) -> Iterator[Problem]:
    sheet, capacity = profile.sheet, profile.carry_capacity.total
    for name, item in profile.purchased_items.items():
        part_qualities = equipment.list_part_qualities(sheet, name)
        upgrade_slots = sum(part_qualities) - len(part_qualities)
        upgrade_count = sum(
            [sheet[equipment.build_upgrade_key(name, upgrade)] for upgrade in equipment.list_upgrades(item)]
        )
        if upgrade_count > upgrade_slots:
            text = f"{name}: its parts give only {format_count(upgrade_slots, 'upgrade')}."
            yield Problem(f"quality:{name}", text, rule_id="upgrades", excess=upgrade_count - upgrade_slots)
    if (excess := sheet["load"] - capacity) > 0 and sheet["load"]:
        yield Problem("load", f"The declared load is over Carry Capacity, {capacity} kg.", excess=excess)
    if profile.carried_grams > 1000 * profile.declared_load:
        limit = "Carry Capacity, so Move is halved" if profile.carried_grams > 1000 * capacity else "the declared load"
        yield Problem(
            "weight", f"{equipment.format_kilograms(profile.carried_grams)} kg of gear is over {limit}.", "warning"
        )
    if not is_valid_weight(sheet.choices.get("bulk", "0")):
        yield Problem("bulk", "The bulk limit is a whole number of kilograms.")
    for key in (BIN_USED_KEY, PURSE_USED_KEY):
        if equipment.parse_decimal(sheet.choices.get(key, "0")) is None:
            yield Problem(key, f"The {key} needs a number such as 2 or 0.5.")


def _validate_delta_keys(rulebook: Rules, profile: Profile) -> Iterator[Problem]:
    known_stats = {name.casefold() for name in (*profile.points, *rulebook.pairs, *POOLS, "profile", "carry")}
    rows: list[Quirk | Spell] = [*profile.quirks, *profile.spells, *profile.items.values()]
    for row in (*rows, *(feat for feat, _ in profile.feats)):
        for stat in row.deltas:
            if stat.casefold() not in known_stats:
                text = f"{row.name} changes “{stat}”, which is no stat. Correct its row in the rules."
                yield Problem(row.name, text, "warning", stat)
