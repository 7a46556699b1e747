"""Creating and advancing an Anima character."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from random import Random

from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.builder import supernatural_traits, traits
from tableside.rules.games.anima.builder.martial_traits import adjust_copied_mk
from tableside.rules.games.anima.builder.random_sheet import CREATION_POINTS, generate_random_sheet, get_score_cost
from tableside.rules.games.anima.builder.validation import validate_profile
from tableside.rules.games.anima.card_stats import list_card_stats
from tableside.rules.games.anima.combatant import Combatant
from tableside.rules.games.anima.costs import (
    MAX_ATTACK_GAP,
    WEAPON_SLOTS,
    format_class_key,
    format_retained_prefix,
    format_weapon_module,
    get_xp_threshold,
)
from tableside.rules.games.anima.power_rows import get_prerequisite_error
from tableside.rules.games.anima.profile import MAX_COPIES, Profile, format_pick_key, get_copy_numbers
from tableside.rules.games.anima.schema import CHARACTERISTICS, DAMAGE_TYPES, KI_POOLS, Rules
from tableside.rules.games.anima.state import State
from tableside.rules.games.anima.supernatural_sheet import mark_later_paths
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder, TemplateRow
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait


def _remove_keys(sheet: Sheet, *keys: str, prefix: str | None = None) -> Sheet:
    def is_retained(key: str) -> bool:
        return key not in keys and not (prefix and key.startswith(prefix))

    return replace(
        sheet,
        ratings=frozendict({key: value for key, value in sheet.ratings.items() if is_retained(key)}),
        choices=frozendict({key: value for key, value in sheet.choices.items() if is_retained(key)}),
    )


class AnimaBuilder(CharacterBuilder[Rules]):
    def __init__(self, rulebook: Rules) -> None:
        super().__init__(rulebook)
        self.max_quick_level = rulebook.settings.highest_level
        self._cached_profile: Profile | None = None

    def get_profile(self, sheet: Sheet) -> Profile:
        """Cache the last profile, since one validation reads the same `sheet` repeatedly."""
        profile = self._cached_profile
        if profile is None or profile.sheet is not sheet:
            profile = self._cached_profile = Profile(self.rulebook, sheet)
        return profile

    def create_blank_sheet(self) -> Sheet:
        scores = {f"score:{name}": 5 for name in CHARACTERISTICS}
        return Sheet(ratings=frozendict(scores | {"level": 1}), choices=frozendict({"method": "points"}))

    def get_templates(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.characters

    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.npcs

    def generate_random_sheet(self, rng: Random) -> Sheet:
        return generate_random_sheet(self.rulebook, self.create_blank_sheet(), rng)

    def create_quick_sheet(self, grade: str, level: int = 1) -> Sheet:
        sheet = super().create_quick_sheet(grade)
        return self._apply_level_gains(sheet.with_rating("level", level), level - max(1, sheet["level"]))

    def _apply_level_gains(self, sheet: Sheet, level_count: int) -> Sheet:
        settings = self.rulebook.settings
        defense_name = "Dodge" if sheet["final:Dodge"] > sheet["final:Block"] else "Block"
        gains = dict.fromkeys(("Attack", defense_name), settings.npc_combat)
        gains |= dict.fromkeys(("Initiative", "PhR", "MR", "PsR"), settings.npc_other)
        for name, gain in (gains | {"Life Points": settings.npc_life}).items():
            sheet = sheet.with_rating(f"final:{name}", sheet[f"final:{name}"] + gain * level_count)
        return sheet

    @cached_property
    def _advantage_traits(self) -> traits.AdvantageTraits:
        return traits.build_advantage_traits(self.rulebook)

    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        return traits.list_traits(self.get_profile(sheet), self._advantage_traits)

    # Dependent changes after an edit

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        if after.creation_method == "quick":
            return self._apply_level_gains(after, after["level"] - before["level"])
        if after.choices != before.choices:
            return self._reconcile_weapons(before, self._reconcile_classes(before, after))
        after = adjust_copied_mk(self.rulebook, before, after)
        after = supernatural_traits.record_later_pp(self.rulebook, before, after)
        for name, row in self.rulebook.advantages.items():
            if row.pick and (rank := after[f"advantage:{name}"]) != before[f"advantage:{name}"]:
                unused_copies = get_copy_numbers(row, MAX_COPIES)[len(get_copy_numbers(row, rank)) :]
                after = _remove_keys(after, *(format_pick_key(name, copy) for copy in unused_copies))
        return mark_later_paths(self.rulebook, before, after)

    def _reconcile_classes(self, before: Sheet, after: Sheet) -> Sheet:
        old_class_count, new_class_count = (
            len(Profile(self.rulebook, sheet).class_history.class_periods) for sheet in (before, after)
        )
        for number in range(new_class_count + 1, old_class_count + 1):
            keys = format_class_key(number), f"since:{number}"
            after = _remove_keys(after, *keys, prefix=format_retained_prefix(number - 1))
        if new_class_count > old_class_count:
            class_history = Profile(self.rulebook, before).class_history
            retained_ratings = {
                format_retained_prefix(old_class_count) + name: points
                for name, points in class_history.purchases.items()
            }
            after = replace(
                after, ratings=after.ratings | retained_ratings | {f"since:{new_class_count}": class_history.level}
            )
        return after

    def _reconcile_weapons(self, before: Sheet, after: Sheet) -> Sheet:
        for slot in WEAPON_SLOTS:
            key, likeness = f"weapon:{slot}", f"likeness:{slot}"
            if after.choices.get(key) == before.choices.get(key):
                continue
            if key not in after.choices:
                module = f"ability:{format_weapon_module(slot)}"
                after = _remove_keys(after, f"quality:{slot}", likeness, module)
            elif slot > 1 and likeness not in after.choices:
                after = after.with_choice(likeness, "different")
            off_hand = after.choices.get(equipment.OFF_HAND, "")
            if off_hand not in traits.list_off_hand_options(Profile(self.rulebook, after)):
                after = _remove_keys(after, equipment.OFF_HAND)
        return after

    # Budgets and problems

    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        profile = self.get_profile(sheet)
        class_history, known_powers, budgets = profile.class_history, profile.powers, []
        if traits.get_score_method(profile) == "points":
            spent = sum(get_score_cost(sheet[f"score:{name}"]) for name in CHARACTERISTICS)
            budgets.append(Budget("Score points", spent, self.rulebook.settings.characteristic_points))
        spent = sum(advantage.cost for advantage in profile.advantages) + sum(power.cp for power in known_powers)
        budgets.append(Budget("CP", spent, CREATION_POINTS))
        budgets += class_history.list_budgets(class_history.class_periods, sum(power.dp for power in known_powers))
        # Above the limit a `Problem` replaces this budget, which would also block purchases that narrow the gap.
        if (gap := abs(profile.attack_gap)) <= MAX_ATTACK_GAP:
            budgets.insert(-2, Budget("Attack gap", gap, MAX_ATTACK_GAP, True))
        if talents := sum(class_history.talents_per_level):
            budgets.append(Budget("Talents", sum(sheet.get_ratings_by_prefix("talent:").values()), talents))
        if spent := sum(power.mk for power in known_powers):
            budgets.append(Budget("MK", spent, profile["Martial Knowledge"], True))
        if profile.invested_psychic_points:
            budgets.append(Budget("Psychic Points", profile.invested_psychic_points, profile["Psychic Points"], True))
        budgets += supernatural_traits.iter_budgets(profile, next(each.total for each in budgets if each.name == "DP"))
        # A character entered from paper has no DP until the next level.
        return [budget for budget in budgets if budget.total or budget.spent]

    def list_problems(self, sheet: Sheet) -> Sequence[Problem]:
        return validate_profile(self.get_profile(sheet))

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        power = self.rulebook.powers.get(key.removeprefix("power:"))
        if power and power.kind != "psychic":  # those have further rules of level and discipline
            message = get_prerequisite_error(Profile(self.rulebook, sheet), power)
            return [Problem(key, message)] if message else []
        return super().list_power_problems(sheet, key)

    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]:
        profile = self.get_profile(sheet)
        stats = Combatant(self.rulebook, profile, State()).stats
        values = [traits.build_final_stat(profile, "Life Points"), *list_card_stats(stats)]
        names = ["Fatigue", "DR", "VR", "Presence", "Size", "Regeneration"]
        if not profile.is_quick:
            names += ["Wear Armor", "Martial Knowledge", "Zeon", "MA", "Psychic Points", "Psychic potential"]
        names += ["Magic Level", "Innate magic", "Zeon recovery"] if profile.can_accumulate_zeon else []
        names += ["Free PP", "Innate slots"] if "pp" in profile.pools else []
        names += [name for name in ("Ki Detection", "Ki Concealment") if name.lower() in profile.grants]
        card_labels = {value.full_label for value in values}
        values += [traits.build_final_stat(profile, name) for name in names if name not in card_labels]
        for kind in ("Ki", "Accumulation"):
            pools = ModifierTotal(tuple(Modifier(pool, profile[f"{kind} {pool}"]) for pool in KI_POOLS))
            values.append(DerivedStat.from_total(kind, pools, "public"))
        values.append(DerivedStat.from_total("Natural penalty", profile.worn_armor.penalty, "public"))
        values += [
            DerivedStat.from_total(f"{kind} AT", stats.compute_armor_type(kind), "public") for kind in DAMAGE_TYPES
        ]
        if not profile.is_quick:
            values.append(DerivedStat("XP", f"{profile.class_history.xp}/{get_xp_threshold(profile.level + 1)}"))
        return values
