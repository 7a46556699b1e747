"""The operations that every game has."""

from collections.abc import Iterator
from typing import ClassVar

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.effect_details import format_signed
from tableside.rules.engine.entities import EFFECTS, Character
from tableside.rules.powers.amounts import DAMAGE, Amount
from tableside.rules.powers.model import FOR_ONE_ATTACK, Duration, Operation, Step, Trigger
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, normalize_name
lazy from tableside.rules.combat.forced_movement import push_character


class AmountOperation(Operation, frozen=True, kw_only=True):
    amount: Amount


class DealDamage(AmountOperation, frozen=True, kw_only=True):
    kind: str = ""
    """Empty for the game's default kind."""
    meets_armor: bool = False

    @property
    def is_harmful(self) -> bool:
        return True

    def compute_damage(self, run: PowerRun, target: Character, value: int) -> int:
        armor = run.rules.get_armor(run.campaign, target, self.get_kind(run)) if self.meets_armor else 0
        return max(0, value - armor)

    def get_kind(self, run: PowerRun) -> str:
        return self.kind or run.context.game.damage_kinds[0].id

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        damage = self.compute_damage(run, target, value)
        run.rules.apply_damage(run, target, damage, self.get_kind(run))
        run.record_direct_damage(target, damage)

    def format_description(self) -> str:
        return " ".join(filter(None, ["deals", self.amount.text, self.kind, "damage"])) + (
            " less armor" if self.meets_armor else ""
        )


class RestoreHealth(AmountOperation, frozen=True, kw_only=True):
    kind: str = ""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.rules.apply_healing(run, target, max(0, value), self.kind or run.context.game.heal_kinds[0].id)

    def format_description(self) -> str:
        return f"heals {self.amount.text} {self.kind}".rstrip()


class ChangeResource(AmountOperation, frozen=True, kw_only=True):
    meter_key: str
    is_loss: bool = False

    @property
    def is_harmful(self) -> bool:
        return self.is_loss

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.rules.change_resource(
            run.context, target, self.meter_key, -max(0, value) if self.is_loss else max(0, value)
        )

    def format_description(self) -> str:
        return f"{'drains' if self.is_loss else 'restores'} {self.amount.text} {self.meter_key.replace('_', ' ')}"


class EffectOperation(Operation, frozen=True, kw_only=True):
    """An operation that leaves an effect on its target."""

    duration: Duration | None = None
    stack_count: int | None = None

    @property
    def aspect(self) -> str:
        """Distinguishes the effect's label when one power leaves several with different durations."""
        return "effect"

    def describe_duration(self) -> str:
        stacks = f" for {format_count(self.stack_count, 'use')}" if self.stack_count else ""
        return f"{stacks} {self.duration.text}" if self.duration else stacks

    def list_amounts(self) -> Iterator[Amount]:
        return filter(None, [self.amount, self.duration.count if self.duration else None])


class GrantTemporaryHealth(EffectOperation, frozen=True, kw_only=True):
    amount: Amount

    @property
    def aspect(self) -> str:
        return "shield"

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.rules.grant_temporary_health(run, target, self, max(0, value))

    def format_description(self) -> str:
        return f"grants {self.amount.text} temporary health{self.describe_duration()}"


class ModifyStat(EffectOperation, frozen=True, kw_only=True):
    """`change` is not in `amount`, because its dice are rolled with each roll that it modifies."""

    stat_key: str
    stat_label: str
    change: Amount

    @property
    def aspect(self) -> str:
        return self.stat_label

    @property
    def is_harmful(self) -> bool:
        return self.change.template.startswith("-")

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        effect = run.build_effect(target, self)
        key, is_rolled_later = self.stat_key, self.change.has_dice and self.stat_key != effects.HEALTH_STAT
        change = self.change.build_expression(run.get_variable).format_dice() if is_rolled_later else ""
        total = 0 if is_rolled_later else run.evaluate_amount(self.change)
        if not (is_rolled_later or key in effect.dice_modifiers):
            run.put_effect(replace(effect, modifiers=effect.modifiers | {key: effect.modifiers.get(key, 0) + total}))
            return
        # A roll overwrites `modifiers[key]`, so the notation holds the fixed part too.
        terms = [effect.dice_modifiers.get(key) or effect.modifiers.get(key), change or total]
        dice = "".join([format_signed(term) for term in terms if term]).removeprefix("+")
        fixed = frozendict({other: amount for other, amount in effect.modifiers.items() if other != key})
        run.put_effect(replace(effect, modifiers=fixed, dice_modifiers=effect.dice_modifiers | {key: dice}))

    def format_description(self) -> str:
        sign = "" if self.is_harmful else "+"
        return f"gives {sign}{self.change.text} to {self.stat_label}{self.describe_duration()}"

    def list_amounts(self) -> Iterator[Amount]:
        yield self.change
        yield from super().list_amounts()


class ModifyAttack(EffectOperation, frozen=True, kw_only=True):
    """Sets one of the `AttackFlags` that each game's attack reads. By default it lasts for one attack."""

    flag_key: str
    description: str

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        effect = run.build_effect(target, self, FOR_ONE_ATTACK)
        run.put_effect(replace(effect, modifiers=effect.modifiers | {self.flag_key: max(1, value)}))

    def format_description(self) -> str:
        return f"{self.description}{self.describe_duration() or ' for one attack'}"


class ApplyCondition(EffectOperation, frozen=True, kw_only=True):
    label: str
    is_beneficial: bool = False

    @property
    def is_harmful(self) -> bool:
        return not self.is_beneficial

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.put_effect(run.build_effect(target, self, condition=self.label))

    def format_description(self) -> str:
        return f"applies {self.label}{self.describe_duration()}"


class AddTrigger(EffectOperation, frozen=True, kw_only=True):
    trigger: Trigger
    step: Step
    text: str
    """The step as written, with its trigger. The effect stores it, and so outlives any edit of the power."""

    @property
    def aspect(self) -> str:
        return self.trigger

    @property
    def nested_step(self) -> Step:
        return self.step

    @property
    def is_harmful(self) -> bool:
        return self.step.operation.is_harmful and not self.step.operation.is_deferred and not self.step.recipient

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        effect = run.build_effect(target, self)
        names = {name for amount in self.step.list_amounts() for name in amount.names} - {DAMAGE}
        variables = effect.variables | {name: run.get_variable(name) for name in sorted(names)}
        run.put_effect(replace(effect, triggers=(*effect.triggers, self.text), variables=variables))

    def format_description(self) -> str:
        return f"{self.trigger}, {self.step.format_description()}{self.describe_duration()}"

    def list_amounts(self) -> Iterator[Amount]:
        yield from self.step.list_amounts()
        yield from super().list_amounts()


class ClearEffect(Operation, frozen=True, kw_only=True):
    label: str = ""
    """Empty for the effect whose trigger is running."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        for effect in run.campaign.list_effects(target):
            if normalize_name(effect.label) == normalize_name(self.label) or (
                not self.label and effect.id == run.effect_id
            ):
                effects.end_effect(run.context, effect)

    def format_description(self) -> str:
        return f"ends {self.label or 'this effect'}"


class Accumulate(AmountOperation, frozen=True, kw_only=True):
    """Adds to the total of the effect whose trigger is running."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        if effect := run.campaign.get_entity(EFFECTS, run.effect_id):
            total = effect.accumulated + value
            run.campaign.put_entity(EFFECTS, effect.id, replace(effect, accumulated=total))
            run.context.log.add_message(target, f": {effect.label}", redact_text(target, f" has reached {total}"), ".")

    def format_description(self) -> str:
        return f"gathers {self.amount.text}"


class GrantActions(AmountOperation, frozen=True, kw_only=True):
    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        if value > 0:
            run.rules.grant_actions(run.context, target, value)

    def format_description(self) -> str:
        return f"grants {self.amount.text} extra action{'' if self.amount.text == '1' else 's'}"


class Push(AmountOperation, frozen=True, kw_only=True):
    """Moves the target straight away from the power's source, or toward it. `amount` is in the game's unit."""

    is_pull: bool = False

    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        source = next((each for each in (run.user, run.other, run.source) if each and each.id != target.id), None)
        if value <= 0 or source is None:
            return
        run.hit_ids.add(target.id)
        if not push_character(run.context, source, target, -value if self.is_pull else value):
            distance = redact_text(source, f" {run.context.game.map_rules.format_distance(value)}")
            run.context.log.add_message(target, " is pulled" if self.is_pull else " is pushed", distance, ".")

    def format_description(self) -> str:
        return f"{'pulls' if self.is_pull else 'pushes'} by {self.amount.text}"


class WeaponAttack(Operation, frozen=True, kw_only=True):
    """The user attacks with the weapon in hand, without spending an action."""

    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.attack_with_weapon(run.user, target)

    def format_description(self) -> str:
        return "attacks with the weapon in hand"


class Counterattack(Operation, frozen=True, kw_only=True):
    is_deferred: ClassVar[bool] = True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        if run.other:
            run.attack_with_weapon(run.user, run.other)

    def format_description(self) -> str:
        return "counterattacks"
