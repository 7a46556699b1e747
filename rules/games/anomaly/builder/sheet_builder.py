"""Creating and advancing an Anomaly character."""

from collections.abc import Mapping, Sequence
from random import Random

from tableside.rules.games.anomaly import equipment, roll_modifiers, undeclared_equipment
from tableside.rules.games.anomaly.builder import equipment_traits, validation
from tableside.rules.games.anomaly.builder.traits import MAX_FEAT_COPIES, TraitFactory
from tableside.rules.games.anomaly.combatant import Combatant
from tableside.rules.games.anomaly.profile import (
    ATTRIBUTE_TRACKING,
    Profile,
    build_pick_key,
    build_profile,
    build_specialization_key,
    get_heritage,
    get_level,
    uses_attribute_pairs,
)
from tableside.rules.games.anomaly.schema import Rules
from tableside.rules.games.anomaly.state import State
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder, TemplateRow
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait
from tableside.rules.sheet.purchases import spend_at_random

_ITEM_DETAIL_PREFIXES = ("quality", "part", "upgrade", "notes")


class AnomalyBuilder(CharacterBuilder[Rules]):
    def __init__(self, rulebook: Rules) -> None:
        super().__init__(rulebook)
        self._trait_factory = TraitFactory(rulebook)
        self._cached_profile: Profile | None = None

    def _get_profile(self, sheet: Sheet) -> Profile:
        """Cache the last profile: one validation reads the same sheet's traits, budgets and problems."""
        cached_profile = self._cached_profile
        if cached_profile is None or cached_profile.sheet is not sheet:
            cached_profile = self._cached_profile = build_profile(self.rulebook, sheet)
        return cached_profile

    def create_blank_sheet(self) -> Sheet:
        sheet = Sheet(ratings=frozendict({"level": 1}), choices=frozendict({"tracking": ATTRIBUTE_TRACKING}))
        sheet = sheet.with_choice("race", next(iter(self.rulebook.races), ""))
        return sheet.with_choice("size", get_heritage(self.rulebook, sheet)[0])

    def get_templates(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.characters

    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.npcs

    def copy_template(self, name: str) -> Sheet:
        sheet = super().copy_template(name)
        return self._update_item_qualities(sheet, sheet)

    def generate_random_sheet(self, rng: Random) -> Sheet:
        rulebook, blank_sheet = self.rulebook, self.create_blank_sheet()
        sheet = self.reconcile_edit(blank_sheet, blank_sheet.with_choice("race", rng.choice([*rulebook.races] or [""])))
        weapons = [weapon for weapon in rulebook.weapons.values() if weapon.name != equipment.FISTS.name]
        weapon = rng.choice(weapons or [equipment.FISTS])
        combat_skills = ["Ranged Weaponry" if weapon.range else "Melee", "Defense"]
        point_weights = {f"attribute:{name}": rng.uniform(1, 3) for name in rulebook.attributes}
        feat_weights = {f"feat:{name}": 3.0 for name, feat in rulebook.feats.items() if not feat.picks_penalty}
        feat_weights |= {f"boost:{name}": 1 for name in rulebook.attributes}
        for kind, rows in rulebook.skill_tables.items():
            priority_skills = [name for name in combat_skills if name in rows]
            other_skills = rng.sample(
                [name for name in rows if name not in priority_skills], len(rows) - len(priority_skills)
            )
            background_skills = [*priority_skills, *other_skills][: validation.MAX_BACKGROUND_COUNT]
            for name in background_skills:
                sheet = sheet.with_rating(f"background:{name}", 2 if name == background_skills[0] else 1)
                point_weights[f"{kind}:{name}"] = 4 if name in priority_skills else 1
                feat_weights |= {
                    build_specialization_key(name, specialization): 1 for specialization in rows[name].specializations
                }
        essential_keys = ["attribute:Willpower", "attribute:Strength", "attribute:Constitution"]
        sheet = spend_at_random(self, sheet, rng, dict.fromkeys(essential_keys, 1), max_steps=2)
        sheet = spend_at_random(self, sheet, rng, point_weights)
        remaining_capacity = build_profile(rulebook, sheet).carry_capacity.total - weapon.kg
        item_names = [weapon.name, *rng.sample(list(rulebook.gear), min(2, len(rulebook.gear)))]
        item_names += rng.choices(
            [name for name, row in rulebook.armor.items() if 2 * row.kg <= remaining_capacity] or [""]
        )
        purchase_keys = [f"gear:{name}" for name in item_names]
        purchase_keys.append(build_specialization_key(combat_skills[0], weapon.specialization))
        sheet = spend_at_random(self, sheet, rng, dict.fromkeys(purchase_keys, 1), max_steps=1)
        return spend_at_random(self, sheet, rng, feat_weights, max_steps=1, table_name="feats")

    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        return (
            self._trait_factory.quick_npc_traits
            if sheet.creation_method == "quick"
            else self._trait_factory.list_traits(self._get_profile(sheet))
        )

    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        return validation.list_budgets(self.rulebook, self._get_profile(sheet))

    def list_problems(self, sheet: Sheet) -> Sequence[Problem]:
        return list(validation.list_problems(self.rulebook, self._get_profile(sheet)))

    def list_power_problems(self, sheet: Sheet, key: str) -> Sequence[Problem]:
        return ()  # a feat or a spell needs only its `requires`

    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]:
        profile = self._get_profile(sheet)
        combatant = Combatant(self.rulebook, profile, State())
        derived_stats = [DerivedStat.from_total(pool.title(), total, "text") for pool, total in profile.pools.items()]
        derived_stats += roll_modifiers.list_roll_stats(combatant)
        initiative_roll = roll_modifiers.build_initiative_roll(combatant.stats)
        derived_stats += [
            DerivedStat("Initiative", initiative_roll.summary, initiative_roll.bonus, "house"),
            DerivedStat.from_total("Profile", profile.silhouette, "text"),
        ]
        if profile.is_quick_npc:
            return derived_stats
        factor = profile.armor_cost_factor
        licenses = ", ".join(
            f"{kind} {quality}"
            for kind, quality in equipment_traits.compute_license_qualities(self.rulebook, sheet).items()
            if quality > 1
        )
        return [
            *derived_stats,
            DerivedStat("Carry", f"{profile.carry_capacity.total} kg", profile.carry_capacity, "text"),
            *undeclared_equipment.list_allowance_stats(combatant),
            *([DerivedStat("Licenses", licenses, origin="house")] if licenses else []),
            *([DerivedStat("Armor price", f"×{factor:g} for this size", origin="house")] if factor != 1 else []),
            DerivedStat("Level", str(get_level(sheet)), origin="text"),
            DerivedStat("XP", str(validation.compute_experience(self.rulebook, get_level(sheet))), origin="text"),
        ]

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        if after.creation_method == "quick":
            return after
        for apply_update in (
            self._update_heritage,
            self._convert_attribute_pairs,
            self._clear_unused_feat_picks,
            self._update_item_qualities,
            self._update_equipped_items,
        ):
            after = apply_update(before, after)
        return self._update_bulk_limit(before, equipment_traits.record_licenses(self.rulebook, before, after))

    def validate_edit(self, before: Sheet, after: Sheet) -> Sequence[Problem]:
        return list(equipment_traits.validate_license_removal(self.rulebook, before, after))

    def itemize_price(self, before: Sheet, after: Sheet) -> Sequence[str]:
        return list(equipment_traits.describe_license_charges(self.rulebook, before, after))

    def _update_heritage(self, before: Sheet, after: Sheet) -> Sheet:
        if before.choices.get("race") != after.choices.get("race"):
            after = after.with_choice("ethnicity", "")
        average_size = get_heritage(self.rulebook, after)[0]
        if average_size != get_heritage(self.rulebook, before)[0] and average_size in self.rulebook.sizes:
            return after.with_choice("size", average_size)
        return after

    def _convert_attribute_pairs(self, before: Sheet, after: Sheet) -> Sheet:
        """Convert the points when the tracking choice changes. A pair gets the mean of its attributes."""
        if uses_attribute_pairs(before) == uses_attribute_pairs(after):
            return after
        for pair in self.rulebook.pairs:
            attribute_keys = [f"attribute:{name}" for name, row in self.rulebook.attributes.items() if row.pair == pair]
            mean = sum([before[attribute_key] for attribute_key in attribute_keys]) // len(attribute_keys)
            after = after.with_rating(f"pair:{pair}", mean if uses_attribute_pairs(after) else 0)
            for attribute_key in attribute_keys:
                after = after.with_rating(attribute_key, 0 if uses_attribute_pairs(after) else before[f"pair:{pair}"])
        return after

    def _clear_unused_feat_picks(self, before: Sheet, after: Sheet) -> Sheet:
        for name, copy_count in before.get_ratings_by_prefix("feat:").items():
            for number in range(after[f"feat:{name}"], min(copy_count, MAX_FEAT_COPIES)):
                after = after.with_choice(build_pick_key(name, number + 1), "")
        return after

    def _update_item_qualities(self, before: Sheet, after: Sheet) -> Sheet:
        """Synchronize each item's quality with the qualities of its parts."""
        owned, previously_owned = (after.get_ratings_by_prefix("gear:"), before.get_ratings_by_prefix("gear:"))
        for name in dict.fromkeys([*previously_owned, *owned]):
            if name not in self.rulebook.items:
                continue
            key = f"quality:{name}"
            is_quality_changed = after[key] != before[key]
            part_qualities = (
                [after[key]] * len(equipment.PART_NUMBERS)
                if is_quality_changed
                else equipment.list_part_qualities(after, name)
            )
            if name not in owned or max(part_qualities) <= 1:
                after = _remove_item_details(after, name)
            else:
                for number, quality in zip(equipment.PART_NUMBERS, part_qualities, strict=True):
                    after = after.with_rating(equipment.build_part_key(name, number), quality)
            after = after.with_rating(key, min(part_qualities) if name in owned else 0)
        return after

    def _update_equipped_items(self, before: Sheet, after: Sheet) -> Sheet:
        """Unequip an item that is no longer owned, and equip the first weapon or armor acquired."""
        owned, previously_owned = (
            [*sheet.get_ratings_by_prefix("gear:"), *sheet.get_ratings_by_prefix("pulled:")]
            for sheet in (after, before)
        )
        for key, table in (("weapon", self.rulebook.weapons), ("armor", self.rulebook.armor)):
            owned_names = [name for name in owned if name in table]
            if (
                owned_names != [name for name in previously_owned if name in table]
                and after.choices.get(key) not in owned_names
            ):
                after = after.with_choice(key, next(iter(owned_names), ""))
        return after

    def _update_bulk_limit(self, before: Sheet, after: Sheet) -> Sheet:
        """Fix the bulk limit at the Carry Capacity at creation, even if that changes later."""
        if not after.is_locked:
            return after.with_choice("bulk", "") if after.creation_method == "built" else after
        if "bulk" in after.choices:
            return after
        limit = self._get_profile(before).bulk_limit
        return after if self._get_profile(after).bulk_limit == limit else after.with_choice("bulk", str(limit))


def _remove_item_details(sheet: Sheet, item_name: str) -> Sheet:
    def is_retained(key: str) -> bool:
        kind, _, key_suffix = key.partition(":")
        return kind not in _ITEM_DETAIL_PREFIXES or item_name not in (key_suffix, key_suffix.rpartition("/")[0])

    if not any(sheet[equipment.build_part_key(item_name, number)] for number in equipment.PART_NUMBERS):
        return sheet
    ratings = {key: value for key, value in sheet.ratings.items() if is_retained(key)}
    return replace(
        sheet,
        ratings=frozendict(ratings),
        choices=frozendict({key: value for key, value in sheet.choices.items() if is_retained(key)}),
    )
