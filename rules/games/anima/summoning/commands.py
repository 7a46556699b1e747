"""The forms of `summon`, `control`, `bind` and `banish`."""

from tableside.rules.engine.character_lifecycle import strip_number
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import GameContext
from tableside.rules.games.anima.state import BOUND, CONTROLLED, UNCONTROLLED
from tableside.rules.games.anima.summoning import checks, creatures
from tableside.rules.games.anima.summoning.checks import Attempt
from tableside.rules.modifiers import Modifier

_AIDS = {"true name": ("name", 20), "part of its body": ("body", 20), "possession": ("possession", 10)}
_UNKNOWN_KIND = {"unknown kind": ("unknown", -50)}


def _format_hint(level: int) -> str:
    return f"level {level}: {checks.compute_difficulty('Summon', level)}, {checks.compute_zeon('Summon', level)} Zeon"


def _get_summoner(context: GameContext) -> Character:
    summoner = context.get_actor()
    if not context.campaign.get_profile(summoner).can_summon:
        raise RuleError(
            f"{summoner.name} has no summoning ability.",
            "Buy Summon, Control, Bind or Banish on the sheet.",
            code="cannot_summon",
        )
    return summoner


def _read_attempt(form: Form, summoner: Character, ability: str, level: int | None) -> Attempt:
    """With the creature's `level`, the title shows the chance of a backfire."""
    campaign, completed = form.campaign, checks.list_completed_rituals(form.campaign, summoner)
    ritual = form.select_named("ritual", "Ritual", checks.RITUALS, lambda each: f"{each.bonus:+}", completed[-1].name)
    aids = _AIDS | (_UNKNOWN_KIND if ability == "Summon" else {})
    options = [Option(name, name, f"{bonus:+}", alias) for name, (alias, bonus) in aids.items()]
    modifiers = [Modifier(name, aids[name][1], "public") for name in form.select_options("aids", "Aids", options)]
    modifiers += [ritual.modifier, form.read_modifier()]
    form.select_dice_source(summoner)
    attempt = Attempt(summoner, ability, tuple(modifiers), ritual in completed or not campaign.fight.round)
    if level is not None and campaign.rulebook.settings.summoning_backfires:
        form.title += f" · backfires {checks.compute_backfire_chance(campaign, attempt, level):.0%}"
    return attempt


def _read_attempt_on(
    context: GameContext, form: Form, summoner: Character, ability: str, creature: Character
) -> Attempt:
    level = creatures.get_level(context.campaign.get_profile(creature))
    return _read_attempt(form, summoner, ability, level if context.seat.is_gm else None)


def run_summon(context: GameContext) -> None:
    summoner = _get_summoner(context)
    bound = {each.id: each for each in creatures.list_in_vessels(context.campaign, summoner)}
    options = [Option(key, context.seat.get_display_name(each), "bound: no roll") for key, each in bound.items()]
    bound_names = {strip_number(creature.name) for creature in bound.values()}
    rows = {
        f"new {row.name}" if row.name in bound_names else row.name: row
        for row in creatures.list_summonable(context.rulebook, context.seat.is_gm)
    }
    options += [Option(name, name, _format_hint(creatures.get_row_level(row))) for name, row in rows.items()]
    if not options:
        raise RuleError("No creature can be summoned.", "Give one in the bestiary a Gnosis.", code="no_options")
    with context.prompter.open_form("summon", f"{summoner.name} summons") as form:
        key = form.select_option("creature", "Creature", options, required=True)
        attempt = None if key in bound else _read_attempt(form, summoner, "Summon", creatures.get_row_level(rows[key]))
    if attempt is None:
        creatures.release_creature(context, summoner, bound[key])
    else:
        checks.resolve_summon(context, attempt, rows[key])


def _read_target(context: GameContext, form: Form, summoner: Character, ability: str) -> Character:
    """Creatures without a master come first."""
    campaign = context.campaign
    others = [each for each in campaign.list_characters_in_order() if each.id != summoner.id]
    prefers_enemy = ability == "Banish"
    others.sort(
        key=lambda each: (
            each.is_hero,
            prefers_enemy and each.side == summoner.side,
            not campaign.find_effect(each, UNCONTROLLED),
            not campaign.find_effect(each, CONTROLLED),
        )
    )
    visible = [each for each in others if campaign.is_visible(each, context.seat)]
    return form.select_character(label="Creature", candidates=visible, default=next(iter(visible), None))


def run_control(context: GameContext) -> None:
    summoner = _get_summoner(context)
    with context.prompter.open_form("control", f"{summoner.name} controls a creature") as form:
        creature = _read_target(context, form, summoner, "Control")
        attempt = _read_attempt_on(context, form, summoner, "Control", creature)
    checks.resolve_control(context, attempt, creature)


def run_bind(context: GameContext) -> None:
    summoner, campaign = _get_summoner(context), context.campaign
    with context.prompter.open_form("bind", f"{summoner.name} binds a creature") as form:
        creature = _read_target(context, form, summoner, "Bind")
        vessel = form.read_optional_number("vessel", "Vessel's Presence", 0, allows_dice=False)
        bond = campaign.find_effect(creature, BOUND)
        is_bound = bond is not None and bond.source_id == summoner.id
        attempt = None if is_bound else _read_attempt_on(context, form, summoner, "Bind", creature)
    if attempt is None:
        action_economy.spend_action(context, summoner)
        context.log.add_message(summoner, " returns ", creature, " to its vessel.")
        creatures.put_in_vessel(context, creature)
        return
    context.require_rule(bond is None, "That creature is bound to another summoner.", code="already_bound")
    checks.resolve_bind(context, attempt._replace(vessel_presence=vessel), creature)


def run_banish(context: GameContext) -> None:
    summoner = _get_summoner(context)
    with context.prompter.open_form("banish", f"{summoner.name} banishes a creature") as form:
        creature = _read_target(context, form, summoner, "Banish")
        attempt = _read_attempt_on(context, form, summoner, "Banish", creature)
    checks.resolve_banish(context, attempt, creature)
