"""The form fields that `use`, `attack`, `accumulate` and `concentrate` share."""

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.casting import tiers, zeon
from tableside.rules.games.anima.casting.power_status import format_wait
from tableside.rules.games.anima.casting.tiers import SpellTier
from tableside.rules.games.anima.combatant import Combatant, GameContext
from tableside.rules.games.anima.schema import ADDED_EFFECT_ZEON, Power
from tableside.rules.serialization import replace


def describe_field(form: Form, text: str) -> None:
    """Set the help of the last field."""
    form.fields[-1] = replace(form.fields[-1], help=text)


def format_cost_hint(combatant: Combatant, row: Power, cost: int | None = None) -> str:
    """Return the cost of the spell `row`, by default its lowest, and when it can be cast."""
    cost = tiers.build_base_tier(row).zeon if cost is None else cost
    if zeon.can_cast_innately(combatant, cost):
        return f"{cost} Zeon, innate"
    turn_count = zeon.count_remaining_turns(combatant, cost, row.path)
    return f"{cost} Zeon" if turn_count == 0 else f"{cost} Zeon, {format_wait(turn_count)}"


def _format_grade_hint(combatant: Combatant, tier: SpellTier) -> str:
    if tier.intelligence > combatant.profile["Spell INT"]:
        return f"{tier.zeon} Zeon, needs INT {tier.intelligence}"
    numbers = [f"{name} {value}" for name in ("damage", "heals", "shield") if (value := getattr(tier.row, name))]
    return ". ".join([format_cost_hint(combatant, tier.row, tier.zeon), *(each.capitalize() for each in numbers)])


def require_intelligence(context: GameContext, character: Character, tier: SpellTier) -> None:
    if tier.intelligence > context.campaign.get_profile(character)["Spell INT"]:
        rule = f"{tier.row.name} at {tier.label or f'{tier.zeon} Zeon'} needs INT {tier.intelligence}."
        context.require_rule(False, rule, code="unmet_prerequisite")


def read_tier(form: Form, combatant: Combatant, row: Power) -> SpellTier:
    """Add the field "zeon": a grade, or the total with added effects. The default is what was prepared."""
    accumulation, base = combatant.state.accumulation, tiers.build_base_tier(row)
    default = accumulation.spell_zeon if accumulation and accumulation.spell_name == row.name else base.zeon
    if row.grades:
        grades = [tiers.build_grade_tier(row, index) for index in range(len(row.grades))]
        tier = form.select_item(
            "zeon",
            "Grade",
            grades,
            lambda each: Option(str(each.zeon), each.label, _format_grade_hint(combatant, each)),
            str(default),
        )
        describe_field(form, "Each grade has its own Zeon and lowest INT. Give its name or its Zeon.")
        return tier
    if not (row.max_factor or "zeon" in form.prompter.command.arguments):
        return base
    maximum = tiers.find_strongest_tier(row, combatant.profile["Spell INT"], 9999).zeon
    total = form.read_number("zeon", "Zeon", base.zeon, maximum, min(default, maximum), allows_dice=False)
    gains = tiers.format_added_effect(row)
    describe_field(form, f"The total, from {base.zeon} to {maximum}. Each further {ADDED_EFFECT_ZEON} gives {gains}.")
    effect_count, excess = divmod(min(max(total, base.zeon), maximum) - base.zeon, ADDED_EFFECT_ZEON)
    if excess:
        message = f"An added effect costs {ADDED_EFFECT_ZEON} Zeon. Give {total - excess} or {total - excess + 10}."
        form.fields[-1] = replace(form.fields[-1], error_message=message)
    return tiers.build_added_tier(row, effect_count)


def read_fatigue(form: Form, combatant: Combatant) -> int:
    points = action_economy.ask_fatigue(form, combatant)
    describe_field(form, f"Each Fatigue point adds {action_economy.FATIGUE_BONUS} to this turn's Zeon.")
    return points


def select_focus(form: Form, character: Character, row: Power) -> Character:
    """Add the field "target" of `concentrate`."""
    if row.attack or row.resistance or row.damage:
        target = select_opponents(form, character, 1)[0]
    else:
        target = form.select_character(default=character, required=False)
    return target
