"""Using a psychic power: the potential roll, its result, free PP, failure, and innate slots."""

from collections.abc import Callable, Hashable

import msgspec

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import DAY
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import AttackOutcome, Option, RollRequest
from tableside.rules.games.anima import damage
from tableside.rules.games.anima.casting import concentration, maintenance, potential, tiers, zeon
from tableside.rules.games.anima.casting.spell_fields import describe_field
from tableside.rules.games.anima.combatant import Combatant, GameContext, build_resistance_roll, get_combatant
from tableside.rules.games.anima.dice_terms.open_rolls import AbilityResult
from tableside.rules.games.anima.powers import projection
from tableside.rules.games.anima.powers.operations import PotentialCheck, PowerAttack
from tableside.rules.games.anima.powers.projection import PowerDetails
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Power, PsychicResult
from tableside.rules.games.anima.state import COMA
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.powers import usage
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import Cost, Duration, PowerDefinition
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace

COLLAPSE_DIFFICULTY, COLLAPSE_STEP = 100, 10
FATAL_COLLAPSE_MARGIN = 80
MAX_POWER_LEVEL = 3


class PsychicChoices(msgspec.Struct, frozen=True):
    potential_pp: int = 0
    projection_pp: int = 0
    ignores_fatigue: bool = False
    share: int | None = None
    """The potential given to this power, or None for all that remains."""
    keeps: bool = True
    """Whether a free innate slot keeps the power."""
    innate_pp: int = 0
    range_name: str = ""


def rolls_potential(row: Power, definition: PowerDefinition) -> bool:
    return row.kind == "psychic" and bool(row.results or definition.find_operation(PotentialCheck))


def list_unlearned_powers(profile: Profile) -> list[Power]:
    """Return the powers that 1 free PP lends for a turn: those of a known discipline whose level is open."""
    levels = {(row.discipline, row.level) for row in profile.psychic_powers}
    return [
        row
        for row in (profile.rulebook.powers.values() if profile.disciplines and "pp" in profile.pools else ())
        if row.results
        and row.discipline in profile.disciplines
        and not profile.sheet[f"power:{row.name}"]
        and (row.level < 2 or (row.discipline, row.level - 1) in levels)
    ]


def _read_points(form: Form, key: str, label: str, available: int, bonus: int, subject: str) -> int:
    counts = range(1, min(available, potential.MAX_FREE_PP) + 1)
    if not (counts or key in form.prompter.command.arguments):
        return 0
    options = [Option("0", "none"), *(Option(str(count), f"{bonus * count:+}", f"{count} PP") for count in counts)]
    points = int(form.select_option(key, label, options))
    describe_field(form, f"Each free PP adds {bonus} to {subject}.")
    return points


def _get_projection_per_pp(profile: Profile) -> int:
    return potential.PROJECTION_PER_PP + profile["Projection per PP"]


def read_psychic_fields(form: Form, user: Character, row: Power, definition: PowerDefinition) -> PsychicChoices:
    combatant = get_combatant(form.campaign, user)
    profile, available = combatant.profile, combatant.get_available_points("pp")
    potential_pp = _read_points(form, "boost", "Potential", available, potential.POTENTIAL_PER_PP, "the potential roll")
    projection_pp, ignores_fatigue, keeps, innate_pp, share = 0, False, False, 0, None
    if definition.find_operation(PowerAttack):
        projection_pp = _read_points(
            form, "focus", "Projection", available, _get_projection_per_pp(profile), "Projection"
        )
    if available and any(result.fatigue for result in row.results):
        ignores_fatigue = form.read_flag("safe", "No Fatigue")
    if row in profile.powers and potential.has_free_slot(combatant, row):
        keeps = form.read_flag("keep", "Keep innate", True)
    if keeps and row.results:
        subject = "the innate potential, and does not return meanwhile"
        innate_pp = _read_points(form, "innate", "Innate potential", available, potential.POTENTIAL_PER_PP, subject)
    if form.campaign.fight.round:
        share = form.read_optional_number("share", "Share", potential.MIN_SHARE, allows_dice=False)
        remaining = potential.get_remaining_potential(combatant)
        describe_field(
            form, f"The potential for this power, to leave some for another this turn. Blank is all {remaining}."
        )
    range_name = projection.read_range(form, row, definition)
    if not definition.find_operation(PowerAttack) and row.discipline in potential.TOUCH_BONUSES:
        range_name = projection.TOUCH if form.read_flag("touch", "Touching") else ""
        describe_field(form, f"Touching adds {potential.TOUCH_BONUSES[row.discipline]} to the potential.")
    return PsychicChoices(potential_pp, projection_pp, ignores_fatigue, share, keeps, innate_pp, range_name)


def _resolve_collapse(context: GameContext, user: Character, deficit: int) -> None:
    """At Fatigue 0 or `deficit` below it, innate powers end and PsR is rolled against a coma."""
    for effect in potential.list_innate_effects(get_combatant(context.campaign, user)):
        effects.end_effect(context, effect)
    context.begin_roll(user, "check")
    difficulty = COLLAPSE_DIFFICULTY + COLLAPSE_STEP * deficit
    request, check = build_resistance_roll(context.campaign, user, "PsR", difficulty)
    total = context.roller.make_roll(request)
    if check.is_success(total):
        context.log.add_message(user, " stays conscious.", origin="public")
    elif difficulty - total > FATAL_COLLAPSE_MARGIN:
        damage.kill_character(context, user)
    else:
        effects.apply_effect(
            context, user, COMA, effects.expire_after_seconds(context.campaign, (difficulty - total) * DAY)
        )


def _suffer_failure(context: GameContext, user: Character, row: Power, fatigue: int) -> None:
    """Lose `fatigue` free PP, then Fatigue points. No advantage protects a power of the highest level."""
    combatant = get_combatant(context.campaign, user)
    fatigue = fatigue * max(0, 100 + combatant.profile["Psychic Fatigue %"]) // 100
    is_protected = combatant.profile["Tireless psychic"] and row.level != MAX_POWER_LEVEL
    if lost_pp := min(fatigue, combatant.get_available_points("pp")):
        damage.change_pool(context, user, "pp", -lost_pp)
    if not is_protected and (lost_fatigue := fatigue - lost_pp):
        damage.change_pool(context, user, "fatigue", -lost_fatigue)
        if (deficit := lost_fatigue - combatant.get_remaining_points("fatigue")) >= 0:
            _resolve_collapse(context, user, deficit)


def compute_concentration_bonus(context: GameContext, declaration: PowerDeclaration) -> Modifier:
    current = concentration.find_concentration(get_combatant(context.campaign, declaration.user))
    target_ids = ["", *(target.id for target in declaration.targets)]
    if not (current and current.power_name == declaration.definition.name and current.target_id in target_ids):
        return Modifier("concentration", 0)
    seconds = concentration.count_seconds(context.campaign, current)
    return Modifier(
        "concentration",
        concentration.compute_bonus(get_combatant(context.campaign, declaration.user), seconds),
        "public",
    )


def _take_share(context: GameContext, user: Character, share: int | None) -> int:
    combatant = get_combatant(context.campaign, user)
    remaining = potential.get_remaining_potential(combatant)
    share = max(potential.MIN_SHARE, remaining) if share is None else share
    is_limited = combatant.profile["Single power"] and not remaining
    context.require_rule(not is_limited, f"{user.name} can use one new power a turn.", code="no_potential_left")
    context.require_rule(
        is_limited or share <= remaining,
        f"A turn's psychic powers share the potential, and {user.name} has {max(0, remaining)} left.",
        f"To use several, give each a part of at least {potential.MIN_SHARE} with share=N.",
        code="no_potential_left",
    )
    zeon.update_casting_turn(context, user, spent_potential=combatant.turn.casting_turn.spent_potential + share)
    return share


def _roll_result(
    context: GameContext, declaration: PowerDeclaration, row: Power, total: ModifierTotal
) -> tuple[PsychicResult | None, int]:
    """Return the result of the roll and its margin of failure. A row without results has an empty one, or None."""
    user, check = declaration.user, declaration.definition.find_operation(PotentialCheck)
    difficulty = (
        None if row.results or not check else usage.create_run(context, declaration).evaluate_amount(check.amount)
    )
    stats = get_combatant(context.campaign, user).stats
    term, extra_row_count = (
        stats.build_check("Psychic potential", total, difficulty),
        stats.profile.affinities[row.discipline],
    )

    def find_result(roll: AbilityResult) -> PsychicResult | None:
        if row.results:
            return tiers.find_result(row, roll.total, term.tie_passes, extra_row_count)
        return PsychicResult(potential=0) if term.is_success(roll) else None

    classify: Callable[[AbilityResult], Hashable] = find_result
    request = RollRequest(user, "potential", term, total, str(difficulty or ""), classify=classify)
    roll = context.roller.make_roll(request)
    if row.results:
        working = tiers.find_innate_result(row, 0) or row.sorted_results[-1]
        difficulty = row.sorted_results[max(0, row.sorted_results.index(working) - extra_row_count)].potential
    return find_result(roll), max(0, (difficulty or 0) - roll.total)


def _find_innate_result(combatant: Combatant, row: Power, innate_pp: int) -> PsychicResult | None:
    profile = combatant.profile
    bonus = potential.get_power_bonus(combatant, row).amount + potential.POTENTIAL_PER_PP * innate_pp
    extra_row_count = profile["Innate rows"] + profile.affinities[row.discipline]
    return tiers.find_innate_result(row, profile["Psychic potential"] + bonus, extra_row_count)


def _run_result(
    context: GameContext,
    declaration: PowerDeclaration,
    details: PowerDetails | None,
    row: Power,
    choices: PsychicChoices,
) -> None:
    """Run the steps. A power that could be maintained lasts for the turn, unless an innate slot keeps it."""
    user, definition, variables = declaration.user, declaration.definition, {}
    combatant = get_combatant(context.campaign, user)
    definition = replace(
        definition, steps=tuple(each for each in definition.steps if not isinstance(each.operation, PotentialCheck))
    )
    if choices.keeps and row in combatant.profile.powers and potential.has_free_slot(combatant, row):
        costs = [Cost("pp", build_constant(0), "turn")]
        costs += [Cost("pp", build_constant(choices.innate_pp), "committed")] if choices.innate_pp else []
        definition = replace(
            definition, costs=(*definition.costs, *costs), duration=Duration("removed", "until removed")
        )
        if row.results and (innate_result := _find_innate_result(combatant, row, choices.innate_pp)):
            variables[maintenance.INNATE_DIFFICULTY] = innate_result.potential
    elif row.maintained:
        duration = Duration("time", "for this turn", build_constant(1), context.rulebook.settings.turn_seconds)
        definition = replace(definition, duration=duration)
    projection.run_power(context, replace(declaration, definition=definition), details, **variables)
    if variables and not projection.is_in_turn_order(context, user):
        maintenance.lower_innate_powers(context, user)


def use_psychic_power(
    context: GameContext, declaration: PowerDeclaration, details: PowerDetails, row: Power, choices: PsychicChoices
) -> None:
    campaign, user, definition = context.campaign, declaration.user, declaration.definition
    profile, concentration_bonus = campaign.get_profile(user), compute_concentration_bonus(context, declaration)
    details = projection.spend_shared_action(context, declaration, details, "psychic_action_count")
    concentration.set_concentration(context, user, None)
    share = _take_share(context, user, choices.share)
    if pp := choices.potential_pp + choices.projection_pp + choices.ignores_fatigue + (row not in profile.powers):
        get_power_rules(context.game).pay_costs(context, user, {"pp": pp}, "free PP")
    context.begin_roll(user, "check")
    touch_bonus = potential.TOUCH_BONUSES.get(row.discipline, 0) * (choices.range_name == projection.TOUCH)
    total = potential.compute_potential(get_combatant(campaign, user), row, share).add_modifiers(
        concentration_bonus,
        Modifier("free PP", potential.POTENTIAL_PER_PP * choices.potential_pp, "public"),
        Modifier(projection.TOUCH, touch_bonus, "public"),
        *([details] if isinstance(details, Modifier) else []),
    )
    result, failure_margin = _roll_result(context, declaration, row, total)
    if result is None or result.fatigue:
        costs = tuple(cost for cost in definition.costs if cost.kind == "spent")
        usage.pay_for_power(context, replace(declaration, definition=replace(definition, costs=costs, notes=())))
        context.log.add_message(user, f": {row.name} fails to take form.")
        if definition.is_harmful and declaration.targets:
            context.roller.report_outcome(declaration.targets[0], AttackOutcome(False, 0, 0))
        if result and not choices.ignores_fatigue:
            _suffer_failure(context, user, row, result.fatigue)
        if profile["Psychic consumption"] and failure_margin:
            damage.lose_life_points(context, user, failure_margin)
        return
    if row.results:
        reason = ", raised by inclination" if profile.affinities[row.discipline] > 0 else ""
        text = redact_text(user, f" reaches difficulty {result.potential}{reason}", " succeeds")
        context.log.add_message(user, text, ".")
        definition = get_power_rules(context.game).compile_row(context.rulebook, tiers.build_result_row(row, result))
        working_results = [each for each in row.sorted_results if not each.fatigue]
        declaration = replace(declaration, definition=definition, units=working_results.index(result) + 1)
        if unreached := declaration.targets[definition.effective_targeting.max_count or len(declaration.targets) :]:
            context.log.add_message("That result does not reach ", unreached, ".")
            declaration = replace(declaration, targets=declaration.targets[: -len(unreached)])
    bonus = Modifier("free PP", _get_projection_per_pp(profile) * choices.projection_pp, "public")
    details = projection.adjust_attack(details, row, choices.range_name, bonus)
    _run_result(context, declaration, None if isinstance(details, Modifier) else details, row, choices)
