"""Applying a rolled exchange to the attacker and the target."""

from functools import partial

from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.games.anima import action_economy, damage
from tableside.rules.games.anima.action_economy import OFF_BALANCE, ON_THE_DEFENSIVE, get_turn_state, set_turn_state
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.attack.resolution import AttackParameters
from tableside.rules.games.anima.attack.shields import damage_shield
from tableside.rules.games.anima.casting import zeon
from tableside.rules.games.anima.combatant import GameContext, get_combatant
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange
from tableside.rules.games.anima.equipment import UNARMED
from tableside.rules.serialization import replace


class AttackRolled(Event, frozen=True):
    attacker: Character
    target: Character
    parameters: AttackParameters
    margin: int

    def write_to(self, log: CommandLog) -> None:
        attacker, target, parameters, margin = self.attacker, self.target, self.parameters, self.margin
        redact = partial(redact_text, target if target.is_concealed else attacker)
        margin_text = redact(f" by {abs(margin)}" if margin else "")
        if margin <= 0:
            log.add_detail(attacker, " misses ", target, margin_text, ".")
            return
        percent, amount = parameters.compute_percent(margin), parameters.final_damage
        damage_text = f": {percent}% of {amount} against AT {parameters.defense.armor_type.total}" if amount else ""
        origin = log.campaign.rulebook.get_setting_origin("damage_rule", "public")
        log.add_detail(attacker, " hits ", target, margin_text, redact(damage_text), ".", origin=origin)


def apply_exchange(
    context: GameContext, declaration: AttackDeclaration, parameters: AttackParameters, exchange: Exchange
) -> None:
    attacker, (target,), option = declaration.attacker, declaration.targets, declaration.option
    if option.reach == "thrown" and not option.is_second_weapon:
        action_economy.wield_weapon(context, attacker, UNARMED)
    if exchange.fumble_level:
        set_turn_state(context, attacker, replace(get_turn_state(context, attacker), halt_reason=OFF_BALANCE))
        context.log.add_message(attacker, " fumbles, and loses this turn's active actions.", origin="public")
        return
    if exchange.kind == "short":
        context.log.add_message(attacker, f": {option.name} does not reach ", target, ".", origin="house")
        return
    if shield := parameters.defense.choice.option.shield:
        zeon.update_casting_turn(
            context, target, shield_count=get_turn_state(context, target).casting_turn.shield_count + 1
        )
        if exchange.kind == "breach":
            damage_shield(context, shield, parameters.shield_loss)
            parameters = parameters.apply_breach(exchange)
    context.emit_event(AttackRolled(attacker, target, parameters, exchange.margin))
    turn = get_turn_state(context, target)
    is_halted = exchange.margin > 0 and (shield is not None or not parameters.defense.has_damage_resistance)
    set_turn_state(context, target, turn.record_defense(ON_THE_DEFENSIVE if is_halted else ""))
    if exchange.margin <= 0:
        if shield:
            damage_shield(context, shield, parameters.shield_loss)
        return
    if not parameters.is_effective(exchange.margin):
        context.log.add_message(f"{option.name} is too weak to take effect.", origin="public")
    if loss := parameters.compute_life_loss(exchange.margin):
        context.explain_total("Damage", parameters.damage, attacker, target)
        context.explain_total("AT", parameters.defense.armor_type, attacker, target)
        damage.apply_wound(context, target, loss, declaration.aim, parameters.critical_bonus)
    is_newly_defensive = is_halted and context.campaign.fight.round and turn.halt_reason != ON_THE_DEFENSIVE
    if is_newly_defensive and get_combatant(context.campaign, target).status == "up":
        context.log.add_message(target, f" is {ON_THE_DEFENSIVE}.", origin="public")
