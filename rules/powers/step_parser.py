"""Parses the steps of a power. docs/powers.md has the grammar."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import get_args

import msgspec

from tableside.rules.engine import durations, effects
from tableside.rules.errors import RuleError
from tableside.rules.powers import operations
from tableside.rules.powers.amounts import UNITS, Amount, parse_amount
from tableside.rules.powers.model import (
    FOR_ONE_ATTACK,
    FOR_ONE_ROLL,
    FOR_THE_SCENE,
    Cost,
    Duration,
    Operation,
    PowerDefinition,
    Recipient,
    Save,
    Step,
    Targeting,
    Trigger,
)
from tableside.rules.serialization import replace
from tableside.rules.text import format_list, normalize_name, sanitize_text, suggest_name

MAX_STEP_COUNT = 40
MAX_STEP_LENGTH = 300

TRIGGERS: tuple[Trigger, ...] = get_args(Trigger.__value__)
_RECIPIENTS: dict[str, Recipient] = {name: name for name in get_args(Recipient.__value__) if name}
_EXAMPLES = "damage 2d6, heal 10, shield 5, Prone for 2 rounds, at turn start: damage 2, note any words"
KEYWORDS = (  # noqa: SIM905
    "damage heal shield regain lose clear extra counterattack attack deny ignore multiply note "
    "cost commit upkeep gather interrupted targets area lasts units save try"
).split()
_FIXED_DURATIONS = {
    duration.text: duration
    for duration in (
        Duration("fight", "for the fight"),
        FOR_THE_SCENE,
        Duration("rest", "until a rest"),
        Duration("removed", "until removed"),
        FOR_ONE_ROLL,
        FOR_ONE_ATTACK,
        Duration("source", "until the user falls"),
    )
}
_TIME_UNITS = {
    "second": 1,
    "minute": durations.MINUTE,
    "hour": durations.HOUR,
    "day": durations.DAY,
    "week": durations.WEEK,
}
_ATTACK_FLAGS = {
    r"deny defen[cs]e": (effects.DENIES_DEFENSE, "denies the target any defence"),
    r"ignore armou?r": (effects.IGNORES_ARMOR, "ignores armor"),
}


class StepVocabulary(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """The names that a game's steps can use. Each mapping is from a normalized name to a key."""

    traits: Collection[str]
    stats: Mapping[str, tuple[str, str]]
    """Each value is the stat's key and label."""
    conditions: Mapping[str, tuple[str, bool]]
    """Each value is the condition's name, and whether it is beneficial."""
    damage_kinds: Mapping[str, str]
    heal_kinds: Mapping[str, str]
    meters: Mapping[str, str]
    parse_game_operation: Callable[[str, StepVocabulary], Operation | None]
    requires_save_trait: bool = True

    def parse_amount(self, text: str, allow_dice: bool = True) -> Amount:
        return parse_amount(text, self.traits, allow_dice)


def _match_pattern(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _look_up[T](name: str, known: Mapping[str, T], noun: str) -> T:
    for key in (normalize_name(name), f"{normalize_name(name)}s"):
        if key in known:
            return known[key]
    raise RuleError(f"“{name}” is not a {noun} of this game.", suggest_name(name, list(known)), code="unknown_name")


def _split_suffix(text: str, known: Mapping[str, str]) -> tuple[str, str]:
    """Return `text` without its longest ending that is in `known`, and that ending's key or ""."""
    words = text.split()
    for index in range(1, len(words)):
        suffix = normalize_name(" ".join(words[index:]))
        if key := known.get(suffix) or known.get(f"{suffix}s"):
            return " ".join(words[:index]), key
    return text, ""


def _parse_amount_and_kind(text: str, kinds: Mapping[str, str], vocabulary: StepVocabulary) -> tuple[Amount, str]:
    """An ending that is also a trait is the kind in "2 Fatigue", but part of the amount in "2 + Fatigue"."""
    amount, kind = _split_suffix(text, kinds)
    try:
        return vocabulary.parse_amount(amount), kind
    except RuleError:
        with suppress(RuleError):
            return vocabulary.parse_amount(text), ""
        raise


def _parse_resource(text: str, vocabulary: StepVocabulary, allow_dice: bool) -> tuple[Amount, str]:
    amount, meter_key = _split_suffix(text, vocabulary.meters)
    if not meter_key:
        expected = format_list(dict.fromkeys(vocabulary.meters.values()))
        raise RuleError(f"“{text}” does not end in a resource.", f"Expected: {expected}.", code="unknown_name")
    return vocabulary.parse_amount(amount, allow_dice), meter_key


def _parse_duration(text: str, vocabulary: StepVocabulary) -> Duration:
    normalized = normalize_name(text).replace("until rest", "until a rest")
    if duration := _FIXED_DURATIONS.get(normalized) or _FIXED_DURATIONS.get(f"for {normalized}"):
        return duration
    if found := _match_pattern(rf"(?:for )?(.+) (round|turn|{'|'.join(_TIME_UNITS)})s?", text):
        count = vocabulary.parse_amount("1" if found[1].lower() in ("a", "an", "one") else found[1])
        description, unit = f"for {text[found.start(1) :]}", found[2].lower()
        return (
            Duration("time", description, count, _TIME_UNITS[unit])
            if unit in _TIME_UNITS
            else Duration("rounds", description, count)
        )
    expected = format_list(["for 3 rounds", "for 10 minutes", *_FIXED_DURATIONS])
    raise RuleError(f"“{text}” is not a duration.", f"Expected: {expected}.", code="invalid_duration")


def _split_lifetime(text: str, vocabulary: StepVocabulary) -> tuple[str, Duration | None, int | None]:
    """Return `text` without its stack count and duration, and those two."""
    found = _match_pattern(r"(.+?)(?: (?:\(([1-9]\d?)\)|[x×]([1-9]\d?)))?(?: ((?:for|until) .+))?", text)
    assert found
    stack_text = found[2] or found[3]
    return (
        found[1],
        _parse_duration(found[4], vocabulary) if found[4] else None,
        int(stack_text) if stack_text else None,
    )


def _parse_lifetime(text: str, vocabulary: StepVocabulary) -> tuple[Duration | None, int | None]:
    """Parse `text`, which is empty or has nothing but a stack count and a duration."""
    _, duration, stack_count = _split_lifetime(f"_{text.rstrip()}", vocabulary)
    if text.strip() and not (duration or stack_count):
        duration = _parse_duration(text.strip(), vocabulary)
    return duration, stack_count


def _parse_instant_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if found := _match_pattern(r"damage (?![-+−])(.+?)( less armou?r)?", text):
        amount, kind = _parse_amount_and_kind(found[1], vocabulary.damage_kinds, vocabulary)
        return operations.DealDamage(amount=amount, kind=kind, meets_armor=bool(found[2]))
    if found := _match_pattern(r"heal (.+)", text):
        amount, kind = _parse_amount_and_kind(found[1], vocabulary.heal_kinds, vocabulary)
        return operations.RestoreHealth(amount=amount, kind=kind)
    if found := _match_pattern(r"(regain|lose) (.+)", text):
        change, meter_key = _parse_resource(found[2], vocabulary, allow_dice=True)
        return operations.ChangeResource(amount=change, meter_key=meter_key, is_loss=found[1].lower() == "lose")
    if found := _match_pattern(r"(?:(.+) )?extra actions?", text):
        return operations.GrantActions(amount=vocabulary.parse_amount(found[1] or "1"))
    if found := _match_pattern(r"clear (.+)|end", text):
        return operations.ClearEffect(label=found[1] or "")
    if found := _match_pattern(r"accumulate (.+)", text):
        return operations.Accumulate(amount=vocabulary.parse_amount(found[1]))
    if found := _match_pattern(r"(push|pull) (?![-+−])(.+?)(?: (?:m|metres?|meters?|yards?|yd))?", text):
        with suppress(RuleError):  # "Pull of the tide" is a label
            return operations.Push(amount=vocabulary.parse_amount(found[2]), is_pull=found[1].lower() == "pull")
    if _match_pattern(r"attack", text):
        return operations.WeaponAttack()
    return operations.Counterattack() if _match_pattern(r"counter-?attack", text) else None


def _parse_effect_operation(text: str, vocabulary: StepVocabulary) -> operations.EffectOperation:
    if found := _match_pattern(r"shield (?![-+−])(.+)", text):
        return operations.GrantTemporaryHealth(amount=vocabulary.parse_amount(found[1]))
    for pattern, (flag_key, description) in _ATTACK_FLAGS.items():
        if _match_pattern(pattern, text):
            return operations.ModifyAttack(flag_key=flag_key, description=description)
    if found := _match_pattern(r"multiply damage (?:by )?(.+)", text):
        factor = vocabulary.parse_amount(found[1], allow_dice=False)
        description = f"multiplies damage by {factor.text}"
        return operations.ModifyAttack(amount=factor, flag_key=effects.DAMAGE_MULTIPLIER, description=description)
    if condition := vocabulary.conditions.get(normalize_name(text)):
        return operations.ApplyCondition(label=condition[0], is_beneficial=condition[1])
    if found := _match_pattern(r"(.+?) (?:\+ ?|(?=[-−–]))(.+)", text):
        stat_key, stat_label = _look_up(found[1].replace("_", " "), vocabulary.stats, "stat")
        return operations.ModifyStat(stat_key=stat_key, stat_label=stat_label, change=vocabulary.parse_amount(found[2]))
    keyword = text.split()[0].lower()
    if keyword in KEYWORDS or not _match_pattern(r"[^\W\d][^\d()+:]{0,39}", text):
        advice = suggest_name(keyword, KEYWORDS)
        is_near_miss = keyword not in KEYWORDS and advice.startswith("Did")
        raise RuleError("It is not an operation.", advice if is_near_miss else f"Expected a step like: {_EXAMPLES}.")
    return operations.ApplyCondition(label=text)


def _parse_operation(text: str, vocabulary: StepVocabulary, is_triggered: bool) -> Operation:
    if found := _match_pattern(r'["“](.{1,40})["”]((?: .+)?)', text):
        duration, stack_count = _parse_lifetime(found[2], vocabulary)
        label, is_beneficial = vocabulary.conditions.get(normalize_name(found[1]), (found[1], False))
        return operations.ApplyCondition(
            label=label, is_beneficial=is_beneficial, duration=duration, stack_count=stack_count
        )
    if found := _match_pattern(rf"({'|'.join(TRIGGERS)})( [^:]+)? ?: ?(.*)", text):
        if not found[3]:
            raise RuleError("A trigger needs a step after its colon.", f"Expected a step like: {text} damage 2.")
        if is_triggered:
            raise RuleError("A trigger cannot add another trigger.", "Write it as a step of its own.")
        trigger = next(each for each in TRIGGERS if _match_pattern(each, found[1]))
        duration, stack_count = _parse_lifetime(found[2] or "", vocabulary)
        step = _parse_step(found[3], vocabulary, is_triggered=True)
        return operations.AddTrigger(
            trigger=trigger, step=step, text=f"{trigger}: {found[3]}", duration=duration, stack_count=stack_count
        )
    operation = vocabulary.parse_game_operation(text, vocabulary)
    if operation is None and ":" in text:
        raise RuleError(f"“{text.partition(':')[0]}” is not a trigger.", f"Expected: {format_list(TRIGGERS)}.")
    operation = operation or _parse_instant_operation(text, vocabulary)
    if operation is None:
        head, duration, stack_count = _split_lifetime(text, vocabulary)
        return replace(_parse_effect_operation(head, vocabulary), duration=duration, stack_count=stack_count)
    needs_trigger = (
        isinstance(operation, operations.Counterattack | operations.Accumulate) or operation == operations.ClearEffect()
    )
    if needs_trigger and not is_triggered:
        raise RuleError("It works only after a trigger.", f"Expected a step like: when attacked: {text}.")
    return operation


def _parse_save(text: str, vocabulary: StepVocabulary) -> Save:
    found = _match_pattern(r"(.+?)(?: vs\.? (.+?))?( for half)?", text)
    assert found
    trait = _look_up(found[1], {normalize_name(name): name for name in vocabulary.traits}, "trait")
    return Save(trait, vocabulary.parse_amount(found[2], allow_dice=False) if found[2] else None, bool(found[3]))


def _parse_step(text: str, vocabulary: StepVocabulary, is_triggered: bool = False) -> Step:
    found = _match_pattern(
        rf"(?:if (hit|damaged)[,:]? )?(?:(try) |save ([^:]+): ?)?(?:({'|'.join(_RECIPIENTS)}) )?(.+)", text
    )
    if not found:
        raise RuleError("It is empty.", f"Expected a step like: {_EXAMPLES}.")
    save = _parse_save(found[3], vocabulary) if found[3] else Save() if found[2] else None
    if save and not save.trait and vocabulary.requires_save_trait:
        raise RuleError("This game has no default save.", "Expected a step like: save TRAIT vs 12: Prone.")
    body, *alternative = re.split(r",? else ", found[5], maxsplit=1, flags=re.IGNORECASE) if save else [found[5]]
    if " else " in f"{body.lower()} " and not _match_pattern(r".*:.*|note .*|[\"“].*", body):
        raise RuleError(
            "“else” needs a save before it.", "Expected a step like: save TRAIT vs 12: damage 6 else damage 2."
        )
    operation = _parse_operation(body, vocabulary, is_triggered)
    if save and save.halves and not operation.amount:
        raise RuleError("“for half” needs an operation with an amount.", "Expected damage, lose or the like.")
    recipient = _RECIPIENTS.get((found[4] or "").lower(), "")
    if recipient in ("attacker", "source") and not is_triggered:
        raise RuleError(f"“{recipient}” works only after a trigger.", f"Expected a step like: when attacked: {text}.")
    condition = (found[1] or "").lower()
    step_on_save = _parse_step(alternative[0], vocabulary, is_triggered) if alternative else None
    return Step(
        operation, recipient, "hit" if condition == "hit" else "damaged" if condition else "", save, step_on_save
    )


def _parse_targeting(text: str) -> Targeting:
    if found := _match_pattern(r"self|(all|any|one|[1-9]\d?) (all(?:y|ies)|enem(?:y|ies)|foes?)", text):
        if not found[1]:
            return Targeting("self")
        count = found[1].lower()
        max_count = int(count) if count.isdecimal() else 1 if count == "one" else None
        return Targeting("ally" if found[2].lower().startswith("all") else "enemy", max_count, count == "all")
    raise RuleError(
        f"“{text}” is not a set of targets.", "Expected: self, 1 enemy, 3 allies, any enemies or all allies."
    )


def _add_step(definition: PowerDefinition, text: str, vocabulary: StepVocabulary) -> PowerDefinition:
    """Return `definition` with `text`, which is a note, a cost, another property, or a step that runs."""
    if found := _match_pattern(r"note:? (.+)", text):
        return replace(definition, notes=(*definition.notes, found[1]))
    if found := _match_pattern(r"(costs?|commit|upkeep) (.+?)( per unit)?(?: (?:a|each|per) (turn|minute|day))?", text):
        amount, meter_key = _parse_resource(found[2], vocabulary, allow_dice=False)
        if found[3]:
            amount = replace(vocabulary.parse_amount(f"({amount.text})*{UNITS}"), text=f"{amount.text}×{UNITS}")
        cost = Cost(meter_key, amount, "committed" if found[1].lower() == "commit" else "spent")
        if found[4] or found[1].lower() == "upkeep":
            period = (found[4] or "").lower()
            cost = replace(cost, kind="day" if period == "day" else "minute" if period == "minute" else "turn")
        return replace(definition, costs=(*definition.costs, cost))
    if found := _match_pattern(r"units up to (.+)", text):
        return replace(definition, max_units=vocabulary.parse_amount(found[1], allow_dice=False))
    if found := _match_pattern(r"gather (.+?)(?: (?:a|each|per) turn)?", text):
        return replace(definition, gather_rate=vocabulary.parse_amount(found[1], allow_dice=False))
    if found := _match_pattern(r"interrupted by damage(?: unless (?:save )?(.+))?", text):
        interruption = f"on damage: save {found[1]}: end" if found[1] else "on damage: end"
        _parse_step(interruption, vocabulary)
        return replace(definition, interruption=interruption)
    if found := _match_pattern(r"targets (.+)", text):
        return replace(definition, targeting=_parse_targeting(found[1]))
    if found := _match_pattern(r"area (\d.*)", text):
        return replace(definition, targeting=Targeting("enemy", None, area=found[1]))
    if found := _match_pattern(r"range (\d.*)", text):
        return replace(definition, range=found[1])
    if found := _match_pattern(r"lasts (.+)", text):
        return replace(definition, duration=_parse_duration(found[1], vocabulary))
    return replace(definition, steps=(*definition.steps, _parse_step(text, vocabulary)))


def parse_steps(texts: Iterable[str], vocabulary: StepVocabulary, base: PowerDefinition) -> PowerDefinition:
    """Return `base` extended by `texts`. An error names the step and what was expected."""
    definition = base
    cleaned: Sequence[str] = [step for text in texts if (step := " ".join(sanitize_text(text).split()))]
    if len(cleaned) > MAX_STEP_COUNT or any(len(text) > MAX_STEP_LENGTH for text in cleaned):
        limits = f"at most {MAX_STEP_COUNT} steps of {MAX_STEP_LENGTH} characters"
        raise RuleError(
            f"{base.name} has too many steps, or too long a step.", f"A power has {limits}.", code="invalid_step"
        )
    for number, text in enumerate(cleaned, 1):
        try:
            definition = _add_step(
                definition, text if _match_pattern(r"(.* )?note\b.*", text) else text.rstrip("."), vocabulary
            )
        except RuleError as error:
            raise RuleError(f"Step {number} of {base.name}, “{text}”: {error}", code="invalid_step") from None
    if definition.gather_rate and not any(cost.is_paid_on_use for cost in definition.costs):
        raise RuleError(
            f"{base.name} gathers, but has no cost.", "Add a step like: cost 30 RESOURCE.", code="invalid_step"
        )
    if len(periods := list(dict.fromkeys(cost.kind for cost in definition.costs if not cost.is_paid_on_use))) > 1:
        cause = f"{base.name} has upkeep both each {periods[0]} and each {periods[1]}."
        raise RuleError(cause, "Keep one.", code="invalid_step")
    if definition.targeting and definition.targeting.area and not definition.is_harmful:
        return replace(definition, targeting=replace(definition.targeting, side="ally"))
    return definition
