"""The character builder for legends and quick NPCs: traits, budgets and validation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from tableside.rules.games.late_legends import powers, stat_keys
from tableside.rules.games.late_legends.combatant import Combatant, list_battle_stats
from tableside.rules.games.late_legends.profile import HAND_SLOTS, build_profile, list_owned_skills
from tableside.rules.games.late_legends.schema import Gear, Level, Rules, Skill
from tableside.rules.games.late_legends.state import State
from tableside.rules.sheet.builder import CharacterBuilder, TemplateRow
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait
from tableside.rules.sheet.purchases import spend_at_random
from tableside.rules.text import format_count

MAX_UNCAPPED_RATING = 99

_STAT_BENEFITS = {
    "STR": "power, physical block and physical armor",
    "INT": "power, magical block and magical armor",
    "END": "health and block bonus",
    "AGI": "dodge, movement and bonus true damage",
    "SEN": "critical bonus and bonus shield",
    "LUC": "critical chance and save height",
}
_GEAR_SLOTS = {
    "main_hand": ("Main hand", ("big", "small", "offhand")),
    "off_hand": ("Off hand", ("small", "offhand")),
    "armor": ("Armor", ("armor",)),
}


def _describe_gear(gear: Gear) -> str:
    weapon = f"{gear.kind} {gear.type}, {gear.range} m" if gear.kind in ("big", "small") else ""
    power = f"power {gear.power:+}" if gear.power else ""
    return ", ".join(filter(None, [weapon, power, stat_keys.format_modifiers(gear.modifiers), gear.note]))


class LegendBuilder(CharacterBuilder[Rules]):
    max_quick_level = 10

    def __init__(self, rulebook: Rules) -> None:
        super().__init__(rulebook)
        self.levels = {int(name): row for name, row in rulebook.levels.items() if name.isdecimal()}
        self.max_level = max([1, *self.levels])
        self._skill_traits_by_class: dict[str, list[Trait]] = {}
        self._skill_classes = list(dict.fromkeys([skill.klass for skill in rulebook.skills.values()]))

    def get_level_row(self, sheet: Sheet) -> Level:
        reached_levels = [number for number in self.levels if number <= max(1, sheet["level"])]
        return self.levels[max(reached_levels)] if reached_levels else Level(name="0")

    def create_blank_sheet(self) -> Sheet:
        return Sheet(ratings=frozendict({"level": 1}))

    def get_templates(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.characters

    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.npcs

    def create_quick_sheet(self, grade: str, level: int = 1) -> Sheet:
        sheet = super().create_quick_sheet(grade).with_rating("level", level)
        for key, per_level in self.rulebook.npcs[grade].per_level.items():
            sheet = sheet.with_rating(key, sheet[key] + int(per_level * level))
        return sheet

    def generate_random_sheet(self, rng: Random) -> Sheet:
        rulebook, sheet = self.rulebook, self.create_blank_sheet()

        def pick_gear(*kinds: str, damage_type: str = "any") -> str:
            candidates = [
                row for row in rulebook.gear.values() if row.kind in kinds and damage_type in ("any", row.type)
            ]
            return rng.choice(candidates).name if candidates else ""

        class_name = rng.choice(sorted({skill.klass for skill in rulebook.skills.values()}) or [""])
        row = rulebook.classes.get(class_name)
        weapon = pick_gear("big", "small", damage_type=row.weapon if row else "any")
        sheet = sheet.with_choice("main_hand", weapon).with_choice("armor", pick_gear("armor"))
        if weapon and rulebook.gear[weapon].kind == "small":
            sheet = sheet.with_choice("off_hand", pick_gear("small", "offhand"))
        core_weights = {stat: 6 if row and stat == row.save else rng.uniform(1, 3) for stat in stat_keys.CORE_STATS}
        sheet = spend_at_random(self, sheet, rng, core_weights)
        ability_weights = {f"ability:{name}": 1 + sheet[ability.stat] for name, ability in rulebook.abilities.items()}
        sheet = spend_at_random(self, sheet, rng, ability_weights)
        skill_weights = {f"skill:{name}": 1 for name, skill in rulebook.skills.items() if skill.klass == class_name}
        # A pass never retries a refused skill, so a second one buys those whose prerequisites are now met.
        sheet = spend_at_random(self, sheet, rng, skill_weights, table_name="skills")
        return spend_at_random(self, sheet, rng, skill_weights, table_name="skills")

    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        if sheet.creation_method == "quick":
            return [
                *self._list_quick_traits(),
                *self._list_element_traits(),
                *self._list_skill_traits(sheet),
                *self._list_artifact_traits(),
            ]
        note = "The narrator grants levels. Each raises the budgets and the cap on a core stat."
        return [
            Trait("level", "Level", "Legend", 1, self.max_level, note=note, origin="public"),
            *self._list_stat_traits(sheet),
            *self._list_skill_traits(sheet),
            *self._list_equipment_traits(sheet),
            *self._list_artifact_traits(),
            *self._list_element_traits(),
            Trait("backstory", "Backstory", "Story", kind="text"),
            Trait("items", "Items and trinkets", "Story", kind="text", note="No effect in battle."),
        ]

    def _list_quick_traits(self) -> Iterator[Trait]:
        section = "Quick NPC"
        note = "Counts only in skills. The numbers below do not follow it."
        yield Trait("level", "Level", section, 1, MAX_UNCAPPED_RATING, note=note)
        for key, label in stat_keys.BATTLE_STATS.items():
            minimum = -999 if key in stat_keys.CHANCE_STATS else int(key == "health")
            yield Trait(key, label, section, minimum, 9999)
        yield Trait("type", "Attack type", section, kind="choice", options=("physical", "magical"))
        yield Trait("range", "Range", section, 1, 999)
        yield Trait("d20", "Every d20 bonus", section, -99, 99)
        yield Trait("AGI", "Agility", section, 0, 99, note="Its place among those on its side.")
        yield Trait("actions", "Actions a turn", section, 0, 9)
        yield Trait("reactions", "Reactions a turn", section, 0, 9)

    def _list_stat_traits(self, sheet: Sheet) -> Iterator[Trait]:
        level = self.get_level_row(sheet)
        for stat, name in stat_keys.CORE_STATS.items():
            note = f"Raises {_STAT_BENEFITS[stat]}. Gives a bound point."
            yield Trait(stat, name, "Core stats", 0, level.cap, note=note, origin=level.origin)
        maximum = self.rulebook.settings.ability_cap or MAX_UNCAPPED_RATING
        spent_points = self._count_ability_points_by_stat(sheet)
        for name, row in self.rulebook.abilities.items():
            bound_points = sheet[row.stat] - spent_points[row.stat]
            annotation = f"{bound_points} left" if bound_points > 0 else ""
            key, note = (
                f"ability:{name}",
                f"Bought with points bound to {stat_keys.CORE_STATS[row.stat]}, then free points. {row.note}".strip(),
            )
            yield Trait(key, name, "Abilities", 0, maximum, annotation=annotation, note=note, origin=row.origin)

    def _list_skill_traits(self, sheet: Sheet) -> Iterator[Trait]:
        if not self._skill_traits_by_class:
            for name, skill in self.rulebook.skills.items():
                self._skill_traits_by_class.setdefault(skill.klass, []).append(
                    Trait(
                        f"skill:{name}",
                        name,
                        skill.klass,
                        annotation=skill.rarity,
                        note=f"{powers.describe_power(self.rulebook, skill)}.{self._describe_save(skill)}",
                        origin=skill.origin,
                        facts=tuple(self._list_skill_facts(skill)),
                    )
                )
        owned_counts = Counter(skill.klass for skill in sheet.list_owned_rows("skill:", self.rulebook.skills))
        for class_name, traits in self._skill_traits_by_class.items():
            yield from traits
            key = f"perk:{class_name}"
            if owned_counts[class_name] >= self.rulebook.settings.perk_skills or key in sheet.choices:
                note = "What the class lets this legend do outside battle, in your own words."
                yield Trait(key, f"{class_name} perk", class_name, kind="text", note=note, origin="house")

    def _list_skill_facts(self, skill: Skill) -> Iterator[str]:
        if points := self.rulebook.settings.get_required_points(skill.rarity):
            yield f"after {format_count(points, 'point')} in the class"
        if row := self.rulebook.classes.get(skill.klass):
            yield from (f"{row.weapon} weapon", f"{row.save} save")
            if row.modifiers:
                yield f"the class gives {stat_keys.format_modifiers(row.modifiers)}"

    def _describe_save(self, skill: Skill) -> str:
        row = self.rulebook.classes.get(skill.klass)
        return f" Saved with {row.save}." if row and any("try " in step for step in skill.steps) else ""

    def _list_equipment_traits(self, sheet: Sheet) -> Iterator[Trait]:
        rulebook = self.rulebook
        for key, (label, kinds) in _GEAR_SLOTS.items():
            options = ("", *(name for name, gear in rulebook.gear.items() if gear.kind in kinds))
            equipped_item = rulebook.gear.get(sheet.choices.get(key, ""))
            default_note = "One big item or two small ones." if key in HAND_SLOTS else ""
            note = _describe_gear(equipped_item) if equipped_item else default_note
            origin = equipped_item.origin if equipped_item else None
            yield Trait(key, label, "Equipment", kind="choice", options=options, note=note, origin=origin)

    def _list_artifact_traits(self) -> Iterator[Trait]:
        for name, row in self.rulebook.artifacts.items():
            note = powers.describe_power(self.rulebook, row)
            yield Trait(f"artifact:{name}", name, "Artifacts", note=note, origin=row.origin)

    def _list_element_traits(self) -> Iterator[Trait]:
        note = "Adds its element to every attack."
        options: tuple[str, ...] = ("", *stat_keys.ELEMENTS)
        yield Trait("affinity", "Affinity", "Elements", kind="choice", options=options, note=note)
        options = ("", *(status for status in stat_keys.ELEMENT_STATUSES if status != "neutral"))
        note = "An innate status. It returns when an effect that replaced it is used up."
        for name in stat_keys.ELEMENTS:
            key = f"element:{name}"
            yield Trait(key, f"Against {name}", "Elements", kind="choice", options=options, note=note)

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        """Clear the off hand when a big weapon is equipped."""
        main_hand_item = after.choices.get("main_hand", "")
        if main_hand_item != before.choices.get("main_hand") and self._is_big_weapon(main_hand_item):
            return after.with_choice("off_hand", "")
        return after

    def _is_big_weapon(self, name: str) -> bool:
        return name in self.rulebook.gear and self.rulebook.gear[name].kind == "big"

    def _count_ability_points_by_stat(self, sheet: Sheet) -> Counter[str]:
        spent_points: Counter[str] = Counter()
        for name, row in self.rulebook.abilities.items():
            spent_points[row.stat] += sheet[f"ability:{name}"]
        return spent_points

    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        level, spent_points = self.get_level_row(sheet), self._count_ability_points_by_stat(sheet)
        core_points = sum([sheet[stat] for stat in stat_keys.CORE_STATS])
        bound_points = sum([min(sheet[stat], spent_points[stat]) for stat in stat_keys.CORE_STATS])
        return [
            Budget("Core points", core_points, level.core),
            Budget("Bound points", bound_points, core_points),
            Budget("Free points", spent_points.total() - bound_points, level.abilities),
            Budget("Skill points", len(list_owned_skills(self.rulebook, sheet)), level.skills),
        ]

    def list_problems(self, sheet: Sheet) -> Sequence[Problem]:
        innate_keys = [key for key in sheet.choices if key == "affinity" or key.startswith("element:")]
        grant_problems = [
            Problem(key, "An innate element is the narrator's to grant.", rule_id="granted")
            for key in (innate_keys if sheet.creation_method == "built" else ())
        ]
        return [*self._validate_skills(sheet), *self._validate_gear(sheet), *grant_problems]

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        return (problem for problem in self._validate_skills(sheet) if problem.trait_key in (key, "classes"))

    def _validate_skills(self, sheet: Sheet) -> Iterator[Problem]:
        settings, owned_skills = self.rulebook.settings, list_owned_skills(self.rulebook, sheet)
        # If any purchase order is legal, so is ascending order of required points.
        spent_points: Counter[str] = Counter()
        for skill in sorted(owned_skills, key=lambda skill: settings.get_required_points(skill.rarity)):
            required_points, class_points = settings.get_required_points(skill.rarity), spent_points[skill.klass]
            if class_points >= required_points:
                spent_points[skill.klass] += 1
                continue
            text = (
                f"{skill.name} is {skill.rarity}: it needs {format_count(required_points, 'point')} "
                f"in {skill.klass} first, not {class_points}."
            )
            yield Problem(f"skill:{skill.name}", text, rule_id="rarity", excess=required_points - class_points)
        classes = Counter([skill.klass for skill in owned_skills])
        if (excess := len(classes) - settings.most_classes) > 0:
            text = f"Skills come from at most {settings.most_classes} classes."
            yield Problem("classes", text, excess=excess)
        for class_name in self._skill_classes:
            if f"perk:{class_name}" in sheet.choices and classes[class_name] < settings.perk_skills:
                yield Problem(f"perk:{class_name}", f"The perk needs {settings.perk_skills} {class_name} skills.")

    def _validate_gear(self, sheet: Sheet) -> Iterator[Problem]:
        rulebook, main_hand_item = self.rulebook, sheet.choices.get("main_hand", "")
        if self._is_big_weapon(main_hand_item) and "off_hand" in sheet.choices:
            yield Problem("off_hand", f"{main_hand_item} is big, and takes both hands.", rule_id="hands")
        profile = build_profile(rulebook, sheet)
        if (excess := len(profile.artifacts) - rulebook.settings.most_artifacts) > 0:
            text = f"A legend bears at most {format_count(rulebook.settings.most_artifacts, 'artifact')}."
            yield Problem("artifacts", text, excess=excess)
        for class_name in profile.classes:
            if not profile.list_class_grips(rulebook, class_name):
                text = f"{class_name} skills need a {rulebook.classes[class_name].weapon} weapon in hand."
                yield Problem("main_hand", text, "warning", class_name)

    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]:
        combatant = Combatant(self.rulebook, build_profile(self.rulebook, sheet), State())
        return list(list_battle_stats(combatant.stats, stat_keys.SHEET_LABELS))
