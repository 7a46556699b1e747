"""Virtue rolls, Limit and Limit Break, and the tracks that other types have instead."""

from collections.abc import Sequence
from typing import get_args

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import DAY, HOUR
from tableside.rules.engine.entities import Character, Expiration
from tableside.rules.engine.prompts import ChoiceRequest, Option
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import essence
from tableside.rules.games.exalted.combatant import Combatant, GameContext, get_combatant
from tableside.rules.games.exalted.profile import VIRTUES, find_listed_flaw
from tableside.rules.games.exalted.schema import Flaw, Virtue
from tableside.rules.games.exalted.state import MAX_LIMIT
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

LIMIT_BREAK = "Limit Break"

_VIRTUE_DIFFICULTY_BY_RESONANCE = (0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 3)
_RESPONSES = (Option("obey", "obey", "follow the Virtue"), Option("suppress", "suppress", "pay to act against it"))


def get_flaw(combatant: Combatant) -> Flaw:
    """Return the listed Flaw that the sheet names, else one with its text, of its flawed or its highest Virtue."""
    sheet = combatant.profile.sheet
    flaw = find_listed_flaw(combatant.rulebook, sheet)
    if flaw and "flawed" not in sheet.choices:
        return flaw
    virtue: Virtue = max(get_args(Virtue), key=lambda name: (name == sheet.choices.get("flawed"), combatant[name]))
    return replace(flaw or Flaw(name=sheet.choices.get("flaw", f"a Flaw of {virtue}")), virtue=virtue)


def _get_resonance(combatant: Combatant) -> int:
    return min(MAX_LIMIT, combatant.state.limit) if combatant.profile.character_type.track == "Resonance" else 0


def get_virtue_difficulty(combatant: Combatant) -> Modifier:
    return Modifier("Resonance", _VIRTUE_DIFFICULTY_BY_RESONANCE[_get_resonance(combatant)], "public")


def compute_resonance_penalty(combatant: Combatant, social_pool: ModifierTotal) -> Modifier:
    """Each point above the lowest Virtue costs a die, but never takes `social_pool` below that Virtue."""
    lowest_virtue = min([combatant[name] for name in VIRTUES])
    return Modifier("Resonance", -max(0, min(_get_resonance(combatant), social_pool.total) - lowest_virtue), "public")


def change_limit(context: GameContext, character: Character, delta: int, label: str = "") -> None:
    """Add `delta` to the character's track. `label` is the track that the command named, if it was not Limit."""
    combatant = get_combatant(context.campaign, character)
    track = combatant.profile.character_type.track_label
    if not track or label not in ("", track):
        context.log.add_message(character, f" has no {label or 'Limit'}.")
        return
    limit = max(0, min(MAX_LIMIT, combatant.state.limit + delta))
    context.campaign.set_state(character, replace(combatant.state, limit=limit))
    if limit == MAX_LIMIT and track == "Limit":
        _break_limit(context, character)
        return
    context.log.add_message(character, redact_text(character, f": {track} {limit}", f"'s {track} changes"), ".")
    if limit == MAX_LIMIT:
        context.log.add_gm_message(f"{character.name}'s {track} is full: the Storyteller decides what follows.")


def _build_break_expiration(context: GameContext, combatant: Combatant, flaw: Flaw) -> Expiration:
    length = (context.campaign.fight.round and flaw.lasts_in_fight) or flaw.lasts
    if length in ("scene", "until removed"):
        return effects.UNTIL_SCENE_END if length == "scene" else effects.UNTIL_REMOVED
    count = max(1, combatant[flaw.length_virtue or flaw.virtue])
    return effects.expire_after_seconds(context.campaign, count * (DAY if length == "days" else HOUR))


def _break_limit(context: GameContext, character: Character) -> None:
    combatant, settings = get_combatant(context.campaign, character), context.rulebook.settings
    flaw, limit = get_flaw(combatant), settings.limit_after_break
    context.campaign.set_state(character, replace(combatant.state, limit=limit))
    detail_text = redact_text(character, f": {flaw.name}. Limit is {limit} again")
    origin = context.rulebook.get_setting_origin("limit_after_break", "house")
    context.log.add_message(character, " suffers Limit Break", detail_text, ".", origin=origin)
    essence.regain_willpower(context, character, settings.break_willpower * combatant[flaw.virtue])
    expiration = _build_break_expiration(context, combatant, flaw)
    effects.apply_effect(context, character, LIMIT_BREAK, expiration, flaw.modifiers, origin=flaw.origin)
    if flaw.note:
        context.log.add_message(redact_text(character, f"{flaw.name}: {flaw.note}"), origin=flaw.origin)


def _roll_virtue(context: GameContext, character: Character, virtue: str, modifier: Modifier) -> int:
    """Return the successes, or 0 if the roll fails."""
    context.begin_roll(character, "check")
    combatant = get_combatant(context.campaign, character)
    difficulty = sum_modifiers(Modifier("base", 1), get_virtue_difficulty(combatant)).total
    total = combatant.stats.compute_pool(virtue).add_modifiers(modifier)
    successes = context.roller.make_roll(combatant.stats.build_check(character, virtue, total, difficulty)).successes
    return successes if successes >= difficulty else 0


def _list_virtue_options(context: GameContext, character: Character) -> Sequence[Option]:
    combatant, shows_ratings = get_combatant(context.campaign, character), context.seat.knows_numbers(character)
    flawed = get_flaw(combatant).virtue if combatant.profile.character_type.limit else ""
    hints = {name: f"{combatant[name]}{', flawed' if name == flawed else ''}" for name in VIRTUES}
    return [Option(name, name, hints[name] if shows_ratings else "") for name in VIRTUES]


def act_against_virtue(context: GameContext) -> None:
    settings = context.rulebook.settings
    with context.prompter.open_form("virtue", "Act against a Virtue") as form:
        character = form.select_character(label="Character")
        virtue = form.select_option("virtue", "Virtue", _list_virtue_options(context, character), required=True)
        response = form.select_option("then", "If it compels", [Option("ask", "ask", "after the roll"), *_RESPONSES])
        modifier = form.read_modifier()
        form.select_dice_source(character)
    is_compelling = get_combatant(context.campaign, character)[virtue] >= settings.compelling_virtue
    origin = context.rulebook.get_setting_origin("compelling_virtue", "house")
    if not (is_compelling and _roll_virtue(context, character, virtue, modifier)):
        context.log.add_message(character, f" is free to act against {virtue}.", origin=origin)
        return
    combatant = get_combatant(context.campaign, character)
    can_pay = combatant.remaining_willpower >= settings.suppression_willpower
    if response == "ask" and can_pay:
        request = ChoiceRequest(character, "compelled", f"{virtue} compels {character.name}", _RESPONSES, "obey")
        response = context.prompter.ask_choice(request)
    if response != "suppress" or not can_pay:
        reason_text = redact_text(character, "" if can_pay else ", lacking the Willpower to suppress it")
        context.log.add_message(character, f" must obey {virtue}", reason_text, ".", origin=origin)
        return
    origin = context.rulebook.get_setting_origin("suppression_willpower", "house")
    context.log.add_message(character, f" suppresses {virtue}.", origin=origin)
    essence.spend_willpower(context, character, settings.suppression_willpower, "on it")
    if combatant.profile.character_type.limit and settings.suppression_limit and get_flaw(combatant).virtue == virtue:
        change_limit(context, character, settings.suppression_limit)


def trigger_flaw(context: GameContext) -> None:
    with context.prompter.open_form("limit", "A Virtue Flaw's trigger is met") as form:
        character = form.select_character(label="Character")
        modifier = form.read_modifier()
        form.select_dice_source(character)
    combatant = get_combatant(context.campaign, character)
    if not combatant.profile.character_type.limit:
        raise RuleError(f"{character.name} has no Limit.", "Name a Solar or a Lunar.", code="no_limit")
    successes = _roll_virtue(context, character, get_flaw(combatant).virtue, modifier)
    change_limit(context, character, successes * context.rulebook.settings.limit_per_success)
