"""Casting a spell: its strength, the accumulated Zeon that it needs, and innate magic."""

import msgspec

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.games.anima import action_economy, damage
from tableside.rules.games.anima.casting import spell_fields, zeon
from tableside.rules.games.anima.casting.spell_fields import describe_field
from tableside.rules.games.anima.casting.tiers import SpellTier, build_base_tier
from tableside.rules.games.anima.combatant import Combatant, GameContext, get_combatant
from tableside.rules.games.anima.powers import projection
from tableside.rules.games.anima.powers.operations import PowerAttack
from tableside.rules.games.anima.powers.projection import PowerDetails
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Power
from tableside.rules.powers import usage
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

_GNOSIS_BY_LEVEL = {92: 40, 82: 25}
_EXHAUSTING_ZEON = (100, 200, 300)


class SpellChoices(msgspec.Struct, frozen=True):
    tier: SpellTier
    allows_innate: bool = True
    fatigue: int = 0
    range_name: str = ""
    prepares: bool = False
    """Whether to accumulate for the spell instead of casting it."""


def uses_accumulation(row: Power, definition: PowerDefinition) -> bool:
    """Return whether MA limits `row`. A spell whose steps `gather` follows those instead."""
    has_cost = any(cost.meter_key == "zeon" and cost.is_paid_on_use for cost in definition.costs)
    return row.kind == "spell" and has_cost and not definition.gather_rate


def get_required_gnosis(row: Power) -> int:
    return next((gnosis for level, gnosis in _GNOSIS_BY_LEVEL.items() if row.path and row.level >= level), 0)


def meets_requirements(profile: Profile, row: Power) -> bool:
    """Return whether the INT and the Gnosis of `profile` allow the spell `row` at its weakest."""
    return build_base_tier(row).intelligence <= profile["Spell INT"] and get_required_gnosis(row) <= profile["Gnosis"]


def read_spell_fields(form: Form, user: Character, row: Power, definition: PowerDefinition) -> tuple[SpellChoices, int]:
    """Return the choices for the spell `row`, and its units."""
    combatant, arguments = get_combatant(form.campaign, user), form.prompter.command.arguments
    tier = spell_fields.read_tier(form, combatant, row)
    units = tier.units if row.grades or row.max_factor else usage.ask_units(form, user, definition)
    definition = get_power_rules(form.campaign.game).compile_row(combatant.rulebook, tier.row)
    cost = usage.compute_costs(form.campaign, user, definition, units).get("zeon", 0)
    is_innate, fatigue, prepares = zeon.can_cast_innately(combatant, cost), 0, False
    if is_innate or "innate" in arguments:
        is_innate = form.read_flag("innate", "Innate", is_innate)
    attack = definition.find_operation(PowerAttack)
    has_fatigue_field = attack and not attack.damage_type
    if not has_fatigue_field and (
        "fatigue" in arguments or (not is_innate and cost > zeon.get_castable_zeon(combatant, row.path))
    ):
        fatigue = spell_fields.read_fatigue(form, combatant)
    turn_count = zeon.count_remaining_turns(combatant, cost - action_economy.FATIGUE_BONUS * fatigue, row.path)
    accumulation = combatant.state.accumulation
    is_prepared = accumulation and (accumulation.spell_name, accumulation.spell_zeon) == (row.name, cost)
    can_prepare = combatant.turn.casting_turn.can_accumulate and not is_prepared
    if "accumulate" in arguments or (turn_count and not is_innate and can_prepare):
        prepares = form.read_flag("accumulate", "Accumulate", not arguments.keys() & {"power", "with"})
        wait = format_count(turn_count or 0, "more turn")
        describe_field(form, f"{cost} Zeon takes {wait}. Accumulate for it now, and use it again once it is ready.")
    range_name = "" if prepares else projection.read_range(form, row, definition)
    return SpellChoices(tier, is_innate, fatigue, range_name, prepares), units


def _require_accumulated(context: GameContext, user: Character, combatant: Combatant, row: Power, cost: int) -> None:
    """A cost above the reserve is left to the payment, which names that cause."""
    name, castable = row.name, zeon.get_castable_zeon(combatant, row.path)
    rate = zeon.compute_rate(combatant.stats, row.path).total
    if cost <= castable or cost > combatant.get_available_points("zeon"):
        return
    if combatant.turn.casting_turn.is_closed:
        rule = f"{name} needs {cost} Zeon, and this turn's MA went to an innate spell or a stopped accumulation."
        context.require_rule(False, rule, "To cast several spells, give the first innate=no.", code="not_accumulated")
        return
    turn_count = zeon.count_remaining_turns(combatant, cost, row.path)
    wait = f"That takes {format_count(turn_count, 'more turn')} at MA {rate}" if turn_count else "MA is 0"
    can_begin = not combatant.state.accumulation and combatant.turn.casting_turn.can_accumulate
    remedy = "begin with “accumulate”" if can_begin else "pass the turn with “next”"
    rule = f"{name} needs {cost} Zeon accumulated, and {user.name} has {castable} this turn."
    context.require_rule(False, rule, f"{wait}: {remedy}.", code="not_accumulated")


def _waive_zeon(definition: PowerDefinition) -> PowerDefinition:
    """An upkeep of 0 remains, and marks the spell as maintained innately."""
    costs = [replace(each, amount=build_constant(0)) if each.meter_key == "zeon" else each for each in definition.costs]
    return replace(definition, costs=tuple(costs))


def cast_spell(
    context: GameContext, declaration: PowerDeclaration, details: PowerDetails, choices: SpellChoices
) -> None:
    """`declaration` has the definition of `choices.tier`."""
    campaign, user, tier = context.campaign, declaration.user, choices.tier
    profile, name = campaign.get_profile(user), tier.row.name
    spell_fields.require_intelligence(context, user, tier)
    if (gnosis := get_required_gnosis(tier.row)) > profile["Gnosis"]:
        context.require_rule(False, f"{name} needs Gnosis {gnosis}.", code="unmet_prerequisite")
    cost = usage.compute_costs(campaign, user, declaration.definition, declaration.units).get("zeon", 0)
    if choices.prepares:
        zeon.start_accumulating(context, user, choices.fatigue, name, cost)
        return
    is_innate = choices.allows_innate and zeon.can_cast_innately(get_combatant(campaign, user), cost)
    if projection.is_in_turn_order(context, user) and not is_innate:
        zeon.spend_fatigue(context, user, choices.fatigue)
        _require_accumulated(context, user, get_combatant(campaign, user), tier.row, cost)
    details = projection.spend_shared_action(context, declaration, details, "spell_action_count")
    zeon.record_casting(context, user, cost, tier.row.path, is_innate)
    if is_innate:
        context.log.add_message(user, " casts innately.", origin="public")
        declaration = replace(declaration, definition=_waive_zeon(declaration.definition))
    projection.run_power(context, declaration, projection.adjust_attack(details, tier.row, choices.range_name))
    if fatigue := profile["Magical exhaustion"] * sum(cost > limit for limit in _EXHAUSTING_ZEON):
        damage.change_pool(context, user, "fatigue", -fatigue)
