"""The `attack` command: one attacker, or several who each spend their turn on the same targets."""

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine import turn_order
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.log_entry import RedactedText, is_amount_roll
from tableside.rules.engine.tactics import OPPOSING_SIDES
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.text import normalize_name


def run_attack(context: AnyContext) -> None:
    if _names_group(context, context.command.arguments.get("by", "")):
        _run_group_attack(context)
    else:
        context.game.run_attack(context)


def _is_pattern(text: str) -> bool:
    return "*" in text or normalize_name(text) in OPPOSING_SIDES


def _names_group(context: AnyContext, text: str) -> bool:
    """Return whether `text` is a list or a pattern, and not one character's name."""
    if not ("," in text or _is_pattern(text)):
        return False
    try:
        context.permissions.find_character(text)
    except RuleError:
        return True
    return False


def _find_obstacle(context: AnyContext, character: Character) -> str:
    """Return why `character` cannot take a turn now, or ""."""
    campaign = context.campaign
    if not campaign.get_slot(character):
        return "is not in the fight"
    if (status := context.game.get_status(campaign, character)) != "up":
        return f"is {status}"
    return "has already had a turn this round" if character.id in campaign.fight.finished_ids else ""


def _select_attackers(context: AnyContext, form: Form) -> list[Character]:
    """A pattern selects only those who can act, whereas a list that names another is refused."""
    candidates = context.campaign.list_participants()
    if _is_pattern(context.command.arguments["by"]):
        candidates = [character for character in candidates if not _find_obstacle(context, character)]
    attackers = form.select_characters("by", "Attackers", candidates)
    for attacker in attackers:
        if obstacle := _find_obstacle(context, attacker):
            raise RuleError(f"{attacker.name} {obstacle}.", "Leave them out of by=.", code="cannot_act")
    return sorted(attackers, key=lambda attacker: attacker.id != context.campaign.fight.active_id)


def _run_group_attack(context: AnyContext) -> None:
    campaign, game = context.campaign, context.game
    if not context.seat.is_gm:
        raise RuleError("Only the GM can make several attack at once.", "Name one with by=.", code="gm_only")
    turn_order.require_fight(campaign)
    with context.prompter.open_form("group", "Attack together, as the turn of each") as form:
        attackers = _select_attackers(context, form)
        targets = select_opponents(form, attackers[0])
        arguments = {}
        if campaign.battle_map and form.read_flag("approach", "Approach", not context.command.skip_first_form):
            arguments["approach"] = "yes"
        form.move_field_to_end("by")
    if both := [target for target in targets if target in attackers]:
        raise RuleError(f"{both[0].name} is both attacker and target.", "Choose another target.", code="self_target")
    statuses = {target.id: game.get_status(campaign, target) for target in targets}
    violations: list[RuleViolation | None] = []
    for index, attacker in enumerate(attackers):
        targets = [
            target
            for target in filter(campaign.get_slot, targets)
            if game.get_status(campaign, target) in ("up", statuses[target.id])
        ]
        if not targets:
            context.log.add_message("No target is left for ", attackers[index:], ", who can still act.")
            break
        if not _find_obstacle(context, attacker):
            violations.append(_take_attack_turn(context, attacker, targets, arguments))
    if violations and all(violations) and (first_violation := violations[0]):
        raise first_violation
    if not campaign.fight.active_id:
        turn_order.pass_turn(context)


def _take_attack_turn(
    context: AnyContext, attacker: Character, targets: list[Character], arguments: dict[str, str]
) -> RuleViolation | None:
    """Return the violation if a rule, such as reloading, forbids the attack. The turn ends either way."""
    campaign, violation = context.campaign, None
    if campaign.fight.active_id != attacker.id:
        turn_order.interrupt_turn(context, attacker)
    if _find_obstacle(context, attacker) or not context.game.has_actions(campaign, attacker):
        context.log.add_message(attacker, " cannot attack.")
    elif violation := _attempt_attack(context, arguments | {"target": ",".join(target.id for target in targets)}):
        context.log.add_message(attacker, " cannot attack.", RedactedText(f" {violation}"))
    if campaign.fight.active_id == attacker.id:
        turn_order.finish_turn(context, attacker)
    return violation


def _attempt_attack(context: AnyContext, arguments: dict[str, str]) -> RuleViolation | None:
    part_count = len(context.log.parts)
    try:
        with context.prompter.reuse_arguments(arguments, ("by", "approach")):
            context.game.run_attack(context)
    except RuleViolation as violation:
        if not all(map(is_amount_roll, context.log.parts[part_count:])):
            raise  # the attack had begun
        return violation
    context.finish_action()
    return None
