"""Exalted's own operations. The rules of a roll read most of them from the Charms in use, so they leave no effect."""

import re
from collections.abc import Iterator

from tableside.rules.engine import turn_order
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.dice_terms import DicePool
from tableside.rules.games.exalted.schema import format_effect
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import Operation, PowerDefinition, Step
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary, parse_steps
from tableside.rules.serialization import replace
from tableside.rules.text import format_list, normalize_name

SUCCESSES, NET, RAW = "successes", "net", "raw"
"""Variables: the result of the last `roll` step, and an attack's net successes and raw damage."""

_KINDS = "bashing|lethal|aggravated"
_EFFECT_BY_PATTERN = {
    r"add (?P<n>.+) dic?e": "dice",
    r"add (?P<n>.+) success(?:es)?": "successes",
    r"add (?P<n>.+) actions?": "actions",
    r"add (?P<n>.+) (?P<k>(?:bashing|lethal) soak)": "{k}",
    r"add (?P<n>.+) (?P<k>damage|soak|initiative)": "{k}",
    r"convert (?P<n>.+) dic?e": "converted dice",
    r"lower target number by (?P<n>.+)": "target number",
    r"roll (?P<n>.+?)(?: dice)?": "roll",
    r"make (?P<n>.+) attacks": "attacks",
    r"attack until a miss": "until a miss",
    r"(?P<k>one target|different targets|one attack roll|never miss|conjure weapon|once a turn)": "{k}",
    r"one defen[cs]e roll": "one defence roll",
    r"free (?P<k>dodge|parry)(?: of (?P<n>.+) dic?e)?": "{k}",
    r"perfect defen[cs]e": "perfect",
    r"(?P<k>parry (?:missiles|weapons)|deny (?:dodge|parry)|soak lethal as bashing)": "{k}",
    r"deny defen[cs]e except by charm": "deny mundane defence",
    rf"(?P<k>deal (?:{_KINDS}))(?: damage)?": "{k}",
    r"multiply (?P<k>net|damage dice|hits|range|run) by (?P<n>.+)": "multiply {k}",
    rf"weapon damage (?P<n>.+) (?P<k>{_KINDS})": "weapon {k}",
    r"(?P<k>weapon range|weapon rate|reach) (?P<n>.+?)(?: yards?)?": "{k}",
    r"knock back (?P<n>.+?)(?: yards?)?": "knockback",
    r"drain (?P<n>.+) motes?": "drain",
    r"ignore (?P<k>range|strength|ambush|immaterial|murk|blind)": "ignore {k}",
    r"ignore (?:(?P<n>.+) )?(?P<k>wounds|mobility|fatigue)": "ignore {k}",
    r"attackers lose (?P<n>.+) dic?e": "attacker dice",
    r"attackers lose (?P<n>.+) success(?:es)?": "attacker successes",
    r"armou?r (?P<n>.+) (?P<k>bashing|lethal|mobility penalty)": "armor {k}",
    r"no (?P<k>wounds|split|weapons)": "no {k}",
    r"no armou?r": "no armor",
}
_CONDITIONAL_EFFECT_BY_PATTERN = _EFFECT_BY_PATTERN | {
    r"multiply damage by (?P<n>.+)": "multiply damage",
    r"ignore armou?r": "ignore armor",
    r"deny defen[cs]e": "deny defence",
}
"""Without a condition, the shared grammar parses these three, so that spells and consumables can have them."""
_CONDITIONAL_EFFECTS = frozenset(
    ["dice", "successes", "damage", "drain", "knockback", "ignore armor", "attacker dice", "attacker successes"]
)
_DESCRIPTION_BY_EFFECT = {
    "multiply net": "multiplies net successes by {} for damage",
    "multiply hits": "rolls its damage {} times",
    "multiply run": "multiplies the distance moved by {}",
    "attacks": "makes {} attacks at the full pool",
    "until a miss": "attacks until one misses",
    "one target": "all attacks are on one target",
    "different targets": "each attack is on another target",
    "one attack roll": "one roll serves all the attacks",
    "one defence roll": "one defence roll meets all the attacks",
    "never miss": "hits unless the defence is perfect",
    "ignore murk": "ignores poor visibility",
    "ignore blind": "ignores blindness",
    "ignore range": "ignores range penalties",
    "ignore strength": "adds no Strength to damage",
    "ignore ambush": "can defend against an ambush",
    "ignore immaterial": "can strike the immaterial",
    "deny dodge": "cannot be dodged",
    "deny parry": "cannot be parried",
    "deny mundane defence": "only a Charm defends against it",
    "parry weapons": "parries weapons bare-handed",
    "conjure weapon": "creates a weapon",
    "no wounds": "marks no health levels",
    "no split": "cannot be part of a split pool",
    "no armor": "cannot be used in armor",
    "no weapons": "cannot be used with a weapon",
}
"""For the effects whose step is too terse for a power's card."""
_SCOPES = {
    "attacks": "attack",
    "dodges": "dodge",
    "parries": "parry",
    "combat": "combat",
    "all rolls": "all",
    "illness": "illness",
}


class CharmOperation(Operation, frozen=True, kw_only=True):
    effect: str
    """The key by which the rules read it."""
    summary: str
    limit: Amount | None = None
    """The upper bound of `amount`."""
    condition: str = ""
    """A normalized phrase such as "against immaterial" or "while clinched"."""

    def format_description(self) -> str:
        if (template := _DESCRIPTION_BY_EFFECT.get(self.effect)) and not (self.condition or self.limit):
            return template.format(self.amount.text if self.amount else "")
        return f"gives {self.summary}" if self.summary.startswith(("+", "a ", "more ")) else self.summary

    def list_amounts(self) -> Iterator[Amount]:
        return filter(None, [self.amount, self.limit])


def build_operation(effect: str, amount: Amount | None = None, text: str = "") -> CharmOperation:
    """`text` is the step as written, which describes any effect that has no summary of its own."""
    if summary := format_effect(effect, amount.text if amount else ""):
        text = f"{summary} of {amount.text} dice" if amount and effect in ("dodge", "parry") else summary
    return (RollSuccesses if effect == "roll" else CharmOperation)(effect=effect, amount=amount, summary=text)


def roll_successes(context: AnyContext, character: Character, label: str, dice_count: int) -> int:
    return (
        context.roller.make_roll(RollRequest(character, label, DicePool(dice_count))).successes if dice_count > 0 else 0
    )


def set_initiative(context: AnyContext, character: Character, initiative: int) -> None:
    """`character` takes the turn at once if that passes an active character who has not acted."""
    campaign = context.campaign
    turn_order.insert_slots(context, [context.game.create_slot(campaign, character, initiative)])
    context.log.add_message(character, f" has initiative {initiative}.")
    fight = campaign.fight
    if fight.active_id and character.id not in (*fight.started_ids, *fight.finished_ids):
        is_earlier = fight.participant_ids.index(character.id) < fight.participant_ids.index(fight.active_id)
        if is_earlier and not campaign.get_state(campaign.get_character(fight.active_id)).turn.used_actions:
            turn_order.interrupt_turn(context, character)


class RollSuccesses(CharmOperation, frozen=True, kw_only=True):
    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        successes = roll_successes(run.context, run.user, run.definition.name, value)
        run.set_variable(SUCCESSES, min(successes, run.evaluate_amount(self.limit)) if self.limit else successes)


class SetScope(CharmOperation, frozen=True, kw_only=True):
    """Names the rolls that the Charm works with, in place of those of its Ability."""

    scope: str


class Reaction(CharmOperation, frozen=True, kw_only=True):
    """A step that the target of an attack runs after the attack's dice and before its damage."""

    needs_hit: bool
    """False reacts to any hand-to-hand attack."""
    step: Step

    def list_amounts(self) -> Iterator[Amount]:
        return self.step.list_amounts()


class Counter(Operation, frozen=True, kw_only=True):
    """A free attack that `run_reactions` makes. `amount` is its pool."""

    amount: Amount

    def format_description(self) -> str:
        return "counterattacks"


class ActFirst(Operation, frozen=True, kw_only=True):
    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        own, other = run.campaign.get_slot(run.user), run.campaign.get_slot(target)
        if own and other and own.initiative is not None and other.initiative is not None:
            set_initiative(run.context, run.user, max(own.initiative, other.initiative + 1))

    def format_description(self) -> str:
        return "acts before the target"


def _match_pattern(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _parse_reaction(text: str, step_text: str, needs_hit: bool, vocabulary: StepVocabulary) -> Reaction:
    if found := _match_pattern(r"counter with (.+) dic?e", step_text):
        steps: tuple[Step, ...] = (Step(Counter(amount=vocabulary.parse_amount(found[1], allow_dice=False))),)
    else:
        steps = () if ":" in step_text else parse_steps([step_text], vocabulary, PowerDefinition(name="it")).steps
    if not steps or (isinstance(first := steps[0].operation, CharmOperation) and first.effect != "roll"):
        raise RuleError(
            f"“{step_text}” cannot follow an attack.", "Expected a step like: counter with 6 dice, regain 2 motes."
        )
    return Reaction(effect="reaction", summary=text, needs_hit=needs_hit, step=steps[0])


def _parse_scope(text: str, name: str, vocabulary: StepVocabulary) -> SetScope:
    scopes = _SCOPES | {normalize_name(trait): trait for trait in vocabulary.traits}
    if scope := scopes.get(normalize_name(name)):
        return SetScope(effect="scope", summary=text, scope=scope)
    raise RuleError(f"“{name}” is not a kind of roll.", f"Expected: {format_list([*_SCOPES, 'a trait'])}.")


def _parse_condition(keyword: str, label: str, effect: str, vocabulary: StepVocabulary) -> str:
    condition = normalize_name(f"{keyword} {label}")
    if normalize_name(label) not in vocabulary.conditions and condition != "against unaware":
        names = [name for name, _ in vocabulary.conditions.values()]
        raise RuleError(f"“{label}” is not a condition.", f"Expected: {format_list(names)}.", code="unknown_name")
    is_conditional = effect in _CONDITIONAL_EFFECTS or effect.startswith(("multiply", "deal", "deny"))
    if not is_conditional or effect in ("multiply range", "multiply run"):
        raise RuleError(f"It takes no “{keyword}”.", "A condition limits a step that changes a roll or its damage.")
    return condition


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if found := _match_pattern(r"when (hit|engaged) ?: ?(.*)", text):
        return _parse_reaction(text, found[2], found[1].lower() == "hit", vocabulary)
    if found := _match_pattern(r"works with (.+)", text):
        return _parse_scope(text, found[1], vocabulary)
    if _match_pattern(r"act first", text):
        return ActFirst()
    parts = _match_pattern(r"(.+?)(?: up to (.+?))?(?: (against|while) (.+))?", text)
    assert parts
    head, limit, keyword, label = parts.groups()
    for pattern, template in (_CONDITIONAL_EFFECT_BY_PATTERN if keyword else _EFFECT_BY_PATTERN).items():
        if found := _match_pattern(pattern, head):
            amount_text, effect = found.groupdict().get("n"), template.format_map(found).lower()
            amount = vocabulary.parse_amount(amount_text, allow_dice=False) if amount_text else None
            operation = build_operation(effect, amount, head)
            return replace(
                operation,
                summary=operation.summary + text[len(head) :],
                limit=vocabulary.parse_amount(limit, allow_dice=False) if limit else None,
                condition=_parse_condition(keyword, label, effect, vocabulary) if keyword else "",
            )
    return None
