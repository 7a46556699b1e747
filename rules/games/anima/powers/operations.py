"""The operations that only Anima has."""

import re
from collections.abc import Callable, Iterator

from tableside.rules.engine import effects
from tableside.rules.engine.combatant import AttackFlags
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import EFFECTS, Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack.attack_options import AttackOption, PowerAdjustments, build_weapon_option
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.attack.sequence import resolve_prepaid_attack
from tableside.rules.games.anima.combatant import FORGOES_COUNTER, get_combatant, get_stats
from tableside.rules.games.anima.equipment import UNARMED, HeldEquipment
from tableside.rules.games.anima.map_rules import get_projection_difficulty
from tableside.rules.games.anima.schema import ATTACK_STATS, DAMAGE_TYPES, DamageType
from tableside.rules.games.anima.state import SHIELD_BARRIER, SHIELD_POINTS
from tableside.rules.modifiers import Modifier
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import FOR_ONE_ROLL, Operation, PowerDefinition
from tableside.rules.powers.operations import AmountOperation, EffectOperation, ModifyAttack, ModifyStat
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace
lazy from tableside.rules.engine.battlefield import measure_distance

_STRIKES_AS_ENERGY = "strikes_as_energy"


class PowerAttack(Operation, frozen=True, kw_only=True):
    """An attack that the power pays for. `amount` is its damage, which adds to a weapon's."""

    damage_type: DamageType | None = None
    """The type of a projection, or None to attack with the weapon in hand."""
    ability: str = "Magic Projection"
    """What a projection rolls."""
    adjustments: tuple[ModifyStat | ModifyAttack, ...] = ()
    """They change this attack only, and leave no effect."""
    is_unseen: bool = False

    @property
    def is_harmful(self) -> bool:
        return True

    def build_option(
        self, definition: PowerDefinition, held_equipment: HeldEquipment, evaluate_amount: Callable[[Amount], int]
    ) -> AttackOption:
        bonuses, flags = dict.fromkeys(ATTACK_STATS, 0), {}
        bonuses["damage"] = evaluate_amount(self.amount) if self.amount else 0
        for each in self.adjustments:
            if isinstance(each, ModifyAttack):
                flags[each.flag_key] = evaluate_amount(each.amount) if each.amount else 1
            else:
                bonuses[each.stat_key] += evaluate_amount(each.change)
        multiplier = max(1, flags.get(effects.DAMAGE_MULTIPLIER, 1))
        power = PowerAdjustments(
            Modifier(definition.name, bonuses["attack"] + bonuses["projection"], definition.origin),
            Modifier(definition.name, bonuses["damage"], definition.origin),
            AttackFlags(effects.DENIES_DEFENSE in flags, effects.IGNORES_ARMOR in flags, multiplier),
            bonuses["penetration"],
            bonuses["critical"],
            bonuses["aim"],
        )
        if self.damage_type is None:
            option = replace(build_weapon_option(held_equipment.main), name=definition.name, power=power)
            option = replace(option, damage_type="Energy") if _STRIKES_AS_ENERGY in flags else option
            return replace(option, reach="shot") if definition.range else option
        return AttackOption(
            definition.name, None, self.damage_type, "shot", ability=self.ability, power=power, is_unseen=self.is_unseen
        )

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        context, user = run.context, run.user
        combatant = get_combatant(run.campaign, user)
        if run.is_cancelled or target.id == user.id or (run.effect_id and combatant.status != "up"):
            return
        option = self.build_option(run.definition, combatant.held_equipment, run.evaluate_amount)
        declared = run.details if isinstance(run.details, AttackDeclaration) else AttackDeclaration(user, (), option)
        run.begin_attack(target)
        attack = replace(declared, targets=(target,), option=option)
        if (battle_map := run.campaign.battle_map) and (row := context.rulebook.powers.get(run.definition.name)):
            metres = measure_distance(run.campaign, user, target) or 0
            if self.damage_type and metres > battle_map.scale:
                attack = replace(attack, range_difficulty=get_projection_difficulty(row.kind, metres))
        loss = resolve_prepaid_attack(context, attack)
        if loss is not None:
            run.record_hit(target, loss)
        if declared.fatigue:
            run.details = replace(declared, fatigue=0)
        after = get_combatant(run.campaign, user)
        is_wasted = (
            self.damage_type and combatant.turn.halt_reason != after.turn.halt_reason == action_economy.OFF_BALANCE
        )
        if is_wasted or after.status not in ("up", combatant.status):
            run.is_cancelled = True
        elif target.id in [each.id for each in declared.targets[:-1]]:
            # A power is one opposed action, so it can surprise every target.
            turn = action_economy.get_turn_state(context, user)
            action_economy.set_turn_state(context, user, replace(turn, has_opposed=combatant.turn.has_opposed))

    def format_description(self) -> str:
        if self.damage_type is None:
            text = "attacks with the weapon in hand" + (f" for {self.amount.text} more damage" if self.amount else "")
        else:
            text = f"attacks with {self.ability}"
            text += f" for {self.amount.text} {self.damage_type}" if self.amount else ""
        clauses = [
            each.description if isinstance(each, ModifyAttack) else each.format_description()
            for each in self.adjustments
        ]
        return f"{text} ({', '.join(clauses)})" if clauses else text

    def list_amounts(self) -> Iterator[Amount]:
        yield from super().list_amounts()
        for adjustment in self.adjustments:
            yield from adjustment.list_amounts()


class PotentialCheck(AmountOperation, frozen=True, kw_only=True):
    """The user's psychic potential roll against `amount`. A failure cancels the power."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        context, user = run.context, run.user
        context.begin_roll(user, "check")
        stats = get_stats(run.campaign, user)
        total = stats.compute_ability("Psychic potential")
        if isinstance(run.details, Modifier):
            total, run.details = total.add_modifiers(run.details), None
        term = stats.build_check("Psychic potential", total, value)
        request = RollRequest(user, "potential", term, total, str(value), classify=term.is_success)
        if not term.is_success(context.roller.make_roll(request)):
            context.log.add_message(user, f": {run.definition.name} fails to take form.")
            effects.end_effect(context, run.campaign.get_entity(EFFECTS, run.parent_id))
            run.is_cancelled = True

    def format_description(self) -> str:
        return f"needs a potential of {self.amount.text}"


class RaiseShield(EffectOperation, frozen=True, kw_only=True):
    """A supernatural shield with `amount` points, which the defence form then offers."""

    amount: Amount
    barrier: Amount | None = None
    ability: str = ""
    """The Projection that it rolls, or "" for Block or Dodge."""

    @property
    def aspect(self) -> str:
        return "shield"

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        effect, barrier = run.build_effect(target, self), run.evaluate_amount(self.barrier) if self.barrier else 0
        variables = {SHIELD_POINTS: max(1, value), SHIELD_BARRIER: barrier} | (
            {self.ability: 1} if self.ability else {}
        )
        run.put_effect(replace(effect, variables=effect.variables | variables))
        run.context.log.add_message(target, " raises a shield", redact_text(target, f" of {max(1, value)} points"), ".")

    def format_description(self) -> str:
        barrier = f", which ignores damage under {self.barrier.text}" if self.barrier else ""
        return f"raises a shield of {self.amount.text} points{barrier}{self.describe_duration()}"

    def list_amounts(self) -> Iterator[Amount]:
        yield from super().list_amounts()
        yield from filter(None, [self.barrier])


class GrantAttacks(AmountOperation, frozen=True, kw_only=True):
    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        if value > 0:
            action_economy.grant_extras(run.context, target, attack_count=value)

    def format_description(self) -> str:
        return f"grants {self.amount.text} extra attack{'' if self.amount.text == '1' else 's'}"


class PassiveUse(Operation, frozen=True, kw_only=True):
    """Marks a power that takes no action, and so can be used out of turn."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        pass

    def format_description(self) -> str:
        return "takes no action"


class ManualEffect(Operation, frozen=True, kw_only=True):
    """Carries the Resistance of a power whose effect is only in its note."""

    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        pass

    def format_description(self) -> str:
        return "takes effect"


class DropWeapon(Operation, frozen=True, kw_only=True):
    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        action_economy.draw_weapon(run.context, target, UNARMED)

    def format_description(self) -> str:
        return "makes the target drop the main weapon"


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if found := re.fullmatch(rf"project(?: (.+?))??(?: ({'|'.join(DAMAGE_TYPES)}))?", text, re.IGNORECASE):
        damage_type = next((name for name in DAMAGE_TYPES if name == (found[2] or "").title()), DAMAGE_TYPES[-1])
        return PowerAttack(amount=vocabulary.parse_amount(found[1]) if found[1] else None, damage_type=damage_type)
    if found := re.fullmatch(r"potential (?![-+−])(.+)", text, re.IGNORECASE):
        return PotentialCheck(amount=vocabulary.parse_amount(found[1], allow_dice=False))
    if found := re.fullmatch(r"(?:(.+) )?extra attacks?", text, re.IGNORECASE):
        return GrantAttacks(amount=vocabulary.parse_amount(found[1] or "1"))
    if found := re.fullmatch(r"ward ([\d(].*?)(?: barrier (.+))?", text, re.IGNORECASE):
        barrier = vocabulary.parse_amount(found[2], allow_dice=False) if found[2] else None
        return RaiseShield(amount=vocabulary.parse_amount(found[1]), barrier=barrier)
    if text.lower() == "strike as energy":
        return ModifyAttack(flag_key=_STRIKES_AS_ENERGY, description="strikes against Energy AT")
    if text.lower() == "forgo the counterattack":
        return ModifyAttack(flag_key=FORGOES_COUNTER, description="allows no counterattack", duration=FOR_ONE_ROLL)
    if text.lower() == "drop weapon":
        return DropWeapon()
    return PassiveUse() if text.lower() == "passive" else None
