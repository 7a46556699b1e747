"""The commands that prepare a power over several turns: `accumulate` and `concentrate`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.anima.casting import concentration, spell_fields, zeon
from tableside.rules.games.anima.combatant import Combatant, GameContext, get_combatant
from tableside.rules.games.anima.ki import accumulation as ki_accumulation


class Accumulator(NamedTuple):
    """A resource that `accumulate` gathers."""

    option: Option
    is_available: Callable[[Combatant], object]
    is_active: Callable[[Combatant], object]
    read_fields: Callable[[Form, Character], Callable[[GameContext], None]]
    """Adds the fields that follow the resource, and returns the rule that starts to accumulate."""
    stop: Callable[[GameContext, Character], None]


def _read_zeon_fields(form: Form, character: Character) -> Callable[[GameContext], None]:
    combatant = get_combatant(form.campaign, character)
    spells, accumulation = {row.name: row for row in combatant.profile.spells}, combatant.state.accumulation
    options = [Option(name, name, spell_fields.format_cost_hint(combatant, row)) for name, row in spells.items()]
    default = accumulation.spell_name if accumulation else ""
    row = spells.get(form.select_option("spell", "Prepare", [Option("", "any spell"), *options], default))
    tier = spell_fields.read_tier(form, combatant, row) if row else None
    fatigue = spell_fields.read_fatigue(form, combatant)

    def start_accumulating(context: GameContext) -> None:
        if tier:
            spell_fields.require_intelligence(context, character, tier)
        zeon.start_accumulating(context, character, fatigue, tier.row.name if tier else "", tier.zeon if tier else 0)

    return start_accumulating


def _read_ki_fields(form: Form, character: Character) -> Callable[[GameContext], None]:
    rows = ki_accumulation.list_techniques(form.campaign.get_profile(character))
    options = [Option(row.name, row.name, ki_accumulation.format_amounts(row.cost)) for row in rows]
    name = form.select_option("technique", "Name", [Option("", "any technique"), *options])
    return partial(ki_accumulation.start_accumulating, character=character, technique_name=name)


ACCUMULATORS = (
    Accumulator(
        Option("zeon", "Zeon"),
        lambda combatant: combatant.profile.can_accumulate_zeon,
        lambda combatant: combatant.state.accumulation,
        _read_zeon_fields,
        zeon.stop_accumulating,
    ),
    Accumulator(
        Option("ki", "Ki"),
        lambda combatant: combatant.profile.can_accumulate_ki,
        lambda combatant: combatant.state.ki,
        _read_ki_fields,
        ki_accumulation.stop_accumulating,
    ),
)


def run_accumulate(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    available = {each.option.id: each for each in ACCUMULATORS if each.is_available(combatant)}
    active = [each for each in ACCUMULATORS if each.is_active(combatant)]
    if not (available or active):
        raise RuleError(
            f"{character.name} has nothing to accumulate.", "It takes a spell, or Ki Control.", code="cannot_accumulate"
        )
    with context.prompter.open_form("accumulate", f"{character.name} accumulates") as form:
        key = form.select_option("resource", "Accumulate", [*(each.option for each in available.values()), "stop"])
        start = available[key].read_fields(form, character) if key in available else None
    if start:
        start(context)
    elif not active:
        raise RuleError(f"{character.name} is not accumulating.", code="not_accumulating")
    else:
        for accumulator in active:
            accumulator.stop(context, character)


def run_concentrate(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    names = [row.name for row in combatant.profile.psychic_powers]
    names += [concentration.RITUAL] if combatant.profile.can_summon else []
    if not names:
        raise RuleError(
            f"{character.name} has nothing to concentrate on.",
            "It takes a psychic power, or a summoning ability.",
            code="no_powers",
        )
    with context.prompter.open_form("concentrate", f"{character.name} concentrates") as form:
        name = form.select_option(
            "power", "Power", [*names, "stop"] if combatant.state.concentration else names, None, True
        )
        row, target = context.rulebook.powers.get(name), None
        if row and not (row.on_self or row.shield):
            target = spell_fields.select_focus(form, character, row)
    if name == "stop":
        concentration.end_concentration(context, character)
    else:
        concentration.start_concentrating(context, character, name, target)
