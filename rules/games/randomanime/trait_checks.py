"""Checks and contests with an attribute or a skill."""

from collections.abc import Callable
from functools import partial

from tableside.rules.combat.opposed_check import define_contest_command, select_contest_sides
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.games.randomanime import action_economy, action_totals, powers
from tableside.rules.games.randomanime.combatant import GameContext, get_combatant
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.schema import Gimmick
from tableside.rules.modifiers import Modifier


def _ask_trait(context: GameContext, form: Form, character: Character, key: str, label: str) -> str:
    stats, rulebook = get_combatant(context.campaign, character).stats, context.rulebook
    knows_numbers = context.seat.knows_numbers(character)
    # Owned skills come first, which would disclose a concealed character's skills.
    names = dict.fromkeys([*rulebook.attributes, *(stats.profile.traits if knows_numbers else ()), *rulebook.skills])
    options = [
        Option(name, name, str(stats.get_trait_modifier(name).amount) if knows_numbers else "") for name in names
    ]
    return form.select_option(key, label, options, required=True)


def _applies_to_checks(context: GameContext, instant: Gimmick) -> bool:
    return bool(
        instant.substitute or (instant.steps and not powers.get_definition(context.campaign, instant).is_harmful)
    )


def _ask_action_cost(
    context: GameContext, form: Form, character: Character, trait: str
) -> Callable[[], list[Modifier]]:
    """Ask whether the roll takes an action. Return a function that pays the costs and returns the penalty."""
    combatant = get_combatant(context.campaign, character)
    stats = combatant.stats
    is_free_by_default = (
        trait in context.rulebook.attributes or stats.has_heavy_weapon or not combatant.state.has_actions
    )
    is_own_turn = context.campaign.fight.active_id == character.id
    takes_action = is_own_turn and form.read_flag("action", "Takes an action", not is_free_by_default)
    action_count = action_economy.ask_action_count(context, form, character) if takes_action else 1
    instants = powers.ask_instants(form, stats, partial(_applies_to_checks, context))
    units = powers.ask_units(form, character, instants)

    def pay_action_cost() -> list[Modifier]:
        for instant in instants:
            powers.prime_instant(context, character, instant, units)
        return [action_economy.spend_action(context, character, "S", action_count)] if takes_action else []

    return pay_action_cost


def _has_open_roll(context: GameContext, character: Character, trait: str) -> bool:
    gimmicks = get_combatant(context.campaign, character).stats.permanent_gimmicks
    return any(owned.gimmick.opens == trait for owned in gimmicks)


def prepare_check(context: GameContext, form: Form, first_character: Character) -> CheckFactory:
    trait = _ask_trait(context, form, first_character, "trait", "Trait")
    named_difficulties = {name: row.total for name, row in context.rulebook.difficulties.items()}
    difficulty = form.read_difficulty(named_difficulties)
    is_open_by_default = _has_open_roll(context, first_character, trait)
    is_open = form.read_flag("open", "Open roll", is_open_by_default)
    pay_action_cost = _ask_action_cost(context, form, first_character, trait)
    modifier = form.read_modifier()

    def build_request(character: Character) -> RollRequest[int]:
        extra_modifiers = [modifier, *(pay_action_cost() if character.id == first_character.id else ())]
        total = action_totals.prepare_action_total(context, character, trait, extra_modifiers)
        # In a group check, a gimmick opens only its owner's roll.
        is_own_roll_open = _has_open_roll(context, character, trait) if is_open == is_open_by_default else is_open
        term = Check(total.total, difficulty, is_own_roll_open)
        difficulty_text = "" if difficulty is None else str(difficulty)
        return RollRequest(character, trait, term, total, difficulty_text, margin_label="with Result")

    return build_request


def run_contest(context: GameContext) -> None:
    with context.prompter.open_form("contest", "Contest") as form:
        character, trait, defenders, defender_trait = select_contest_sides(
            form, partial(_ask_trait, context, form), allow_several=True
        )
        pay_action_cost = _ask_action_cost(context, form, character, trait)
        modifier = form.read_modifier()
        form.select_dice_source(character)
    modifiers = [modifier, *pay_action_cost()]
    context.begin_roll(character, "check")
    total = action_totals.prepare_action_total(context, character, trait, modifiers)
    beaten_defenders = action_totals.roll_contest(context, character, trait, total, defenders, defender_trait)
    for defender in defenders:
        winner, loser = (character, defender) if defender in beaten_defenders else (defender, character)
        context.log.add_message(winner, " beats ", loser, ".", origin="house")


CONTEST_COMMAND = define_contest_command("An opposed check; a tie goes to the defender", run_contest)
