"""Compiling a spell's row, and the operations that only sorcery has."""

import re
from collections.abc import Iterator, Sequence

from tableside.rules.engine.entities import Character
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.schema import DAMAGE_TYPES, DamageType, Rules, Spell
from tableside.rules.powers.amounts import DAMAGE, Amount, build_constant
from tableside.rules.powers.model import Cost, Operation, PowerDefinition
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.text import normalize_name, suggest_name
lazy from tableside.rules.games.exalted import sorcery
lazy from tableside.rules.games.exalted.spell_attack import resolve_strike

_STRIKE_PATTERN = rf"strike with (.+?) ?\+ ?(.+?)(?: plus (.+?))? for (.+) ({'|'.join(DAMAGE_TYPES)})"


class Strike(Operation, frozen=True, kw_only=True):
    """One attack roll, against which each target defends separately. `amount` is the base damage."""

    amount: Amount
    attribute: str
    ability: str
    free_successes: Amount
    damage_type: DamageType

    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to_all(self, run: PowerRun, targets: Sequence[Character], value: int) -> None:
        resolve_strike(run, self, targets, value)

    def list_amounts(self) -> Iterator[Amount]:
        return iter((self.amount, self.free_successes))

    def format_description(self) -> str:
        bonus = "" if self.free_successes.text == "0" else f" and {self.free_successes.text} free successes"
        damage = f"{self.amount.text} {self.damage_type} + net successes"
        return f"attacks with {self.attribute} + {self.ability}{bonus}, for {damage}"


class KeepShaping(Operation, frozen=True, kw_only=True):
    """The step of the Shaping effect's "on damage" trigger."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        sorcery.roll_to_keep_spell(run.context, target, run.get_variable(DAMAGE))

    def format_description(self) -> str:
        return "rolls Wits + Occult to keep the spell"


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if text.lower() == "keep shaping":
        return KeepShaping()
    if not text.lower().startswith("strike with "):
        return None
    if not (found := re.fullmatch(_STRIKE_PATTERN, text, re.IGNORECASE)):
        raise RuleError("It is incomplete.", "Expected: strike with Perception + Occult plus Essence for 8 lethal.")
    traits = {normalize_name(name): name for name in vocabulary.traits}
    for name in found[1], found[2]:
        if normalize_name(name) not in traits:
            raise RuleError(f"“{name}” is not a trait of this game.", suggest_name(name, list(vocabulary.traits)))
    return Strike(
        amount=vocabulary.parse_amount(found[4]),
        attribute=traits[normalize_name(found[1])],
        ability=traits[normalize_name(found[2])],
        free_successes=vocabulary.parse_amount(found[3] or "0", allow_dice=False),
        damage_type=DAMAGE_TYPES[found[5].lower()],
    )


def expand_spell(rulebook: Rules, spell: Spell) -> PowerDefinition:
    willpower = rulebook.get_circle(spell).willpower + spell.willpower
    amounts = {"motes": spell.motes, "willpower": willpower, "health": spell.health}
    is_note = not (spell.steps or spell.break_motes)
    notes = [spell.note, f"See page {spell.page}." if spell.page and is_note else ""]
    countermagic = f"shields the caster from spells, or breaks one for {spell.break_motes} motes; needs no shaping"
    return PowerDefinition(
        name=spell.name,
        origin=spell.origin,
        costs=tuple([Cost(key, build_constant(amount)) for key, amount in amounts.items() if amount]),
        notes=tuple(filter(None, notes)),
        passive_clauses=(countermagic,) if spell.break_motes else (),
    )
