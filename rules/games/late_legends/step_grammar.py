"""Late Legends' names for the core's grammar, and its conventions: free-form condition names and bonus stats."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tableside.rules.content.bundled_toml import read_bundled_toml
from tableside.rules.content.rulebook import ConditionRow
from tableside.rules.errors import RuleError
from tableside.rules.games.late_legends import stat_keys
from tableside.rules.games.late_legends.operations import SkillAttack, Summon, parse_operation
from tableside.rules.powers import operations
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import Operation, PowerDefinition, Step
from tableside.rules.powers.step_parser import StepVocabulary, parse_steps
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name

LEVEL_TRAITS = ("L", "level")
CORE_STAT_BY_TRAIT = {name: stat for stat, long_name in stat_keys.CORE_STATS.items() for name in (stat, long_name)}
BATTLE_STAT_BY_TRAIT = {stat_keys.STAT_LABELS[key]: key for key in stat_keys.BATTLE_STATS}

_NAME_PATTERN = re.compile(
    r"(^(?:if damaged,? )?+(?:try )?+| else )((?:self )?+)"
    r"(?!(?:attack|true|heal|shield|summon|note)(?: |$))([^\W\d][^()+]{0,39}?)(?=(?: \(\d+\))?(?:,? else .+|$))",
    re.IGNORECASE,
)
"""Finds what may be a condition's name. Group 3 is the name."""
_MISTYPED_STEP_PATTERN = re.compile(
    r"(at|when|after|on|before|if|save) .*:.*|.*( -|:.*)\d.*|.* (for|until) .*\d.*|"
    r"(damage|regain|lose|multiply|costs?|commit|upkeep|gather|targets|area|lasts|units|save|if) .*\d.*",
    re.IGNORECASE,
)
"""An invalid phrase of this shape is an error. Any other is a condition's name."""


def _is_beneficial(row: ConditionRow) -> bool:
    return (
        sum(-amount if key.endswith((" weakness", " neutral")) else amount for key, amount in row.modifiers.items()) > 0
    )


def build_vocabulary(ability_names: Iterable[str], conditions: Mapping[str, ConditionRow]) -> StepVocabulary:
    return StepVocabulary(
        traits=(*LEVEL_TRAITS, *CORE_STAT_BY_TRAIT, *BATTLE_STAT_BY_TRAIT, *ability_names),
        stats={
            name: (key, label)
            for key, label in stat_keys.STAT_LABELS.items()
            for name in (label, key.replace("_", " "))
        },
        conditions={normalize_name(name): (name, _is_beneficial(row)) for name, row in conditions.items()},
        damage_kinds={kind: kind for kind in stat_keys.DAMAGE_KINDS},
        heal_kinds={kind: kind for kind in stat_keys.HEAL_KINDS},
        meters={key: key for key in stat_keys.COST_KEYS} | {"ability rolls": "abilities"},
        parse_game_operation=parse_operation,
        requires_save_trait=False,
    )


def _is_condition_name(text: str, vocabulary: StepVocabulary) -> bool:
    if normalize_name(text) in vocabulary.conditions or text.startswith(("Clear ", "Target ")):
        return True
    try:
        parse_steps(["cost 0 health", text], vocabulary, PowerDefinition(name=""))  # `gather` requires a cost
    except RuleError:
        return not _MISTYPED_STEP_PATTERN.fullmatch(text)
    return False


def _disambiguate_step(text: str, vocabulary: StepVocabulary) -> str:
    """Quote each name that the core would reject or read as a keyword, and give a note its target."""
    text = " ".join(text.split())
    if re.match(r"note:? ", text, re.IGNORECASE):
        return f"target {text}"
    return _NAME_PATTERN.sub(
        lambda found: f"{found[1]}{found[2]}“{found[3]}”" if _is_condition_name(found[3], vocabulary) else found[0],
        text,
    )


def get_bonus_stat(operation: Operation) -> str:
    """Return the user's stat that is added to the amount of `operation`, or ""."""
    if isinstance(operation, operations.DealDamage) and operation.kind == "true":
        return "bonus_true_damage"
    return "bonus_shield" if isinstance(operation, operations.GrantTemporaryHealth) else ""


def _apply_conventions(step: Step, power_name: str) -> Step:
    """Add the bonus stats to the amounts of `step`, and give a summon to the user."""
    operation = step.operation
    if isinstance(operation, SkillAttack) and step.recipient == "self":
        raise RuleError(f"{power_name} attacks its own user.", "Remove “self” before “attack”.", code="invalid_step")
    if step.save and step.save.trait in (*LEVEL_TRAITS, *BATTLE_STAT_BY_TRAIT):
        cause = f"{power_name} has a save with {step.save.trait}."
        raise RuleError(cause, "Expected a core stat or an ability.", code="invalid_step")
    if isinstance(operation, operations.AddTrigger):
        operation = replace(operation, step=_apply_conventions(operation.step, power_name))
    elif (amount := operation.amount) and (stat := get_bonus_stat(operation)):
        template, names = f"{amount.template}+{{{len(amount.names)}}}", (*amount.names, stat_keys.STAT_LABELS[stat])
        operation = replace(operation, amount=Amount(amount.text, template, names))
    return replace(
        step,
        operation=operation,
        recipient="self" if isinstance(operation, Summon) else step.recipient,
        step_on_save=step.step_on_save and _apply_conventions(step.step_on_save, power_name),
    )


def compile_steps(texts: Sequence[str], vocabulary: StepVocabulary, base: PowerDefinition) -> PowerDefinition:
    definition = parse_steps([_disambiguate_step(text, vocabulary) for text in texts], vocabulary, base)
    return replace(definition, steps=tuple([_apply_conventions(step, base.name) for step in definition.steps]))


@cache
def _get_default_vocabulary() -> StepVocabulary:
    return build_vocabulary(read_bundled_toml("tableside.rules.games.late_legends", "tables/abilities"), {})


def extract_conditions(text: str) -> list[str]:
    """Return the names of the conditions that the step `text` applies; none if it is invalid."""
    try:
        steps = compile_steps([text], _get_default_vocabulary(), PowerDefinition(name="")).steps
    except RuleError:
        return []
    found = [operation for step in steps for operation in step.iter_operations()]
    return [operation.label for operation in found if isinstance(operation, operations.ApplyCondition)]
