"""A skill or an artifact together with its `PowerDefinition`."""

from collections.abc import Sequence
from functools import lru_cache

from tableside.rules.combat.reach import Reach
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.errors import RuleError
from tableside.rules.games.late_legends import step_grammar
from tableside.rules.games.late_legends.operations import LogNote, SkillAttack
from tableside.rules.games.late_legends.profile import Profile
from tableside.rules.games.late_legends.schema import RESOURCES, Artifact, Power, Rules
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import Cost, PowerDefinition, Targeting
from tableside.rules.powers.operations import DealDamage
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace


@lru_cache(16)
def get_vocabulary(rulebook: Rules) -> StepVocabulary:
    return step_grammar.build_vocabulary(rulebook.abilities, rulebook.conditions)


def build_definition(rulebook: Rules, row: Power, steps: Sequence[str]) -> PowerDefinition:
    """Compile `steps`, which are `row.steps` or `row.or_steps`, with the other fields of `row`."""
    base = PowerDefinition(name=row.name, origin=row.origin, notes=(row.note,) if row.note else ())
    definition = step_grammar.compile_steps(steps, get_vocabulary(rulebook), base)
    is_default_cost = row.cost == {"specials" if isinstance(row, Artifact) else "actions": 1}
    replaces_cost = is_default_cost and any(
        each.meter_key in RESOURCES and each.kind == "spent" for each in definition.costs
    )
    costs = [Cost(key, build_constant(amount)) for key, amount in row.cost.items() if amount and not replaces_cost]
    targeting = definition.targeting
    if targeting is None:
        # A note implies no side, so a skill with only notes keeps the default, which is an enemy.
        has_only_notes = {type(step.operation) for step in definition.steps if step.recipient != "self"} == {LogNote}
        default_side = "enemy" if has_only_notes else definition.effective_targeting.side
        side = row.aim if row.aim != "auto" else default_side
        targeting = Targeting(side, row.targets or None, row.everyone)
    # The steps' costs come first, because `gather` accumulates the first cost.
    return replace(definition, costs=(*definition.costs, *costs), targeting=targeting)


class CompiledPower:
    def __init__(self, rulebook: Rules, row: Power) -> None:
        self.row, self.name = row, row.name
        self.error: RuleError | None = None
        """Set if a step is invalid, for example after its ability was removed. The other powers still work."""
        try:
            self.definition = build_definition(rulebook, row, row.steps)
        except RuleError as error:
            self.definition, self.error = build_definition(rulebook, row, ()), error
        steps, self.targeting = self.definition.steps, self.definition.effective_targeting
        self.operation_types = frozenset(type(step.operation) for step in steps)
        self.has_attack = SkillAttack in self.operation_types
        self.has_save = any(step.save for step in steps)
        first_save_index = next((index for index, step in enumerate(steps) if step.save), len(steps))
        self.has_damage_odds = DealDamage in self.operation_types or any(
            isinstance(step.operation, SkillAttack) for step in steps[first_save_index:]
        )
        """If false, a preview shows the odds of the first attack or, without one, of the first save."""
        self.reaches: dict[int, Reach] = {}
        """A cache, by the range of the weapon."""
        self.fixed_cost: dict[str, int] = {}
        """What a use spends, without the costs that depend on a trait or on units."""
        for cost in self.definition.costs:
            if cost.kind == "spent" and not cost.amount.names:
                self.fixed_cost[cost.meter_key] = self.fixed_cost.get(cost.meter_key, 0) + cost.amount.compute_value(
                    lambda _: 0
                )
        self.is_reaction = self.fixed_cost.keys() & {"actions", "specials", "reactions"} == {"reactions"}
        """Whether it can be used in place of a defence roll."""


compile_power = lru_cache(RULE_CACHE_SIZE)(CompiledPower)


@lru_cache(RULE_CACHE_SIZE)
def list_usable_powers(rulebook: Rules, profile: Profile) -> Sequence[CompiledPower]:
    return [compile_power(rulebook, row) for row in (*profile.skills, *profile.artifacts) if row.steps]
