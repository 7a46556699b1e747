"""The steps with which a defender's Charms answer an attack, before its damage."""

from collections.abc import Callable, Sequence

from tableside.rules.games.exalted import essence
from tableside.rules.games.exalted.attack.declaration import AttackDeclaration
from tableside.rules.games.exalted.attack.resolution import AttackParameters, AttackProgress
from tableside.rules.games.exalted.charms import CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import GameContext, get_combatant
from tableside.rules.games.exalted.operations import NET, RAW, Counter
from tableside.rules.powers import usage
from tableside.rules.powers.amounts import DAMAGE
from tableside.rules.powers.model import Step


def _list_due_steps(use: CharmUse, attack: AttackDeclaration, parameters: AttackParameters, is_hit: bool) -> list[Step]:
    is_hand_to_hand = not (attack.option.weapon.range or attack.yards > 1)
    can_counter = is_hand_to_hand and not attack.is_free and parameters.target_stats.find_charm_weapon(use.charm)
    return [
        reaction.step
        for reaction in use.charm.reactions
        if (is_hit if reaction.needs_hit else is_hand_to_hand)
        and (can_counter or not isinstance(reaction.step.operation, Counter))
    ]


def run_reactions(
    context: GameContext,
    attack: AttackDeclaration,
    parameters: AttackParameters,
    step_results: Sequence[AttackProgress],
    resolve_counter: Callable[[KnownCharm, int], object],
) -> None:
    """A Charm that only reacts is paid for here, and only if a step is due."""
    defender, enhancement = parameters.target, parameters.defense.enhancement
    net_successes = step_results[len(parameters.defense.options)].net_successes
    for use in parameters.target_stats.list_charm_uses("reaction", enhancement.charm_uses):
        steps = _list_due_steps(use, attack, parameters, net_successes > 0)
        if not steps or get_combatant(context.campaign, defender).status != "up":
            continue
        is_unpaid = use.charm.effects == {"reaction"} or not step_results[0].net_successes
        if is_unpaid and use in enhancement.charm_uses:
            essence.pay_charms(context, defender, [use], enhancement.mote_source)
        run = usage.create_run(context, usage.PowerDeclaration(defender, use.charm.definition, (), use.units), use)
        run.set_variable(NET, parameters.count_net_successes(net_successes))
        run.set_variable(RAW, parameters.compute_raw_damage(net_successes) if net_successes else 0)
        run.set_variable(DAMAGE, step_results[-1].levels)
        for step in steps:
            if not isinstance(step.operation, Counter):
                run.run_steps([step], [attack.attacker if step.recipient == "target" else defender])
            elif context.game.get_status(context.campaign, attack.attacker) == "up":
                resolve_counter(use.charm, run.evaluate_amount(step.operation.amount))
