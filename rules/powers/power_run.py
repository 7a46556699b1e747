"""One use of a power, or one firing of a trigger: evaluates amounts and runs steps."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any, Self

from tableside.rules.engine import effects
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.effect_details import EffectExtended
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character, Effect, Expiration
from tableside.rules.engine.events import RollStarting
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.powers.amounts import DAMAGE, UNITS, Amount
from tableside.rules.powers.model import Duration, PowerDefinition, Save, Step
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import is_within_reach

if TYPE_CHECKING:
    from tableside.rules.powers.operations import EffectOperation
    from tableside.rules.powers.power_rules import AnyPowerRules


class PowerRun:
    def __init__(
        self,
        context: AnyContext,
        rules: AnyPowerRules,
        definition: PowerDefinition,
        user: Character,
        variables: Mapping[str, int] = frozendict(),
        details: Any = None,
    ) -> None:
        """In a trigger, `user` is the character who has the effect. `details` are the game's own choices."""
        self.context, self.campaign, self.rules = context, context.campaign, rules
        self.definition, self.user, self.details = definition, user, details
        self.source: Character | None = user
        self.other: Character | None = None
        """In a trigger: the attacker, or the character who was hit."""
        self.effect_id = self.parent_id = ""
        """The effect whose trigger is running; and the one that the new effects end with."""
        self.parent_expiration: Expiration | None = None
        self.is_cancelled = False
        """An operation sets it to skip the remaining steps, as after a failed casting roll."""
        self.required_side_effect = ""
        """For odds: if set, the expected steps follow only an `AttackOutcome` with this side effect."""
        self.hit_ids: set[str] = set()
        self.missed_ids: set[str] = set()
        self.damaged_ids: set[str] = set()
        self.direct_damage: dict[str, int] = {}
        """By character id, for a preview: the damage that the `damage` steps have dealt so far."""
        self.failed_save_ids: set[str] = set()
        self.drop_chances: dict[str, float] = {}
        """By character id, for a preview: the probability of falling to rolls that the game did not follow."""
        self._variables = {UNITS: 1, DAMAGE: 0, **variables}
        self._saves: dict[tuple[str, Amount | None], dict[str, bool]] = {}
        self._values: dict[int, int] = {}
        self._effect_ids: dict[tuple[str, str], str] = {}

    def copy_into(self, context: AnyContext) -> Self:
        """Return this run as it would continue in `context`, whose changes do not affect the original."""
        run = copy(self)
        vars(run).update({name: copy(value) for name, value in vars(self).items() if isinstance(value, dict | set)})
        run.context, run.campaign = context, context.campaign
        return run

    def get_variable(self, name: str) -> int:
        if name not in self._variables:
            self._variables[name] = self.rules.get_trait(self.campaign, self.user, name)
        return self._variables[name]

    def set_variable(self, name: str, value: int) -> None:
        """Let later steps read `value`, such as a roll's margin, as `name`."""
        self._variables[name] = value

    def refresh_trait(self, name: str) -> None:
        """Make later steps read the user's trait `name` again, after it has changed."""
        self._variables.pop(name, None)

    def build_roll(self, amount: Amount) -> RollRequest[int]:
        expression = amount.build_expression(self.get_variable)
        # A trigger's dice belong to whoever applied the effect, and so are as secret as that character.
        roller = self.source or self.user
        return RollRequest(
            roller, self.definition.name, expression, expand_notation=expression.format_breakdown, classify=int
        )

    def evaluate_amount(self, amount: Amount) -> int:
        """Return the value of `amount`. Its dice are rolled once for the whole run."""
        if not amount.has_dice:
            return amount.compute_value(self.get_variable)
        if id(amount) not in self._values:
            self._values[id(amount)] = self.context.roller.make_roll(self.build_roll(amount))
        return self._values[id(amount)]

    def begin_attack(self, target: Character) -> None:
        """Count `target` as missed, whatever other steps do to it, until `record_hit`."""
        self.missed_ids.add(target.id)

    def record_hit(self, target: Character, damage: int) -> None:
        self.missed_ids.discard(target.id)
        self._record_damage(target, damage)

    def record_direct_damage(self, target: Character, damage: int) -> None:
        self.direct_damage[target.id] = self.direct_damage.get(target.id, 0) + damage
        self._record_damage(target, damage)

    def _record_damage(self, target: Character, damage: int) -> None:
        self.hit_ids.add(target.id)
        if damage > 0:
            self.damaged_ids.add(target.id)

    def add_drop_chance(self, target: Character, chance: float) -> None:
        self.drop_chances[target.id] = 1 - (1 - self.drop_chances.get(target.id, 0)) * (1 - chance)

    def find_present(self, character: Character | None) -> Character | None:
        """Return `character` as now stored, or None if an earlier step removed it from the campaign."""
        return self.campaign.get_entity(CHARACTERS, character.id) if character else None

    def attack_with_weapon(self, attacker: Character, target: Character) -> None:
        get_status = self.context.game.get_status
        if attacker.id == target.id or not (self.find_present(attacker) and self.find_present(target)):
            return
        if self.campaign.battle_map and not (
            self.context.command.is_forced or is_within_reach(self.campaign, attacker, target)
        ):
            self.context.log.add_message(attacker, " cannot reach ", target, ".")
        elif get_status(self.campaign, attacker) == "up" and get_status(self.campaign, target) != "dead":
            before = self.rules.get_remaining_health(self.campaign, target)
            self.begin_attack(target)
            if self.rules.run_weapon_attack(self.context, attacker, target):
                is_present = self.find_present(target)
                self.record_hit(
                    target, before - (self.rules.get_remaining_health(self.campaign, target) if is_present else 0)
                )

    @contextmanager
    def expect_steps(self, steps: Sequence[Step]) -> Iterator[None]:
        """Declare that `steps` follow the block, so that the odds of an attack inside it include their damage."""
        self.context.roller.pending_steps.append((self, steps))
        try:
            yield
        finally:
            self.context.roller.pending_steps.pop()

    def run_steps(self, steps: Sequence[Step], targets: Sequence[Character]) -> None:
        """Run each step on all `targets` before the next step."""
        for index, step in enumerate(steps):
            if self.is_cancelled:
                return
            if self.context.roller.reports_outcomes:
                with self.expect_steps(steps[index + 1 :]):
                    self.run_step(step, targets)
            else:
                self.run_step(step, targets)
            self.context.run_triggers()

    def run_step(self, step: Step, targets: Sequence[Character]) -> None:
        if step.condition:
            eligible_ids = self.hit_ids - self.missed_ids if step.condition == "hit" else self.damaged_ids
            targets = [target for target in targets if target.id in eligible_ids]
        recipients = self._list_present(self.list_recipients(step, targets))
        for index, listed in enumerate(self.rules.group_recipients(self, step, recipients)):
            group = self._list_present(listed)
            saved = self._roll_saves(step.save, group, is_first_group=not index) if step.save else []
            failed = [each for each in group if each not in saved] if saved else group
            halved = saved if step.save and step.save.halves else []
            if failed or halved:
                value = self.rules.evaluate_amount(self, step.operation)
                for affected, affected_value in ((failed, value), (halved, value // 2)):
                    if present := self._list_present(affected):
                        step.operation.apply_to_all(self, present, affected_value)
            if saved and not halved and step.step_on_save:
                self.run_step(step.step_on_save, saved)

    def _list_present(self, characters: Sequence[Character | None]) -> list[Character]:
        stored = self.campaign.get_entities(CHARACTERS)
        return [present for each in characters if each and (present := stored.get(each.id))]

    def list_recipients(self, step: Step, targets: Sequence[Character]) -> Sequence[Character | None]:
        match step.recipient:
            case "self":
                return [self.user] if targets else []
            case "source":
                return [self.source]
            case "attacker" | "target" if self.effect_id:
                return [self.other]
        return targets

    def find_save_result(self, save: Save, target: Character) -> bool | None:
        """Return whether `target` passed `save` in an earlier step, or None if it is still to be rolled."""
        return self._saves.get((save.trait, save.difficulty), {}).get(target.id)

    def _roll_saves(self, save: Save, targets: Sequence[Character], is_first_group: bool) -> list[Character]:
        """Return those of `targets` who pass. Steps with the same named save share one roll."""
        results = self._saves.setdefault((save.trait, save.difficulty), {}) if save.trait else {}
        unrolled = [target for target in targets if target.id not in results]
        for target in unrolled:
            self.context.emit_and_run_triggers(RollStarting(target, "check"))
        if unrolled := self._list_present(unrolled):
            passes = self.rules.roll_saves(self, unrolled, save, is_first_group)
            results.update(zip([target.id for target in unrolled], passes, strict=True))
        self.failed_save_ids.update(target.id for target in targets if not results.get(target.id))
        return [target for target in targets if results.get(target.id)]

    def build_expiration(self, duration: Duration) -> Expiration:
        count = max(0, self.evaluate_amount(duration.count)) if duration.count else 0
        if duration.kind == "rounds":
            expiration = effects.expire_after_rounds(self.campaign, count)
        elif duration.kind == "time":
            expiration = effects.expire_after_seconds(self.campaign, count * duration.unit_seconds)
        else:
            return Expiration(duration.kind)
        is_derived = duration.count and duration.count.text.strip("0123456789")
        return replace(expiration, is_derived=True) if is_derived else expiration

    def build_effect(
        self,
        target: Character,
        operation: EffectOperation,
        default_duration: Duration | None = None,
        condition: str = "",
    ) -> Effect:
        """Return the effect for `operation` to extend. Steps of one run with the same label and duration share one."""
        label = self.rules.format_effect_label(self, operation, condition)
        duration = operation.duration or self.definition.duration or default_duration
        expiration = (
            self.build_expiration(duration) if duration else self.rules.get_default_expiration(self, target, condition)
        )
        default_stack_count = None if duration else self.rules.get_default_stack_count(self, operation)
        stack_count = operation.stack_count or default_stack_count
        for number in range(1, 100):
            detail = operation.aspect if number == 2 else f"{operation.aspect} {number - 1}"
            unique_label = label if number == 1 else f"{label} ({detail})"
            effect_id = self._effect_ids.get((target.id, unique_label), "")
            existing = None if default_stack_count else self.campaign.get_entity(EFFECTS, effect_id)
            if existing and (existing.expiration, existing.stack_count) == (expiration, stack_count):
                return existing
            running = self.campaign.find_effect(target, unique_label) if self.effect_id else None
            if not existing and not (running and running.id == self.effect_id):
                break
        row = self.context.rulebook.conditions.get(condition)
        return Effect(
            "",
            target.id,
            unique_label,
            expiration,
            frozendict(row.modifiers if row else {}),
            stack_count,
            self.source.id if self.source else None,
            self.rules.get_effect_origin(self, row),
            parent_id=self.parent_id,
        )

    def put_effect(self, effect: Effect) -> Effect:
        """Store the result of `build_effect`. The log says what has been added to it."""
        previous = self.campaign.get_entity(EFFECTS, effect.id)
        if effect.id:
            self.campaign.put_entity(EFFECTS, effect.id, effect)
        else:
            effect = effects.add_effect(self.context, effect)
            self._effect_ids[effect.target_id, effect.label] = effect.id
        self.context.emit_event(EffectExtended(previous, effect))
        self.hit_ids.add(effect.target_id)
        return effect
