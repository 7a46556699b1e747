"""The operations that Late Legends adds to the core's."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from tableside.rules.engine.entities import Character
from tableside.rules.games.late_legends import stat_keys
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import Operation
from tableside.rules.powers.operations import DealDamage, WeaponAttack
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary

if TYPE_CHECKING:
    from tableside.rules.games.late_legends.power_rules import LateLegendsPowerRules

_ATTACK_PATTERN = rf"attack( true)?(?: ({'|'.join(stat_keys.ELEMENTS)}))?(?: (?:\+ ?|(?=-))([^:]+))?"


class SkillAttack(WeaponAttack, frozen=True, kw_only=True):
    """One attack on all of its targets: each defends, and they share one critical roll."""

    is_true_damage: bool = False
    element: str = ""
    added_power: Amount | None = None

    def apply_to_all(self, run: PowerRun, targets: Sequence[Character], value: int) -> None:
        cast("LateLegendsPowerRules", run.rules).run_skill_attack(run, self, targets)

    def format_description(self) -> str:
        added_power = f"+{self.added_power.text} power".replace("+-", "-") if self.added_power else ""
        details = ", ".join(filter(None, ["True Damage" if self.is_true_damage else "", self.element, added_power]))
        return f"attacks ({details})" if details else "attacks"

    def list_amounts(self) -> Iterator[Amount]:
        return filter(None, [self.added_power])


class Summon(Operation, frozen=True, kw_only=True):
    name: str
    stack_count: int = 1

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        tile = run.details.declaration.summon_tile if run.details else None
        cast("LateLegendsPowerRules", run.rules).create_summon(run.context, target, self.name, self.stack_count, tile)

    def format_description(self) -> str:
        return f"summons {self.name} ×{self.stack_count}"


class LogNote(Operation, frozen=True, kw_only=True):
    """Unlike the core's notes, it is logged for each target, in the order of the steps."""

    text: str

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.context.log.add_message(target, f": {self.text}", origin=run.definition.origin)

    def format_description(self) -> str:
        return f"notes “{self.text}”"


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if found := re.fullmatch(_ATTACK_PATTERN, text, re.IGNORECASE):
        added_power = vocabulary.parse_amount(found[3], allow_dice=False) if found[3] else None
        return SkillAttack(is_true_damage=bool(found[1]), element=(found[2] or "").title(), added_power=added_power)
    if found := re.fullmatch(r"true damage (.+)", text, re.IGNORECASE):
        return DealDamage(amount=vocabulary.parse_amount(found[1]), kind="true")
    if found := re.fullmatch(r"summon ([^\W\d][^()+]{0,39}?)(?: [-+]\d+)?(?: \(([1-9]\d?)\))?", text, re.IGNORECASE):
        return Summon(name=found[1], stack_count=int(found[2] or 1))
    found = re.fullmatch(r"note:? (.+)", text, re.IGNORECASE)
    return LogNote(text=found[1]) if found else None
