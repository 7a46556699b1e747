"""Spending a turn's actions, the feats that make an action free, and the basic actions."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.anomaly.combatant import AIMING, FOCUSED, KNOCKED_DOWN, GameContext, GameState, get_combatant
from tableside.rules.games.anomaly.damage import burn_pools, end_condition
from tableside.rules.games.anomaly.feats import activate_feat, build_feat_option, list_activated_feats
from tableside.rules.games.anomaly.roll_modifiers import compute_move_distance
from tableside.rules.games.anomaly.schema import Feat, Weapon
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.movement import grant_movement

type ActionEffect = Callable[[GameContext, Character], None]
"""Applies an action that has been paid for."""
type ActionForm = Callable[[GameContext, Form, Character], ActionEffect]
"""Adds an action's fields to a form, and binds their values to its effect."""


class ActionDeclaration(NamedTuple):
    character: Character
    apply_action: ActionEffect
    free_action_feat: Feat | None = None
    action_count: int = 1


def ask_free_action_feat(
    context: GameContext, form: Form, character: Character, name: str, feat: Feat | None
) -> Feat | None:
    """Unless `feat` is given, offer the feats that make the action `name` free."""
    combatant = get_combatant(context.campaign, character)
    usable_feats = list_activated_feats(combatant.profile, combatant.stats.weapon)
    feats_by_name = {each.name: each for each in usable_feats if each.frees == name}
    if feat or not (feats_by_name and combatant.is_in_fight):
        return feat
    options = [build_feat_option(context.campaign, combatant, each) for each in feats_by_name.values()]
    return feats_by_name.get(form.select_option("feat", "Using", [Option("", "an action", short_name="no"), *options]))


def declare_action(
    context: GameContext, form: Form, character: Character, name: str, ask_action: ActionForm, feat: Feat | None = None
) -> ActionDeclaration:
    """Complete and submit `form`."""
    apply_action = ask_action(context, form, character)
    feat = ask_free_action_feat(context, form, character, name, feat)
    form.submit()
    return ActionDeclaration(character, apply_action, feat)


def resolve_action(context: GameContext, declaration: ActionDeclaration) -> None:
    character, apply_action, feat, action_count = declaration
    spend_actions(context, character, 0 if feat else action_count)
    if feat:
        activate_feat(context, character, feat, character)
    apply_action(context, character)


def spend_actions(context: GameContext, character: Character, action_count: int = 1) -> None:
    """Actions are counted only in a fight."""
    if not context.campaign.fight.round:
        context.require_able(character)
        return
    context.require_turn(character)
    combatant, name = get_combatant(context.campaign, character), character.name
    if action_count > (remaining := combatant.remaining_actions):
        rule, remedy = f"{name} has no action left this turn.", "Pass it with “next”."
        if remaining:
            rule, remedy = f"This takes {format_count(action_count, 'action')} and {name} has {remaining} left.", ""
        context.require_rule(False, rule, remedy, code="no_actions_left")
    context.campaign.set_state(character, combatant.state.spend_actions(action_count))


def find_restraint(campaign: GameState, character: Character) -> str:
    return next(
        (effect.label for effect in campaign.list_effects(character) if effect.modifiers.get("held", 0) > 0), ""
    )


def end_aim(context: GameContext, character: Character) -> None:
    end_condition(context, character, AIMING)


def apply_move(context: GameContext, character: Character) -> None:
    """On a map, it gives the distance for a later `move`."""
    combatant, restraint = get_combatant(context.campaign, character), find_restraint(context.campaign, character)
    context.require_rule(not restraint, f"{character.name} cannot Move while {restraint}.", code="cannot_move")
    distance = max(0, compute_move_distance(combatant.stats).total)
    distance_text = redact_text(character, f" up to {distance} m")
    origin = context.rulebook.get_setting_origin("move_metres", "house")
    context.log.add_message(character, " moves", distance_text, ".", origin=origin)
    context.campaign.set_state(character, replace(combatant.state, cover_rating=None))
    end_aim(context, character)
    if context.campaign.battle_map:
        grant_movement(context, character, distance)


def ask_draw(context: GameContext, form: Form, character: Character) -> ActionEffect:
    stats = get_combatant(context.campaign, character).stats
    weapons = {**stats.profile.weapons, stats.fists.name: stats.fists}
    tools = [name for name, item in stats.profile.items.items() if item.carried and name in stats.rulebook.gear]
    names = [name for name in (*weapons, *tools) if name != stats.weapon.name]
    if not names:
        remedy = "Buy something, or pull it with “bulk”."
        raise RuleError(f"{character.name} has nothing to draw.", remedy, code="nothing_to_draw")
    name = form.select_option("item", "Item", names)
    if name in weapons:
        return partial(draw_weapon, weapon=weapons[name])
    return partial(_log_action, text=f" takes out the {name}.")


def draw_weapon(context: GameContext, character: Character, weapon: Weapon) -> None:
    combatant = get_combatant(context.campaign, character)
    context.campaign.set_state(character, replace(combatant.state, wielded_weapon=weapon.name))
    is_unarmed = weapon is combatant.stats.fists
    context.log.add_message(character, " is empty-handed." if is_unarmed else f" draws the {weapon.name}.")


def ask_stand(context: GameContext, form: Form, character: Character) -> ActionEffect:
    if context.campaign.find_effect(character, KNOCKED_DOWN) is None:
        raise RuleError(f"{character.name} is not knocked down.", code="not_knocked_down")
    return apply_stand


def apply_stand(context: GameContext, character: Character) -> None:
    end_condition(context, character, KNOCKED_DOWN)


def ask_cover(context: GameContext, form: Form, character: Character) -> ActionEffect:
    """The field takes a cover rating, or the name of the largest size that the cover hides."""
    sizes = {name: size.modifier for name, size in context.rulebook.sizes.items()}
    return partial(
        _take_cover, rating=form.read_optional_number("cover", "Cover rating", -99, 99, 0, named_values=sizes)
    )


def _take_cover(context: GameContext, character: Character, rating: int | None) -> None:
    combatant = get_combatant(context.campaign, character)
    context.campaign.set_state(character, replace(combatant.state, cover_rating=rating))
    cover = combatant.get_cover(rating)
    text = f" takes cover: {'too small to help' if cover == 'none' else cover}."
    context.log.add_message(character, text, origin="house")


def apply_aim_or_focus(context: GameContext, character: Character, label: str) -> None:
    """Apply the condition `label`, which is `AIMING` or `FOCUSED`."""
    campaign, name = context.campaign, character.name
    is_panicked = get_combatant(campaign, character).stats.is_panicked
    context.require_rule(not is_panicked, f"{name} cannot Aim or Focus in a panic.", code="panicked")
    has_condition = campaign.find_effect(character, label)
    context.require_rule(not has_condition, f"{name} is already {label}; it does not stack.", code="does_not_stack")
    burn_pools(context, character, {"work": 1} if label == FOCUSED else {}, "Focus")
    effects.apply_effect(context, character, label, effects.expire_on_next_turn(campaign, character, "end"))


def ask_other_action(context: GameContext, form: Form, character: Character) -> ActionEffect:
    description = form.read_text("what", "Doing what")
    return partial(_log_action, text=f" acts: {description}" if description else " takes an action.")


def _log_action(context: GameContext, character: Character, text: str) -> None:
    context.log.add_message(character, text)
