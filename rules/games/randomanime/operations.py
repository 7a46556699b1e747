"""The operations that only RandomAnime has."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tableside.rules.engine import effects
from tableside.rules.engine.entities import SHEETS, Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.randomanime import recovery
from tableside.rules.games.randomanime.action_totals import prepare_action_total, roll_contest
from tableside.rules.games.randomanime.combatant import UNAWARE, get_combatant, list_standing_opponents
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.health import MAX_WOUND_POINTS
from tableside.rules.games.randomanime.profile import format_focus_key
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import Operation
from tableside.rules.powers.operations import EffectOperation
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.text import format_count, format_list, match_name

RESULT = "Result"
"""The variable that a `SkillCheck` sets."""


class GimmickChoices(NamedTuple):
    """The `details` of a gimmick's run. An item or a trigger has none."""

    modifiers: Sequence[Modifier] = ()
    watchers: Sequence[Character] = ()
    removed_condition: str = ""


def _get_choices(run: PowerRun) -> GimmickChoices:
    return run.details or GimmickChoices()


def _begin_check(run: PowerRun, character: Character, trait: str) -> ModifierTotal:
    run.context.begin_roll(character, "check")
    return prepare_action_total(run.context, character, trait, _get_choices(run).modifiers)


class SkillCheck(Operation, frozen=True, kw_only=True):
    """A failure cancels the later steps. `amount` is the difficulty."""

    trait: str
    amount: Amount

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        total = _begin_check(run, target, self.trait)
        check = Check(total.total, value)
        request = RollRequest(
            target, run.definition.name, check, total, str(value), None, "with Result", classify=check.compute_result
        )
        result = check.compute_result(run.context.roller.make_roll(request))
        run.is_cancelled = result is None
        run.set_variable(RESULT, result or 0)

    def format_description(self) -> str:
        return f"needs a check of {self.trait} against {self.amount.text}"


class Hide(EffectOperation, frozen=True, kw_only=True):
    trait: str

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        context, definition = run.context, run.definition
        watchers = _get_choices(run).watchers or list_standing_opponents(run.campaign, target)
        label = f"{UNAWARE} of {'someone' if run.campaign.is_secret(target) else target.alias or target.name}"
        expiration = run.build_expiration(definition.duration) if definition.duration else effects.UNTIL_SCENE_END
        total = _begin_check(run, target, self.trait)
        for watcher in roll_contest(context, target, definition.name, total, watchers, "Awareness"):
            effects.apply_effect(context, watcher, label, expiration, source=target, origin=definition.origin)

    def format_description(self) -> str:
        return f"hides with {self.trait} against each foe's Awareness"


class HealInjuries(Operation, frozen=True, kw_only=True):
    """Heals `amount` HP and Wounds as one change, so that the target wakes at most once."""

    heals_all_hp: bool
    wound_count: int
    clears_temporary_wounds: bool

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        hp = get_combatant(run.campaign, target).max_hp if self.heals_all_hp else value
        temporary_wounds = MAX_WOUND_POINTS if self.clears_temporary_wounds else 0
        recovery.apply_healing(run.context, target, hp, self.wound_count, temporary_wounds)

    def format_description(self) -> str:
        gains = [
            "all HP" if self.heals_all_hp else f"{self.amount.text} HP" if self.amount else "",
            "all temporary Wounds" if self.clears_temporary_wounds else "",
            format_count(self.wound_count, "Wound") if self.wound_count else "",
        ]
        return f"heals {format_list(filter(None, gains), 'and')}"


class LeaveCondition(Operation, frozen=True, kw_only=True):
    labels: tuple[str, ...]

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        effects.end_effect(run.context, run.campaign.find_effect(target, _get_choices(run).removed_condition))

    def format_description(self) -> str:
        return f"ends {format_list(self.labels)}"


class ConsecrateFocus(Operation, frozen=True, kw_only=True):
    class_name: str

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        sheet = run.campaign.get_sheet(target).with_rating(format_focus_key(self.class_name), 1)
        run.campaign.put_entity(SHEETS, target.id, sheet)
        run.context.log.add_message(target, f" has a {self.class_name} focus.")

    def format_description(self) -> str:
        return f"consecrates a {self.class_name} focus"


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    def find_trait(name: str) -> str:
        return match_name(name, list(vocabulary.traits), lambda trait: (trait,), "trait")

    if found := re.fullmatch(r"check (.+?) vs\.? (.+)", text, re.IGNORECASE):
        return SkillCheck(trait=find_trait(found[1]), amount=vocabulary.parse_amount(found[2], allow_dice=False))
    if found := re.fullmatch(r"hide(?: with (.+))?", text, re.IGNORECASE):
        return Hide(trait=find_trait(found[1]) if found[1] else "Stealth")
    return None
