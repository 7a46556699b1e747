"""Creating a character."""

from tableside.rules.games.coins.dice_terms import DIFFICULTY
from tableside.rules.games.coins.schema import Rules
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Budget, DerivedStat, Sheet, Trait
from tableside.rules.sheet.purchases import spend_at_random


class CoinsBuilder(CharacterBuilder[Rules]):
    def create_blank_sheet(self):
        return Sheet(ratings=frozendict({"hearts": 1}))

    def get_templates(self):
        return self.rulebook.people

    get_npc_grades = get_templates

    def generate_random_sheet(self, rng):
        return spend_at_random(self, self.create_blank_sheet(), rng, {"might": 1, "hearts": 1})

    def list_traits(self, sheet):
        return [Trait("might", "Might", "Body", 0, 3), Trait("hearts", "Hearts", "Body", 1, 3)]

    def compute_budgets(self, sheet):
        return [Budget("Points", sheet["might"] + sheet["hearts"], self.rulebook.settings.points)]

    def list_problems(self, sheet):
        return []

    def list_derived_stats(self, sheet):
        return [DerivedStat("Needs", str(DIFFICULTY - sheet["might"]))]
