"""Creating and advancing a RandomAnime character."""

from collections.abc import Iterable, Mapping, Sequence

from tableside.rules.games.randomanime.builder import costs, random_sheet, traits, validation
from tableside.rules.games.randomanime.card import compute_sheet_totals
from tableside.rules.games.randomanime.combatant import Combatant
from tableside.rules.games.randomanime.health import MAX_WOUND_POINTS, Health
from tableside.rules.games.randomanime.profile import build_profile
from tableside.rules.games.randomanime.schema import Rules
from tableside.rules.games.randomanime.state import State
from tableside.rules.sheet.builder import CharacterBuilder, TemplateRow
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait


class RandomAnimeBuilder(CharacterBuilder[Rules]):
    currency = "Style Points"

    def create_blank_sheet(self) -> Sheet:
        attributes = {f"attribute:{name}": 1 for name in self.rulebook.attributes}
        return Sheet(
            ratings=frozendict(attributes | traits.STARTING_RATINGS),
            choices=frozendict({"realm": self.rulebook.settings.realm}),
        )

    def get_templates(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.characters

    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        return self.rulebook.npcs

    generate_random_sheet = random_sheet.generate_random_sheet

    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        return traits.list_traits(self.rulebook, sheet)

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        return traits.reconcile_edit(self.rulebook, before, after)

    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        return costs.compute_budgets(self.rulebook, sheet)

    def get_step_price(self, sheet: Sheet, key: str, new_rating: int) -> int | None:
        return costs.get_step_price(self.rulebook, key, new_rating)

    def list_problems(self, sheet: Sheet) -> Sequence[Problem]:
        return list(validation.find_problems(self.rulebook, sheet))

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        rows = self.rulebook.gimmicks
        owned = [rows[name] for name in sheet.get_ratings_by_prefix("gimmick:") if name in rows]
        return validation.validate_prerequisites(self.rulebook, sheet, rows[key.removeprefix("gimmick:")], owned)

    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]:
        stats = Combatant(self.rulebook, build_profile(self.rulebook, sheet), State()).stats
        penalties = "/".join(str(Health(1, count).wound_penalty) for count in range(1, MAX_WOUND_POINTS))
        return [
            DerivedStat("HP", str(sheet["hp"])),
            DerivedStat("MP", str(sheet["mp"])),
            DerivedStat("Wound Points", str(MAX_WOUND_POINTS), meter_key="wounds"),
            *(DerivedStat.from_total(label, total) for label, total in compute_sheet_totals(stats).items()),
            DerivedStat("Penalties", penalties, long_label=f"Penalty at 1 to {MAX_WOUND_POINTS - 1} Wounds"),
        ]
