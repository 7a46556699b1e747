"""Choosing the targets of an attack."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import apply_reach, get_weapon_reach
lazy from tableside.rules.engine.battlefield import Battlefield


def _mark_allies(form: Form, ally_ids: set[str]) -> None:
    field = form.fields[-1]
    options = [
        replace(each, hint=f"{each.hint} ally".strip()) if each.id in ally_ids else each for each in field.options
    ]
    form.fields[-1] = replace(field, options=options)


def list_side_targets(form: Form, user: Character, targets_allies: bool) -> tuple[list[Character], list[Character]]:
    """Return the visible characters with the targeted side first, and those of that side whom a power can affect."""
    campaign, seat = form.campaign, form.prompter.permissions.seat
    nearby = [
        each for each in campaign.list_participants() or campaign.list_characters() if campaign.is_visible(each, seat)
    ]
    candidates = sorted(
        nearby if user in nearby else [user, *nearby], key=lambda each: (each.side == user.side) != targets_allies
    )
    statuses = ("up", "down") if targets_allies else ("up",)
    return candidates, [
        each
        for each in candidates
        if (each.side == user.side) == targets_allies and campaign.game.get_status(campaign, each) in statuses
    ]


def select_opponents(form: Form, attacker: Character, max_count: int | None = None) -> list[Character]:
    """Add the target field. Standing enemies come first, so that they get the low option numbers."""
    campaign, seat = form.campaign, form.prompter.permissions.seat
    visible = [each for each in campaign.list_participants() if campaign.is_visible(each, seat)]
    visible = visible or [each for each in campaign.list_characters() if campaign.is_visible(each, seat)]
    ranks = {
        each.id: (campaign.game.get_status(campaign, each) != "up", each.side == attacker.side) for each in visible
    }
    if campaign.battle_map:
        visible = Battlefield(campaign, seat).sort_by_distance(attacker, visible)
    candidates = sorted((each for each in visible if each.id != attacker.id), key=lambda each: ranks[each.id])
    focused = [each for each in candidates if each.id in form.prompter.command.focus_ids and not any(ranks[each.id])]
    if max_count == 1:
        targets = [form.select_character(candidates=candidates, default=next(iter(focused or candidates), None))]
    else:
        targets = form.select_characters(candidates=candidates, default=focused or candidates[:1], max_count=max_count)
    _mark_allies(form, {each.id for each in candidates if each.side == attacker.side})
    if targets[0].side == attacker.side and not form.prompter.command.skip_first_form:
        form.add_warning(f"{seat.get_display_name(targets[0])} is on the same side.")
    if campaign.battle_map and campaign.game.map_rules.has_single_reach and form.name == "attack":
        return apply_reach(form, attacker, targets, get_weapon_reach(campaign, attacker))
    return targets
