"""Checks and contests of a sheet's traits, and the rolls for a new character's characteristics."""

from typing import Any

from tableside.rules.combat.opposed_check import select_contest_sides
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import SHEETS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import Continuation, OpposedRequest, Option, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import (
    SURPRISED,
    Combatant,
    CombatStats,
    GameContext,
    build_initiative_roll,
    build_resistance_roll,
    get_combatant,
    get_stats,
)
from tableside.rules.games.anima.dice_terms.characteristic_rolls import (
    CharacteristicCheck,
    OpposedCharacteristics,
    ScoreRoll,
)
from tableside.rules.games.anima.dice_terms.open_rolls import UnrolledAbility
from tableside.rules.games.anima.dice_terms.opposed_rolls import OpposedAbilities
from tableside.rules.games.anima.schema import CHARACTERISTICS, PRIMARIES, RESISTANCES
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace
lazy from tableside.rules.games.anima.ki.accumulation import compute_available

_ROLLED_PRIMARIES = (*(name for name in PRIMARIES if name != "Wear Armor"), "Psychic potential")
_KI_ABILITIES = ("Ki Detection", "Ki Concealment")
_CONCEALMENT_PER_KI = -10
_PASSIVE_ABILITIES = (*_KI_ABILITIES, "Block", "Dodge", "Notice", "Composure", "Withstand Pain")


def _select_trait(
    context: GameContext, form: Form, character: Character, key: str, *extra_traits: str, default_trait: str = ""
) -> str:
    profile, knows_numbers = context.campaign.get_profile(character), context.seat.knows_numbers(character)
    ki_abilities = [name for name in _KI_ABILITIES if knows_numbers and name.lower() in profile.grants]
    options = [
        *(
            Option(name, name, str(profile[name]) if knows_numbers else "")
            for name in (*context.rulebook.secondaries, *_ROLLED_PRIMARIES, *ki_abilities, *extra_traits)
        ),
        *(
            Option(name, label, str(profile.scores[name]) if knows_numbers else "", name)
            for name, label in CHARACTERISTICS.items()
        ),
    ]
    return form.select_option(
        key, "Their trait" if default_trait else "Trait", options, default_trait, required=not default_trait
    )


def _compute_ability_total(combatant: Combatant, name: str, uses_sight: bool, *modifiers: Modifier) -> ModifierTotal:
    stats = combatant.stats
    if name == "Ki Concealment" and combatant.state.ki:
        penalty = _CONCEALMENT_PER_KI * sum(compute_available(combatant).values())
        modifiers = (*modifiers, Modifier("accumulated Ki", penalty, "public"))
    sight_modifiers = stats.profile.list_permanent_modifiers("Sight") if uses_sight else []
    return stats.compute_ability(name).add_modifiers(*sight_modifiers, *modifiers)


def _require_trained(context: GameContext, character: Character, name: str) -> None:
    rule = f"{name} is knowledge, which {character.name} cannot roll untrained."
    context.require_rule(get_stats(context.campaign, character).can_roll(name), rule, code="untrained")


def _ask_uses_sight(form: Form, stats: CombatStats, name: str) -> bool:
    """Return whether ability `name` is rolled by sight. Ask only if the profile has a Sight modifier."""
    row = stats.rulebook.secondaries.get(name)
    if row is None or not row.sight:
        return False
    return not stats.profile.list_permanent_modifiers("Sight") or form.read_flag("sight", "By sight", True)


def prepare_check(context: GameContext, form: Form, first_character: Character) -> CheckFactory:
    name = _select_trait(context, form, first_character, "trait", *RESISTANCES, "Initiative")
    if name in CHARACTERISTICS or name == "Initiative":
        return _prepare_plain_check(context, name, None, form.read_modifier())
    difficulty = form.read_difficulty({label: row.total for label, row in context.rulebook.difficulties.items()})
    if name in RESISTANCES:
        return _prepare_plain_check(context, name, difficulty, form.read_modifier())
    return _prepare_ability_check(context, form, first_character, name, difficulty)


def _prepare_plain_check(context: GameContext, name: str, difficulty: int | None, modifier: Modifier) -> CheckFactory:
    def build_request(character: Character) -> RollRequest[Any]:
        if name == "Initiative":
            return build_initiative_roll(context.campaign, character, modifier)
        if name in RESISTANCES:
            return build_resistance_roll(context.campaign, character, name, difficulty, modifier)[0]
        total = get_stats(context.campaign, character).compute_characteristic(name, modifier)
        return RollRequest(character, CHARACTERISTICS[name], CharacteristicCheck(total.total), total)

    return build_request


def _prepare_ability_check(
    context: GameContext, form: Form, first_character: Character, name: str, difficulty: int | None
) -> CheckFactory:
    combatant = get_combatant(context.campaign, first_character)
    fatigue_points = action_economy.ask_fatigue(form, combatant) if combatant.stats.is_physical(name) else 0
    takes_action_by_default = name not in _PASSIVE_ABILITIES and bool(action_economy.count_remaining_actions(combatant))
    takes_action = context.campaign.fight.active_id == first_character.id and form.read_flag(
        "action", "Takes an action", takes_action_by_default
    )
    uses_sight = _ask_uses_sight(form, combatant.stats, name)
    modifier = form.read_modifier()
    grants = combatant.profile.grants
    supernatural_difficulties = sorted(row.total for row in context.rulebook.difficulties.values() if row.supernatural)
    supernatural_difficulties = [] if "zen" in grants else supernatural_difficulties["inhumanity" in grants :]
    if difficulty is not None and supernatural_difficulties and difficulty >= min(supernatural_difficulties):
        context.log.add_message(first_character, f" needs supernatural capability for {difficulty}.", origin="public")
    rolling_characters: list[Character] = []

    def build_request(character: Character) -> RollRequest[Any] | Continuation[None]:
        rolling_characters.append(character)
        stats = get_stats(context.campaign, character)
        if not stats.can_roll(name) and not context.command.is_forced:
            # A single untrained character is refused. In a group, that character's total is 0.
            return Continuation(
                RollRequest(character, f"{name}, untrained", UnrolledAbility()),
                lambda _: _require_trained(context, character, name) if len(rolling_characters) == 1 else None,
            )
        _require_trained(context, character, name)
        total = _compute_ability_total(get_combatant(context.campaign, character), name, uses_sight, modifier)
        if character.id == first_character.id:
            total = total.add_modifiers(action_economy.spend_fatigue(context, character, fatigue_points))
            total = total.add_modifiers(action_economy.spend_action(context, character)) if takes_action else total
        difficulty_text = "" if difficulty is None else str(difficulty)
        return RollRequest(character, name, stats.build_check(name, total, difficulty), total, difficulty_text)

    return build_request


def run_contest(context: GameContext) -> None:
    with context.prompter.open_form("contest", "Opposed check") as form:
        selected_traits: list[str] = []

        def select_trait(trait_owner: Character, key: str, _: str) -> str:
            """The opponent's trait defaults to the first character's."""
            selected_traits.append(
                _select_trait(context, form, trait_owner, key, default_trait="".join(selected_traits))
            )
            return selected_traits[-1]

        character, own_trait, (opponent,), opposing_trait = select_contest_sides(form, select_trait)
        uses_sight = _ask_uses_sight(form, get_stats(context.campaign, character), own_trait)
        modifier = form.read_modifier()
        form.select_dice_source(character)
    if (own_trait in CHARACTERISTICS) != (opposing_trait in CHARACTERISTICS):
        raise RuleError(
            "A d10 cannot oppose a d100.", "Name two characteristics, or two abilities.", code="mixed_contest"
        )
    context.begin_roll(character, "check")
    context.begin_roll(opponent, "check")
    stats, opponent_stats = get_stats(context.campaign, character), get_stats(context.campaign, opponent)
    term: OpposedCharacteristics | OpposedAbilities
    if own_trait in CHARACTERISTICS:
        totals = [
            stats.compute_characteristic(own_trait, modifier),
            opponent_stats.compute_characteristic(opposing_trait),
        ]
        term = OpposedCharacteristics.from_scores(*(total.total for total in totals))
        # The gap bonus is logged separately, because it discloses both scores.
        for total, side in zip(totals, (term.first, term.second), strict=True):
            if gap := side.characteristic - total.total:
                context.explain_total(
                    "Counts as", total.add_modifiers(Modifier("gap", gap, "text")), character, opponent
                )
    else:
        _require_trained(context, character, own_trait)
        is_surprised = action_economy.record_opposed_action(context, character, opponent)
        penalties = (
            opponent_stats.list_situation_modifiers(SURPRISED, "block", is_surprised=True) if is_surprised else []
        )
        row = context.rulebook.secondaries.get(opposing_trait)
        totals = [
            _compute_ability_total(get_combatant(context.campaign, character), own_trait, uses_sight, modifier),
            _compute_ability_total(
                get_combatant(context.campaign, opponent), opposing_trait, bool(row and row.sight), *penalties
            ),
        ]
        # An error would disclose that the opponent is untrained.
        is_trained = opponent_stats.can_roll(opposing_trait) or context.command.is_forced
        opposing_term = opponent_stats.build_check(opposing_trait, totals[1]) if is_trained else UnrolledAbility()
        term = OpposedAbilities(stats.build_check(own_trait, totals[0]), opposing_term)
    first_request = RollRequest(character, own_trait, term.first, totals[0], opponent=opponent)
    second_request = RollRequest(opponent, opposing_trait, term.second, totals[1], opponent=character)
    margin = context.roller.roll_opposed(OpposedRequest(term, first_request, second_request))
    winner, loser = (character, opponent) if margin >= 0 else (opponent, character)
    margin_text = redact_text(opponent if opponent.is_concealed else character, f" by {abs(margin)}" if margin else "")
    context.log.add_message(winner, " beats " if margin else " draws with ", loser, margin_text, ".")


def roll_characteristics(context: GameContext) -> None:
    with context.prompter.open_form("generate", "Roll characteristics") as form:
        character = form.select_character(label="Character")
        form.select_dice_source(character)
    sheet = context.campaign.get_sheet(character)
    if sheet.creation_method != "built":
        raise RuleError(
            f"{character.name}'s scores are typed as they stand.", "Change them on the sheet.", code="scores_not_rolled"
        )
    context.require_rule(not sheet.is_locked, "Characteristics are rolled at creation.", code="sheet_locked")
    term = ScoreRoll(context.rulebook.settings.lowest_rolled)
    scores = context.roller.roll_all([RollRequest(character, label, term) for label in CHARACTERISTICS.values()])
    ratings = {f"score:{name}": score for name, score in zip(CHARACTERISTICS, scores, strict=True)}
    choices = {"method": "rolled", "rolled": " ".join(map(str, sorted(scores, reverse=True)))}
    sheet = replace(sheet, ratings=sheet.ratings | ratings, choices=sheet.choices | choices)
    context.campaign.put_entity(SHEETS, character.id, sheet)
    context.log.add_message(character, " may place these scores in any order.", origin="house")
