"""A Charm as one character plays it: its compiled definition, evaluated with that character's traits."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import prod

import msgspec

from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.schema import Charm, Rules
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.games import load_game
lazy from tableside.rules.games.exalted import charm_definition
lazy from tableside.rules.games.exalted.operations import SUCCESSES, CharmOperation, Reaction, SetScope
lazy from tableside.rules.powers.amounts import UNITS, Amount
lazy from tableside.rules.powers.model import PowerDefinition, Step
lazy from tableside.rules.powers.power_rules import get_power_rules

ONCE_PER_TURN_TYPES = ("simple", "extra action")
MAX_CHARM_UNITS = 99
ANY_ABILITY = ""
"""In play, the Ability of a combat Charm that no attack or defence rolls: it works with all."""
UNLIMITED = 99
"""The value of an "ignore" step that states no amount."""

ROLL_EFFECTS = frozenset({"dice", "successes", "converted dice", "target number"})
DEFENSE_EFFECTS = frozenset({"dodge", "parry", "perfect"})
PROTECTIVE_EFFECTS = frozenset(
    {"soak", "bashing soak", "lethal soak", "soak lethal as bashing", "attacker dice", "attacker successes"}
    | {"reaction", "ignore ambush"}
)
"""What any defence can have, whichever Ability it rolls."""
ATTACK_EFFECTS = frozenset(
    {"damage", "attacks", "never miss", "no wounds", "knockback", "drain", "reach", "conjure weapon"}
    | {f"{verb} {kind}" for verb in ("deal", "weapon") for kind in ("bashing", "lethal", "aggravated")}
    | {f"multiply {stage}" for stage in ("net", "damage dice", "damage", "hits", "range")}
    | {f"deny {defense}" for defense in ("dodge", "parry", "defence", "mundane defence")}
    | {f"ignore {name}" for name in ("range", "strength", "immaterial", "murk", "blind", "armor")}
    | {"weapon range"}
)
_STANDING_EFFECTS = frozenset(
    {"ignore wounds", "ignore mobility", "ignore fatigue", "multiply run", "parry weapons"}
    | {"armor bashing", "armor lethal", "armor mobility penalty"}
)
"""What is read only from the Charms in force."""
_ROLL_BOUND_EFFECTS = ROLL_EFFECTS | DEFENSE_EFFECTS | PROTECTIVE_EFFECTS | ATTACK_EFFECTS


class CharmUse(msgspec.Struct, frozen=True, eq=False):
    """`KnownCharm.get_use` returns one instance for equal arguments, so identity is a valid cache key."""

    charm: KnownCharm
    units: int
    motes: int
    willpower: int
    health: int
    amounts: Mapping[str, int]
    """The value of each effect whose condition is met."""
    successes: int | None = None
    """The result of the Charm's own roll, once it is made."""
    is_paid: bool = False

    def get_bonus(self, effect: str) -> Modifier:
        return Modifier(self.charm.name, self.amounts.get(effect, 0), self.charm.origin)

    def apply_conditions(self, conditions: frozenset[str]) -> CharmUse:
        met = conditions and conditions & self.charm.conditions
        return self.charm.get_use(self.units, self.successes, met) if met else self


class AppliedCharms:
    """The Charms that act on one roll, indexed by effect."""

    def __init__(self, uses: Iterable[CharmUse] = ()) -> None:
        self.uses: dict[str, list[CharmUse]] = {}
        for use in uses:
            for effect in use.amounts:
                self.uses.setdefault(effect, []).append(use)

    def __contains__(self, effect: str) -> bool:
        return effect in self.uses

    def list_bonuses(self, effect: str) -> list[Modifier]:
        return [use.get_bonus(effect) for use in self.uses.get(effect, ())]

    def compute_sum(self, effect: str) -> int:
        return sum([use.amounts[effect] for use in self.uses[effect]]) if effect in self.uses else 0

    def compute_maximum(self, effect: str) -> int:
        return max([use.amounts[effect] for use in self.uses[effect]]) if effect in self.uses else 0

    def compute_factor(self, effect: str) -> int:
        return prod([max(1, use.amounts[effect]) for use in self.uses[effect]]) if effect in self.uses else 1


NO_CHARMS = AppliedCharms()


class KnownCharm:
    """The row is compiled on first need, because the first paint loads no power module."""

    def __init__(
        self, rulebook: Rules, row: Charm, traits: Mapping[str, int] = frozendict(), mote_factor: int = 1
    ) -> None:
        self.row, self.name, self.type, self.origin = row, row.name, row.type, row.origin
        self.is_permanent = row.duration == "permanent" or row.effect == "health levels"
        self.min_units = max(1, row.motes) if row.variable else 1
        self._rulebook, self._traits, self._mote_factor = rulebook, traits, mote_factor
        self._uses: dict[tuple[int, int | None, frozenset[str]], CharmUse] = {}

    @cached_property
    def definition(self) -> PowerDefinition:
        rules = get_power_rules(load_game("exalted"))
        try:
            definition = rules.compile_row(self._rulebook, self.row)
        except RuleError as error:  # a house rule has since removed a name that a step uses
            fallback_row = replace(self.row, steps=(), duration_count="", note=str(error))
            definition = rules.compile_row(self._rulebook, fallback_row)
        return charm_definition.multiply_motes(definition, self._mote_factor)

    @cached_property
    def operations(self) -> Sequence[CharmOperation]:
        return [step.operation for step in self.definition.steps if isinstance(step.operation, CharmOperation)]

    @cached_property
    def effects(self) -> frozenset[str]:
        effects = {operation.effect for operation in self.operations}
        return frozenset(effects | ({"attacks", "actions"} if effects & {"attacks", "until a miss"} else set()))

    @cached_property
    def conditions(self) -> frozenset[str]:
        return frozenset([operation.condition for operation in self.operations if operation.condition])

    @cached_property
    def scopes(self) -> frozenset[str]:
        """The kinds of roll that its "works with" steps name."""
        return frozenset([operation.scope for operation in self.operations if isinstance(operation, SetScope)])

    @property
    def is_for_defense(self) -> bool:
        return self.row.on == "defence" or not self.scopes.isdisjoint(("dodge", "parry"))

    @cached_property
    def reactions(self) -> Sequence[Reaction]:
        return [operation for operation in self.operations if isinstance(operation, Reaction)]

    @cached_property
    def shared_steps(self) -> Sequence[Step]:
        """The steps that a `PowerRun` executes."""
        return [step for step in self.definition.steps if not isinstance(step.operation, CharmOperation)]

    @cached_property
    def has_units(self) -> bool:
        return self.definition.has_units

    @cached_property
    def duration(self) -> str:
        """The row's duration, or "steps" if only the steps make the Charm last."""
        if self.is_permanent or self.row.duration != "instant":
            return "permanent" if self.is_permanent else self.row.duration
        definition = self.definition
        if definition.is_maintained or (definition.duration and self.effects):
            return "steps"
        # Such a Charm is used on the character's own turn, so it cannot wait for an attack.
        is_prepared = self._has_defense_bonus and self.type in ONCE_PER_TURN_TYPES
        return "turn" if is_prepared or self.effects & _STANDING_EFFECTS else "instant"

    @cached_property
    def joins_rolls(self) -> bool:
        """Whether it can be chosen with a roll. A lasting one then starts with that roll."""
        if self.duration == "instant" or self.is_permanent:
            return not self.is_permanent
        is_attachable = self.type == "supplemental" or self.row.combo == "allowed"
        return is_attachable and not self.shared_steps and bool(self.effects & (ROLL_EFFECTS | ATTACK_EFFECTS))

    @cached_property
    def acts_before_dice(self) -> bool:
        """Whether it is paid for when it is chosen with a roll, even if that roll is never made."""
        is_early = self.effects & {"roll", "attacker dice", "attacker successes"}
        return bool(self.shared_steps or is_early or self.duration != "instant")

    @property
    def _has_defense_bonus(self) -> bool:
        return bool(self.effects & PROTECTIVE_EFFECTS or (self.is_for_defense and self.effects & ROLL_EFFECTS))

    @cached_property
    def step_roll_type(self) -> str:
        """The roll that `shared_steps` belong to, or "" if they need none."""
        if not self.shared_steps or self.duration != "instant":
            return ""
        if self.effects & ATTACK_EFFECTS:
            return "attack"
        return charm_definition.infer_roll_type(self.row, self.definition)

    @cached_property
    def is_standalone(self) -> bool:
        """Whether it works without a roll."""
        return self.duration != "instant" or not (self.step_roll_type or self.effects & _ROLL_BOUND_EFFECTS)

    @cached_property
    def is_offensive(self) -> bool:
        has_attack_bonus = "attack" in (self.row.on, *self.scopes) and self.effects & ROLL_EFFECTS
        return bool(has_attack_bonus or self.effects & ATTACK_EFFECTS or self.step_roll_type == "attack")

    @cached_property
    def ability(self) -> str:
        """The Ability, Attribute or Virtue whose rolls it works with."""
        if not (self.is_offensive or self._has_defense_bonus or "parry" in self.effects):
            return self.row.ability
        rolled_abilities = {"Brawl", "Martial Arts", *(["Dodge"] if self._has_defense_bonus else [])}
        weapons = self._rulebook.weapons.values()
        rolled_abilities |= {row.ability for row in weapons if self.is_offensive or not row.range}
        return self.row.ability if self.row.ability in rolled_abilities else ANY_ABILITY

    def is_style_weapon(self, weapon_name: str) -> bool:
        style = self._rulebook.styles.get(self.row.style)
        return style is not None and any(word.casefold() in weapon_name.casefold() for word in style.weapons)

    def _evaluate_amount(self, amount: Amount, variables: Mapping[str, int]) -> int:
        return max(0, amount.compute_value(lambda name: variables.get(name, self._traits.get(name, 0))))

    def _evaluate_operation(self, operation: CharmOperation, variables: Mapping[str, int]) -> int:
        if operation.amount is None:
            return UNLIMITED if operation.effect.startswith("ignore") else 0
        value = self._evaluate_amount(operation.amount, variables)
        # The limit of a roll applies to its successes.
        is_limited = operation.limit and operation.effect != "roll"
        return (
            min(value, self._evaluate_amount(operation.limit, variables)) if is_limited and operation.limit else value
        )

    def evaluate_effect(self, effect: str, variables: Mapping[str, int], is_limit: bool = False) -> int:
        """Return the amount of `effect`, or its limit, with `variables` that only the rolled attack supplies."""
        operation = next(each for each in self.operations if each.effect == effect)
        if is_limit:
            return self._evaluate_amount(operation.limit, variables) if operation.limit else UNLIMITED
        return self._evaluate_operation(operation, variables)

    @cached_property
    def max_units(self) -> int:
        limit = self.definition.max_units
        count = min(MAX_CHARM_UNITS, self._evaluate_amount(limit, {UNITS: 1})) if limit else MAX_CHARM_UNITS
        return max(self.min_units, count)

    def get_use(self, units: int = 1, successes: int | None = None, met: frozenset[str] = frozenset()) -> CharmUse:
        """`met` has those of `conditions` that hold."""
        if use := self._uses.get((units, successes, met)):
            return use
        variables = {UNITS: max(units, self.min_units), SUCCESSES: successes or 0}
        costs = [cost for cost in self.definition.costs if cost.is_paid_on_use]
        motes, willpower, health = (
            sum([self._evaluate_amount(cost.amount, variables) for cost in costs if cost.meter_key == key])
            for key in ("motes", "willpower", "health")
        )
        amounts: dict[str, int] = {}
        for operation in self.operations:
            if not operation.condition or operation.condition in met:
                value = self._evaluate_operation(operation, variables)
                amounts[operation.effect] = amounts.get(operation.effect, 0) + value
        if "attacks" in self.effects:
            amounts["actions"] = max(0, amounts.setdefault("attacks", 1) - 1)
        use = CharmUse(self, variables[UNITS], motes, willpower, health, amounts, successes)
        return self._uses.setdefault((units, successes, met), use)

    def get_permanent_use(self, purchase_count: int) -> CharmUse:
        """Each purchase adds the Charm's amounts again."""
        use = self.get_use()
        return replace(use, amounts={effect: amount * purchase_count for effect, amount in use.amounts.items()})
