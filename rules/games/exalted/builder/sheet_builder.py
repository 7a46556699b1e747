"""Creating and advancing an Exalted character."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.builder import charm_purchases, costs, random_sheet, traits, validation
from tableside.rules.games.exalted.builder.charm_purchases import validate_charms
from tableside.rules.games.exalted.builder.spells import validate_spells
from tableside.rules.games.exalted.builder.validation import is_in_creation
from tableside.rules.games.exalted.card_stats import list_card_stats
from tableside.rules.games.exalted.combatant import Combatant
from tableside.rules.games.exalted.profile import (
    VIRTUES,
    Profile,
    build_profile,
    get_character_type,
    list_health_level_keys,
    list_health_level_options,
    sum_highest_virtues,
)
from tableside.rules.games.exalted.schema import ATTRIBUTES, CharacterType, Rules
from tableside.rules.games.exalted.state import State
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder, TemplateRow
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait
from tableside.rules.text import normalize_name


class ExaltedBuilder(CharacterBuilder[Rules]):
    currency = "Experience"

    def create_blank_sheet(self) -> Sheet:
        ratings = {f"attribute:{name}": 1 for name in ATTRIBUTES}
        ratings |= {f"virtue:{name}": 1 for name in VIRTUES} | {"willpower": 2}
        choices = {"type": next(iter(self.rulebook.types), ""), "ranks": costs.RANKINGS[0]}
        sheet = Sheet(ratings=frozendict(ratings), choices=frozendict(choices))
        return sheet.with_rating("essence", get_character_type(self.rulebook, sheet).essence)

    def get_templates(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.characters

    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.npcs

    def generate_random_sheet(self, rng: Random) -> Sheet:
        return random_sheet.generate_sheet(self, rng)

    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        return traits.list_traits(self.rulebook, sheet)

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        rulebook, character_type = self.rulebook, get_character_type(self.rulebook, after)
        if after.creation_method != "quick" and character_type is not (
            previous_type := get_character_type(rulebook, before)
        ):
            essence = min(
                character_type.most_essence, character_type.essence + max(0, after["essence"] - previous_type.essence)
            )
            after = after.with_choice("caste", "").with_rating("essence", essence).with_rating("renegade", 0)
            for name in character_type.always_favoured:
                after = after.with_rating(f"favoured:{name}", 1)
        if (flaw := normalize_name(after.choices.get("flaw", ""))) and after.choices["flaw"] != before.choices.get(
            "flaw"
        ):
            matches = [name for name in rulebook.flaws if normalize_name(name).startswith(flaw)]
            after = after.with_choice("flaw", matches[0]) if len(matches) == 1 else after
        if committed_motes := after.get_ratings_by_prefix("motes:"):
            for name in committed_motes.keys() - {item.name for item in holdings.list_named_items(rulebook, after)}:
                after = after.with_rating(f"motes:{name}", 0)
        if is_in_creation(after) and (virtue_delta := sum_highest_virtues(after, 2) - sum_highest_virtues(before, 2)):
            after = after.with_rating("willpower", after["willpower"] + virtue_delta)
        for combo in before.get_ratings_by_prefix("combo:"):
            if not after[f"combo:{combo}"]:
                parts = f"part:{combo}/"
                ratings = {key: dots for key, dots in after.ratings.items() if not key.startswith(parts)}
                ledger = tuple([purchase for purchase in after.ledger if not purchase.trait_key.startswith(parts)])
                after = replace(after, ratings=frozendict(ratings), ledger=ledger)
        owned = after.get_ratings_by_prefix("weapon:")
        if owned != before.get_ratings_by_prefix("weapon:") and after.choices.get("weapon") not in owned:
            after = after.with_choice("weapon", next(iter(owned), ""))
        return replace(after, choices=frozendict(self._update_dependent_choices(before, after, character_type)))

    def _update_dependent_choices(self, before: Sheet, after: Sheet, character_type: CharacterType) -> dict[str, str]:
        previous_defaults, current_defaults = (
            self._get_dependent_defaults(before),
            self._get_dependent_defaults(after),
        )
        choices = {
            key: value
            for key, value in after.choices.items()
            if key in current_defaults or key not in previous_defaults
        }
        for key, default in current_defaults.items():
            if key not in previous_defaults or character_type is not get_character_type(self.rulebook, before):
                choices[key] = default
        return {key: value for key, value in choices.items() if value}

    def _get_dependent_defaults(self, sheet: Sheet) -> dict[str, str]:
        """Return the default of each choice that exists only while its equipment or Charm is owned."""
        rulebook, character_type = self.rulebook, get_character_type(self.rulebook, sheet)
        default_material = next(
            (row.name for row in rulebook.materials.values() if row.type == character_type.name), ""
        )
        defaults = {}
        for item in holdings.list_attunable_items(rulebook, sheet) if sheet.creation_method != "quick" else ():
            if item.attune:
                defaults[f"attune:{item.name}"] = "peripheral" if character_type.exalted else ""
            if item.artifact:
                defaults[f"material:{item.name}"] = default_material
        for charm in sheet.list_owned_rows("charm:", rulebook.charms):
            defaults |= charm_purchases.get_selected_options(rulebook, sheet, charm) if charm.options else {}
            if options := list_health_level_options(character_type, charm):
                defaults |= dict.fromkeys(list_health_level_keys(sheet, charm), options[0])
        return defaults

    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        return costs.compute_budgets(self.rulebook, sheet)[0]

    def get_step_price(self, sheet: Sheet, key: str, new_rating: int) -> int | None:
        return costs.compute_experience_cost(self.rulebook, sheet, key, new_rating)

    def list_problems(self, sheet: Sheet) -> Sequence[Problem]:
        return validation.list_problems(self.rulebook, sheet)

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        validate = validate_charms if key.startswith("charm:") else validate_spells
        problems = validate(self.rulebook, sheet, get_character_type(self.rulebook, sheet))
        return (problem for problem in problems if problem.trait_key == key)

    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]:
        profile = build_profile(self.rulebook, sheet)
        values = [DerivedStat("Health", " ".join([*(f"-{-level}" for level in profile.health_levels), "I"]))]
        if profile.character_type.exalted:
            values += [
                DerivedStat.from_total(pool.capitalize(), profile.mote_pools[pool], "public")
                for pool in profile.pool_names
            ]
        values.append(DerivedStat("Willpower", str(sheet["willpower"])))
        if is_in_creation(sheet):
            values.append(
                DerivedStat.from_total("Bonus spent", costs.compute_budgets(self.rulebook, sheet)[1], "house")
            )
        return [
            *values,
            *list_card_stats(Combatant(self.rulebook, profile, State()).stats),
            *_describe_commitments(profile),
        ]


def _describe_commitments(profile: Profile) -> list[DerivedStat]:
    """Return the motes committed to artifacts and permanent Charms; nothing if there are none."""
    committed: Counter[str] = Counter()
    for pool in profile.mote_pools.values():
        for part in pool.parts:
            committed[part.reason] += max(0, -part.amount)
    total = ModifierTotal(tuple([Modifier(name, motes) for name, motes in committed.items() if motes]))
    names = ", ".join([part.reason for part in total.parts])
    return [DerivedStat("Motes committed", f"{total.total} ({names})", total, "public")] if names else []
