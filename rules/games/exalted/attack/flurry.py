"""The rules of the attacks that a Charm grants for one turn."""

from collections.abc import Sequence

from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.games.exalted import action_economy
from tableside.rules.games.exalted.attack.declaration import AttackDeclaration
from tableside.rules.games.exalted.attack.resolution import AttackProgress
from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.combatant import Combatant, GameContext, get_combatant
from tableside.rules.serialization import replace


def get_target_error(combatant: Combatant, target: Character) -> str:
    """Return why the current flurry cannot attack `target`, or "" if it can."""
    charm, flurry = combatant.flurry_charm, combatant.turn.flurry
    if charm and flurry and flurry.target_ids:
        if "one target" in charm.effects and target.id not in flurry.target_ids:
            return f"{charm.name} attacks only one target."
        if "different targets" in charm.effects and target.id in flurry.target_ids:
            return f"{charm.name} has already attacked {target.name}."
    return ""


def share_roll(declaration: AttackDeclaration, charm: KnownCharm, successes: int | None) -> AttackDeclaration:
    """Return `declaration` with the `successes` of the first attack's shared roll, if that was made."""
    if "one attack roll" in charm.effects:
        return replace(declaration, attack_successes=successes)
    return replace(declaration, defense_successes=successes) if "one defence roll" in charm.effects else declaration


def begin_attack(context: GameContext, declaration: AttackDeclaration) -> AttackDeclaration:
    """Refuse an attack that the current flurry does not allow. Return it with any shared roll."""
    attacker, (target,) = declaration.attacker, declaration.targets
    combatant = get_combatant(context.campaign, attacker)
    charm, flurry = combatant.flurry_charm, combatant.turn.flurry
    if not (charm and flurry):
        return declaration
    error_message = get_target_error(combatant, target)
    context.require_rule(not error_message, error_message, code="flurry_target")
    rule = f"{charm.name} grants only attacks with {charm.ability}."
    context.require_rule(declaration.purpose.accepts_charm(charm), rule, code="flurry_ability")
    if not flurry.target_ids:
        shared_roll = (
            "attack" if "one attack roll" in charm.effects else "defence" * ("one defence roll" in charm.effects)
        )
        return replace(declaration, shared_roll=shared_roll)
    if flurry.successes is not None:
        count_text = redact_text(attacker, f" (successes: {flurry.successes})")
        roll_name = "attack" if "one attack roll" in charm.effects else "defence"
        context.log.add_message(f"The first {roll_name} roll applies again", count_text, ".", origin=charm.origin)
    return share_roll(declaration, charm, flurry.successes)


def record_attack(
    context: GameContext, declaration: AttackDeclaration, step_results: Sequence[AttackProgress], is_hit: bool
) -> None:
    combatant = get_combatant(context.campaign, declaration.attacker)
    charm, turn = combatant.flurry_charm, combatant.turn
    if charm and turn.flurry and not declaration.is_free:
        shared = [each.shared_successes for each in step_results if each.shared_successes is not None]
        flurry = replace(
            turn.flurry,
            target_ids=(*turn.flurry.target_ids, declaration.targets[0].id),
            successes=shared[-1] if shared else turn.flurry.successes,
        )
        action_count = turn.declared_actions + (is_hit and "until a miss" in charm.effects)
        action_economy.set_turn(
            context, declaration.attacker, replace(turn, flurry=flurry, declared_actions=action_count)
        )
