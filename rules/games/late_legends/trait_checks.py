"""The d20 rolls: abilities and saves, against a difficulty or opposed."""

from collections.abc import Sequence
from functools import partial

from tableside.rules.combat.opposed_check import define_contest_command, select_contest_sides
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import OpposedRequest, Option, RollRequest
from tableside.rules.games.late_legends import action_economy, damage, stat_keys
from tableside.rules.games.late_legends.combatant import MAX_ADVANTAGE, clamp_advantage, get_combatant
from tableside.rules.games.late_legends.dice_terms import D20Check, OpposedD20Check
from tableside.rules.games.late_legends.state import GameContext, GameState
from tableside.rules.modifiers import Modifier, sum_modifiers

ABILITY_PREFIX = "ability:"


def ask_advantage(form: Form, label: str = "Advantage") -> int:
    """A negative value is disadvantage."""
    return form.read_number("advantage", label, -MAX_ADVANTAGE, MAX_ADVANTAGE, 0)


def _get_roll_kind(key: str) -> str:
    return "save" if key in stat_keys.CORE_STATS else "ability"


def build_d20_request(
    campaign: GameState,
    character: Character,
    key: str,
    difficulty: int | None,
    extra_modifiers: Sequence[Modifier] = (),
    advantage: int = 0,
    opponent: Character | None = None,
) -> RollRequest[int]:
    """Return a save if `key` is a core stat, else an ability roll."""
    stats, name = get_combatant(campaign, character).stats, key.removeprefix(ABILITY_PREFIX)
    kind = _get_roll_kind(key)
    total = sum_modifiers(
        Modifier(name, stats.profile.get_score(key)), *stats.compute_stat(kind, *extra_modifiers).parts
    )
    term = D20Check(total.total, difficulty, clamp_advantage(stats.compute_advantage(kind, advantage)))
    difficulty_text = "" if difficulty is None else str(difficulty)
    return RollRequest(character, f"{name} save" if kind == "save" else name, term, total, difficulty_text, opponent)


def spend_roll_stacks(context: GameContext, character: Character, key: str, advantage: int = 0) -> None:
    """Log the advantage of a d20 roll that has been built, and spend a stack of each effect on it."""
    kind = _get_roll_kind(key)
    if (total := get_combatant(context.campaign, character).stats.compute_advantage(kind, advantage)).parts:
        context.explain_total("Advantage", total, character)
    effects.spend_stacks(context, character, kind, *stat_keys.get_advantage_keys(kind))


def _ask_trait(
    context: GameContext, form: Form, character: Character, key: str, label: str, include_saves: bool
) -> str:
    names = {ABILITY_PREFIX + name: name for name in context.rulebook.abilities}
    if include_saves:
        names |= {stat: f"{name} save" for stat, name in stat_keys.CORE_STATS.items()}
    profile, knows_numbers = context.campaign.get_profile(character), context.seat.knows_numbers(character)
    options = [
        Option(trait_key, name, f"{profile.get_score(trait_key):+}" if knows_numbers else "")
        for trait_key, name in names.items()
    ]
    return form.select_option(key, label, options, required=True)


def _ask_uses_ability_roll(context: GameContext, form: Form, character: Character) -> bool:
    return action_economy.is_in_battle(context.campaign, character) and form.read_flag(
        "counted", "Uses the round's roll", True
    )


def _spend_ability_roll(context: GameContext, character: Character) -> None:
    if action_economy.is_in_battle(context.campaign, character):
        action_economy.pay_cost(context, character, {"abilities": 1}, "The roll")


def prepare_check(context: GameContext, form: Form, first_character: Character) -> CheckFactory:
    key = _ask_trait(context, form, first_character, "trait", "Ability or save", include_saves=True)
    difficulty = form.read_difficulty({name: row.total for name, row in context.rulebook.difficulties.items()})
    advantage = ask_advantage(form)
    uses_ability_roll = key not in stat_keys.CORE_STATS and _ask_uses_ability_roll(context, form, first_character)
    modifier = form.read_modifier()

    def build_request(character: Character) -> RollRequest[int]:
        if uses_ability_roll:
            _spend_ability_roll(context, character)
        request = build_d20_request(context.campaign, character, key, difficulty, [modifier], advantage)
        spend_roll_stacks(context, character, key, advantage)
        return request

    return build_request


def run_contest(context: GameContext) -> None:
    with context.prompter.open_form("contest", "Opposed ability rolls") as form:
        character, trait_key, (opponent,), opponent_trait_key = select_contest_sides(
            form, partial(_ask_trait, context, form, include_saves=False)
        )
        advantage = ask_advantage(form)
        uses_ability_roll = _ask_uses_ability_roll(context, form, character)
        modifier = form.read_modifier()
        form.select_dice_source(character)
    if uses_ability_roll:
        _spend_ability_roll(context, character)
    for side in (character, opponent):
        context.begin_roll(side, "check")
    if not (damage.is_present(context, character) and damage.is_present(context, opponent)):
        return
    first_request = build_d20_request(context.campaign, character, trait_key, None, [modifier], advantage)
    spend_roll_stacks(context, character, trait_key, advantage)
    second_request = build_d20_request(context.campaign, opponent, opponent_trait_key, None)
    spend_roll_stacks(context, opponent, opponent_trait_key)
    assert isinstance(first_request.term, D20Check) and isinstance(second_request.term, D20Check)
    scores = (
        context.campaign.get_profile(character).get_score(trait_key),
        context.campaign.get_profile(opponent).get_score(opponent_trait_key),
    )
    term = OpposedD20Check(first_request.term, second_request.term, scores)
    lead = context.roller.roll_opposed(OpposedRequest(term, first_request, second_request))
    if (outcome := term.get_outcome(lead)) == "tie":
        context.log.add_message(character, " and ", opponent, " are level: the narrator picks.", origin="public")
    else:
        winner, loser = (character, opponent) if outcome == "win" else (opponent, character)
        tiebreak_text = "" if lead else ", on the higher ability score"
        redacted_tiebreak = redact_text(character if character.is_concealed else opponent, tiebreak_text)
        context.log.add_message(winner, " beats ", loser, redacted_tiebreak, ".", origin="public")


CONTEST_COMMAND = define_contest_command("Opposed ability rolls; a tie goes to the higher score", run_contest)
