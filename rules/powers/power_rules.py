"""What the shared power model needs from a game. The defaults suit a game with plain meters."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from tableside.rules.content.rulebook import ConditionRow, PowerRow, Rulebook, StepRow
from tableside.rules.engine import effects
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.command_context import AnyContext, CommandContext
from tableside.rules.engine.command_log import Event, redact_text
from tableside.rules.engine.entities import Character, Effect, Expiration
from tableside.rules.engine.game_interface import AnyGame, Game, Meter
from tableside.rules.engine.prompts import AttackResolution, Option, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.powers import triggers
from tableside.rules.powers.amounts import UNITS, Amount, build_constant
from tableside.rules.powers.model import Cost, Operation, PowerDefinition, Save, Step
from tableside.rules.powers.operations import EffectOperation, GrantTemporaryHealth, WeaponAttack
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary, parse_steps
from tableside.rules.serialization import Origin, Stored, replace
from tableside.rules.text import format_count, normalize_name
lazy from tableside.rules.combat.reach import Reach
lazy from tableside.rules.powers.odds import add_followup_damage
lazy from tableside.rules.tactical_map.areas import parse_area, parse_distance

_DEFINITION_CACHE_SIZE = 8192


class SaveRoll(NamedTuple):
    request: RollRequest[Any]
    is_passed: Callable[[Any], bool]


def _index_options(options: Iterable[Option]) -> dict[str, Option]:
    """Map each normalized name of an option to it. Ids take precedence over labels and short names."""
    named = [(name, option) for option in options for name in (option.short_name, option.label, option.id) if name]
    named.sort(key=lambda pair: pair[0] == pair[1].id)
    return {normalize_name(name.replace("_", " ")): option for name, option in named}


class PowerRules[R: Rulebook, S: Stored, P]:
    has_default_save = False
    """Whether a step may say "try" without naming a trait."""

    reports_resisted_effects = False
    """Whether an attack's odds follow the saves of later steps that deal no damage."""

    def __init__(self, game: Game[R, S, P]) -> None:
        self.game = game
        self.get_vocabulary = lru_cache(16)(self.build_vocabulary)
        self.compile_row = lru_cache(_DEFINITION_CACHE_SIZE)(self.build_definition)
        self.compile_steps = lru_cache(_DEFINITION_CACHE_SIZE)(self._compile_steps)

    # Compiling

    def compile_rows(self, rulebook: R, rows: Iterable[StepRow]) -> dict[str, PowerDefinition]:
        """Return the definitions of `rows` by name. A row with an invalid step is omitted."""
        definitions = {}
        for row in rows:
            with suppress(RuleError):
                definitions[row.name] = self.compile_row(rulebook, row)
        return definitions

    def list_trait_names(self, rulebook: R) -> Collection[str]:
        """Return the names that formulas and saves can use."""
        return ()

    def list_resource_keys(self, rulebook: R) -> Iterable[str]:
        return rulebook.list_cost_keys()

    def list_stat_options(self, rulebook: R) -> Iterable[Option]:
        """Return the stats that a step can modify."""
        return [*(Option(key, key) for key in rulebook.list_modifier_keys()), *self.game.stats]

    def is_beneficial_condition(self, condition: ConditionRow) -> bool:
        """Return whether a step that applies `condition` is meant for an ally."""
        return sum(condition.modifiers.values()) > 0

    def parse_operation(self, text: str, vocabulary: StepVocabulary) -> Operation | None:
        """Return the game's own operation for `text`, if any. It takes precedence over the core's."""
        return None

    def expand_short_form(self, rulebook: R, row: StepRow) -> PowerDefinition:
        """Return the definition that the fields of `row`, other than `steps`, stand for."""
        costs = row.cost.items() if isinstance(row, PowerRow) else ()
        fixed_costs = tuple(Cost(key, build_constant(amount)) for key, amount in costs if amount)
        return PowerDefinition(
            name=row.name, origin=row.origin, costs=fixed_costs, notes=(row.note,) if row.note else ()
        )

    def finalize_definition(self, row: StepRow, definition: PowerDefinition) -> PowerDefinition:
        """Return `definition`, which has the short form and all steps of `row`, with the game's defaults applied."""
        return definition

    def build_vocabulary(self, rulebook: R) -> StepVocabulary:
        """Index the names that steps can use. Callers use `get_vocabulary`, which caches the result."""
        stats = _index_options(self.list_stat_options(rulebook))
        return StepVocabulary(
            traits=self.list_trait_names(rulebook),
            stats={name: (option.id, option.label) for name, option in stats.items()},
            conditions={
                normalize_name(name): (name, self.is_beneficial_condition(row))
                for name, row in rulebook.conditions.items()
            },
            damage_kinds={name: option.id for name, option in _index_options(self.game.damage_kinds).items()},
            heal_kinds={name: option.id for name, option in _index_options(self.game.heal_kinds).items()},
            meters={normalize_name(key.replace("_", " ")): key for key in self.list_resource_keys(rulebook)},
            parse_game_operation=self.parse_operation,
            requires_save_trait=not self.has_default_save,
        )

    def parse_steps(self, rulebook: R, steps: Sequence[str], base: PowerDefinition) -> PowerDefinition:
        """Return `base` extended by `steps`."""
        return parse_steps(steps, self.get_vocabulary(rulebook), base)

    def build_definition(self, rulebook: R, row: StepRow) -> PowerDefinition:
        """Compile `row`. Callers use `compile_row`, which caches the result."""
        definition = self.parse_steps(rulebook, row.steps, self.expand_short_form(rulebook, row))
        return self.finalize_definition(row, definition)

    def _compile_steps(self, rulebook: R, name: str, steps: tuple[str, ...]) -> PowerDefinition:
        return self.parse_steps(rulebook, steps, PowerDefinition(name=name))

    # Reading a character

    def get_trait(self, campaign: CampaignState[R, S, P], character: Character, name: str) -> int:
        """Return the current value of one of `list_trait_names`."""
        return 0

    def compute_amount(self, campaign: CampaignState[R, S, P], user: Character, amount: Amount, units: int = 1) -> int:
        """Return the value of `amount`, which has no dice, from the traits of `user`."""
        if amount.template.isdecimal():
            return int(amount.template)
        return amount.compute_value(lambda name: units if name == UNITS else self.get_trait(campaign, user, name))

    def get_armor(self, campaign: CampaignState[R, S, P], character: Character, damage_kind: str) -> int:
        """Return what `character` subtracts from a hit of `damage_kind`."""
        return 0

    def get_remaining_health(self, campaign: CampaignState[R, S, P], character: Character) -> int:
        """Return the damage that makes `character` fall, with temporary health."""
        health = self.game.list_meters(campaign, character)[0].current_value
        return health + sum(effect.temporary_health for effect in campaign.list_effects(character))

    def compute_drop_chance(
        self, campaign: CampaignState[R, S, P], character: Character, earlier_damage: int, damage: int
    ) -> float:
        """Return the probability that `character` falls to `damage`, after having taken `earlier_damage`."""
        return 0 < self.get_remaining_health(campaign, character) <= earlier_damage + damage

    def find_meter(self, campaign: CampaignState[R, S, P], character: Character, key: str) -> Meter | None:
        return next((meter for meter in self.game.list_meters(campaign, character) if meter.key == key), None)

    def get_available(self, campaign: CampaignState[R, S, P], character: Character, key: str) -> int:
        """Return how much of the resource `key` that `character` can spend."""
        meter = self.find_meter(campaign, character, key)
        return meter.current_value if meter else 0

    def get_default_range(
        self, campaign: CampaignState[R, S, P], user: Character, definition: PowerDefinition
    ) -> float:
        """Return how far a power without a `range` step goes on a map, if it makes no weapon attack."""
        return inf

    def get_reach(self, campaign: CampaignState[R, S, P], user: Character, definition: PowerDefinition) -> Reach:
        map_rules, targeting = self.game.map_rules, definition.effective_targeting
        if definition.range:
            distance = parse_distance(definition.range, map_rules.unit)
        elif definition.find_operation(WeaponAttack):
            distance = map_rules.get_reach(campaign, user)
        elif definition.name in campaign.rulebook.consumables and not definition.is_harmful:
            distance = 1
        else:
            distance = self.get_default_range(campaign, user, definition)
        area = parse_area(targeting.area, map_rules.unit) if targeting.area else None
        affects_user = bool(area) and (not definition.is_harmful or bool(area and area.shape == "radius"))
        return Reach(definition.name, distance, area, targeting.selects_all, affects_user)

    def get_run_reach(self, run: PowerRun) -> Reach | None:
        """Override this if the reach depends on `run.details`, or to return None for a power that needs no sight."""
        return self.get_reach(run.campaign, run.user, run.definition)

    # Changing a character

    def spend_action(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Spend the action that using an item takes. It is called only during a fight."""
        context.require_turn(character)

    def pay_costs(
        self, context: CommandContext[R, S, P], character: Character, costs: dict[str, int], purpose: str
    ) -> None:
        """Subtract `costs` and log that `character` uses `purpose`."""
        for key, amount in costs.items():
            has_meter = not amount or self.find_meter(context.campaign, character, key)
            context.require_rule(
                has_meter,
                f"{purpose} costs {amount} {key} and {character.name} has none.",
                code="insufficient_resource",
            )
        if any(costs.values()):
            context.pay_cost(character, costs, purpose)
        else:
            context.log.add_message(character, f" uses {purpose}.")

    def is_upkeep_due(self, campaign: CampaignState[R, S, P], effect: Effect) -> bool:
        """Return whether the upkeep of `effect` is paid now that its turn or its day has come."""
        return True

    def pay_for_use(self, run: PowerRun, costs: dict[str, int]) -> None:
        """Pay the `costs` of one use. Override this if the payment or its log message depends on `run.details`."""
        self.pay_costs(run.context, run.user, costs, run.definition.name)

    def group_recipients(
        self, run: PowerRun, step: Step, recipients: Sequence[Character]
    ) -> Iterable[Sequence[Character]]:
        """Return the groups on which `step` runs in turn. All of a group roll their saves before any is affected."""
        return [[recipient] for recipient in recipients]

    def evaluate_amount(self, run: PowerRun, operation: Operation) -> int:
        """Return the amount of `operation`, which is about to apply to one group; 0 if it has none."""
        return run.evaluate_amount(operation.amount) if operation.amount else 0

    def apply_damage(self, run: PowerRun, target: Character, amount: int, kind: str) -> None:
        """Override this if a step's damage differs from that of the `damage` command."""
        self.game.apply_damage(run.context, target, amount, kind)

    def apply_healing(self, run: PowerRun, target: Character, amount: int, kind: str) -> None:
        """Override this if a step's healing differs from that of the `heal` command."""
        self.game.apply_healing(run.context, target, amount, kind)

    def change_resource(self, context: CommandContext[R, S, P], character: Character, key: str, change: int) -> None:
        """Add `change` to the resource `key`, within its limits, and log it."""
        if meter := self.find_meter(context.campaign, character, key):
            value = max(
                min(0, meter.current_value), min(max(meter.maximum, meter.current_value), meter.current_value + change)
            )
            self.game.set_meter(context, character, key, value)
            text = redact_text(
                character, f"{abs(value - meter.current_value)} {meter.label}: {value} left", meter.label
            )
            context.log.add_message(character, " loses " if change < 0 else " regains ", text, ".")

    def limit_resource(self, context: CommandContext[R, S, P], character: Character, key: str, committed: int) -> None:
        """Keep the resource `key` at least `committed` below its maximum."""
        meter = self.find_meter(context.campaign, character, key)
        if meter and meter.current_value > (limit := max(0, meter.maximum - committed)):
            self.game.set_meter(context, character, key, limit)
            text = redact_text(
                character, f" has {committed} {meter.label} committed: {limit} left", f" has {meter.label} committed"
            )
            context.log.add_message(character, text, ".")

    def grant_temporary_health(
        self, run: PowerRun, target: Character, operation: GrantTemporaryHealth, amount: int
    ) -> None:
        if amount:
            effect = run.build_effect(target, operation)
            run.put_effect(replace(effect, temporary_health=effect.temporary_health + amount))
            if effect.id:
                run.context.log.add_message(target, " gains", redact_text(target, f" {amount}"), " temporary health.")

    def grant_actions(self, context: CommandContext[R, S, P], character: Character, count: int) -> None:
        """Let `character` take `count` more actions, at no penalty, in the current turn or their next, and log it."""
        raise RuleError("This game has no extra actions.", "Use a note instead.", code="unsupported_step")

    def run_weapon_attack(self, context: CommandContext[R, S, P], attacker: Character, target: Character) -> bool:
        """Attack with the weapon in hand, in or out of turn and at no cost. Return whether it hit."""
        raise RuleError("This game has no free attacks.", "Use a note instead.", code="unsupported_step")

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        """Return the roll with which `target` resists. `difficulty` is None for the game's default."""
        raise RuleError("This game has no saves.", "Use a note instead.", code="unsupported_step")

    def prepare_save(self, run: PowerRun, target: Character, save: Save) -> SaveRoll:
        return self.build_save(
            run, target, save.trait, run.evaluate_amount(save.difficulty) if save.difficulty else None
        )

    def roll_save(self, run: PowerRun, target: Character, save: Save, affects_odds: bool) -> bool:
        request, is_passed = self.prepare_save(run, target, save)
        return is_passed(run.context.roller.make_roll(replace(request, classify=is_passed if affects_odds else None)))

    def roll_saves(self, run: PowerRun, targets: Sequence[Character], save: Save, affects_odds: bool) -> list[bool]:
        """Return whether each of `targets` passes. `affects_odds` applies to the first."""
        return [self.roll_save(run, target, save, affects_odds and not index) for index, target in enumerate(targets)]

    # Effects

    def get_default_stack_count(self, run: PowerRun, operation: EffectOperation) -> int | None:
        """Return the stacks of an effect that has no duration. With any, it is not shared with other steps."""
        return None

    def format_effect_label(self, run: PowerRun, operation: EffectOperation, condition: str) -> str:
        return condition or run.definition.name

    def get_effect_origin(self, run: PowerRun, condition: ConditionRow | None) -> Origin:
        return condition.origin if condition else run.definition.origin

    def get_default_expiration(self, run: PowerRun, target: Character, condition: str) -> Expiration:
        """Return when an effect ends if neither its step nor its power says."""
        by_rule = self.game.get_condition_duration(run.campaign, target, condition) if condition else None
        return run.parent_expiration or by_rule or effects.UNTIL_SCENE_END

    # The engine's entry points

    def handle_event(self, context: AnyContext, event: Event) -> None:
        triggers.handle_event(context, self, event)

    def describe_row(self, rulebook: R, row: StepRow) -> str:
        """Return the power of `row` in a sentence, or the error in its steps, followed by its own texts."""
        try:
            description = self.compile_row(rulebook, row).format_description()
        except RuleError as error:
            description = str(error)
        flag = "Provisional: import its catalogue to fill it in." if getattr(row, "provisional", False) else ""
        texts = (description, flag, "" if row.note in description else row.note, getattr(row, "description", ""))
        return " ".join(filter(None, texts))

    def describe_triggers(self, rulebook: R, effect: Effect) -> list[str]:
        try:
            return [
                step.format_description() for step in self.compile_steps(rulebook, effect.label, effect.triggers).steps
            ]
        except RuleError:  # a house rule has since removed a name that a step uses
            return list(effect.triggers)

    def extend_odds(self, context: AnyContext, resolution: AttackResolution[Any]) -> AttackResolution[Any]:
        return add_followup_damage(context, self, resolution)


type AnyPowerRules = PowerRules[Any, Any, Any]


def log_extra_actions(context: AnyContext, character: Character, count: int, origin: Origin | None = None) -> None:
    """Log that `character` gains `count` actions. Players do not read the count of a concealed character."""
    text = redact_text(character, format_count(count, "extra action"), "extra actions")
    context.log.add_message(character, " gains ", text, ".", origin=origin)


def get_power_rules(game: AnyGame) -> AnyPowerRules:
    return game.power_rules  # type: ignore[return-value]  # the engine knows it only as an `EventHandler`
