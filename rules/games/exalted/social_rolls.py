"""Opposed and extended rolls, and the roll to notice an anima banner."""

from collections.abc import Sequence
from functools import partial

from tableside.rules.combat.opposed_check import select_contest_sides
from tableside.rules.engine import effects
from tableside.rules.engine.entities import EFFECTS, Character, Effect
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import OpposedRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import roll_enhancements, trait_checks
from tableside.rules.games.exalted.combatant import GameContext, get_combatant
from tableside.rules.games.exalted.dice_terms import OpposedPools, PoolResult
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

MAX_GOAL = 999


def _find_progress(context: GameContext, character: Character, trait: str) -> Effect | None:
    """Return the effect that holds an extended roll of `trait`. Its label shows the total: "Presence 4 of 10"."""
    candidates = context.campaign.list_effects(character)
    return next(
        (each for each in candidates if "goal" in each.variables and each.label.rsplit(" ", 3)[0] == trait), None
    )


def _ask_goal(context: GameContext, form: Form, character: Character, trait: str, minimum: int) -> int:
    progress = _find_progress(context, character, trait)
    default = progress.variables["goal"] if progress else None if minimum else 0
    return form.read_number("goal", "Successes needed", minimum, MAX_GOAL, default)


def _add_progress(context: GameContext, character: Character, trait: str, goal: int, result: PoolResult) -> int:
    """Add the successes of `result` to the extended roll of `trait`, and return its total."""
    rulebook, campaign = context.rulebook, context.campaign
    effect = _find_progress(context, character, trait) or Effect(
        campaign.generate_id(), character.id, "", effects.UNTIL_REMOVED, origin="house"
    )
    is_reset = result.is_botch and rulebook.settings.botch_resets_progress
    total = 0 if is_reset else effect.variables.get("total", 0) + result.successes
    roll_count = effect.variables.get("rolls", 0) + 1
    label, variables = f"{trait} {total} of {goal}", frozendict(goal=goal, total=total, rolls=roll_count)
    campaign.put_entity(EFFECTS, effect.id, replace(effect, label=label, variables=variables))
    origin = rulebook.get_setting_origin("botch_resets_progress", "house") if is_reset else None
    context.log.add_message(character, f": {label} after {format_count(roll_count, 'roll')}.", origin=origin)
    return total


def _end_progress(context: GameContext, character: Character, trait: str) -> None:
    if progress := _find_progress(context, character, trait):
        context.campaign.put_entity(EFFECTS, progress.id, None)


def roll_extended(context: GameContext) -> None:
    with context.prompter.open_form("extended", "Extended roll") as form:
        character = form.select_character(label="Character")
        trait = trait_checks.ask_trait(context, form, character)
        goal = _ask_goal(context, form, character, trait, 1)
        check = trait_checks.declare_check(context, form, character, trait)
        form.select_dice_source(character)
    context.begin_roll(character, "check")
    request = trait_checks.build_check_roll(context, check)
    result = context.roller.make_roll(request)
    if request.term.get_verdict(result).outcome == "success":
        roll_enhancements.grant_stunt_reward(context, character, check.enhancement)
    else:
        result = replace(result, successes=0)
    if _add_progress(context, character, trait, goal, result) >= goal:
        _end_progress(context, character, trait)
        context.log.add_message(character, f" completes the extended {trait} roll.")


def run_contest(context: GameContext) -> None:
    with context.prompter.open_form("contest", "Contest") as form:
        character, trait, (opponent,), opposing_trait = select_contest_sides(
            form, partial(trait_checks.ask_trait, context, form)
        )
        goal = _ask_goal(context, form, character, trait, 0)
        check = trait_checks.declare_check(context, form, character, trait, is_opposed=True)
        form.select_dice_source(character)
    title = f"{opponent.name} resists with {opposing_trait}"
    with context.prompter.open_form("resist", title, opponent, is_routine=True) as form:
        opposing_check = trait_checks.declare_check(
            context, form, opponent, opposing_trait, is_opposed=True, is_resisting=True
        )
    checks = check, opposing_check
    for each in checks:
        context.begin_roll(each.character, "check")
    first, second = [trait_checks.build_check_roll(context, each) for each in checks]
    if goal:
        rolls = zip(checks, context.roller.roll_all([first, second]), strict=True)
        totals = [_add_progress(context, each.character, each.trait, goal, result) for each, result in rolls]
        if max(totals) < goal:
            return
        margin = totals[0] - totals[1]
        for each in checks:
            _end_progress(context, each.character, each.trait)
    else:
        margin = context.roller.roll_opposed(OpposedRequest(OpposedPools(first.term, second.term), first, second))
    tie_origin = None if margin else context.rulebook.get_setting_origin("defender_wins_ties", "house")
    if not (margin or context.rulebook.settings.defender_wins_ties):
        context.log.add_message(character, " ties with ", opponent, ".", origin=tie_origin)
        return
    winner, loser = checks if margin > 0 else checks[::-1]
    margin_text = f" by {abs(margin)}." if margin else " on a tie."
    context.log.add_message(winner.character, " beats ", loser.character, margin_text, origin=tie_origin)
    roll_enhancements.grant_stunt_reward(context, winner.character, winner.enhancement)


def _list_observers(context: GameContext, exalt: Character) -> Sequence[Character]:
    """Return the conscious characters of the other side, or else of either."""
    campaign = context.campaign
    others = [
        each
        for each in campaign.list_participants() or campaign.list_characters_in_order()
        if each.id != exalt.id and each.visibility != "staged" and context.game.get_status(campaign, each) == "up"
    ]
    return [each for each in others if each.side != exalt.side] or others


def notice_banner(context: GameContext) -> None:
    """The key opens no form. The default subject is the focused character if their anima shows, else the first."""
    campaign = context.campaign
    stages = {
        each.id: stage
        for each in campaign.list_characters_in_order()
        if (stage := get_combatant(campaign, each).banner_stage)
    }
    if not stages:
        raise RuleError("Nobody's anima is showing.", "Spending peripheral motes raises it.", code="no_banner")
    faintest = min(context.rulebook.banner.values(), key=lambda stage: stage.motes)
    exalt_id = min(stages, key=lambda each: (each not in context.command.focus_ids, stages[each] is not faintest))
    exalt = campaign.get_character(exalt_id)
    observers = _list_observers(context, exalt)
    if context.command.arguments:
        with context.prompter.open_form("notice", "Notice an anima banner") as form:
            candidates, reason = [*map(campaign.get_character, stages)], "has no anima showing."
            (exalt,) = form.select_characters("target", "Exalt", candidates, [exalt], False, 1, reason)
            observers = form.select_characters("against", "Observers", None, _list_observers(context, exalt), False)
    if (stage := stages[exalt.id]) is not faintest:
        context.log.add_message(exalt, f"'s anima ({stage.name}) is seen without a roll.", origin=stage.origin)
        return
    for observer in observers:
        context.begin_roll(observer, "check")
    pairs = [(each, get_combatant(campaign, each).stats) for each in observers]
    rolls = [
        stats.build_check(each, "Awareness", stats.compute_pool("Perception", "Awareness")) for each, stats in pairs
    ]
    results = zip(observers, context.roller.roll_all(rolls), strict=True)
    noticing = [observer for observer, result in results if result.successes]
    for is_secret in (False, True):
        if group := [each for each in noticing if campaign.is_secret(each) == is_secret]:
            context.log.add_message(exalt, "'s caste mark is noticed by ", group, ".", origin=stage.origin)
    if not noticing:
        context.log.add_gm_message(f"Nobody notices {exalt.name}'s caste mark.")
