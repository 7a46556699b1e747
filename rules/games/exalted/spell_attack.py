"""A spell's attack: one roll, then a separate defence and damage roll for each target."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackResolution, Continuation, RollRequest
from tableside.rules.games.exalted import action_economy
from tableside.rules.games.exalted.attack.declaration import PLAIN, AttackDeclaration, AttackOption
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration
from tableside.rules.games.exalted.attack.parameters import (
    build_attack_parameters,
    collect_wards,
    is_intangible,
    list_ward_penalties,
)
from tableside.rules.games.exalted.attack.resolution import AttackParameters, AttackProgress, StepResult
from tableside.rules.games.exalted.attack.sequence import ExaltedAttackRules, PaidAttack
from tableside.rules.games.exalted.combatant import GameContext, get_combatant
from tableside.rules.games.exalted.dice_terms import DicePool
from tableside.rules.games.exalted.roll_enhancements import NO_ENHANCEMENT, RollPurpose
from tableside.rules.games.exalted.schema import Weapon
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.powers.power_run import PowerRun

if TYPE_CHECKING:
    from tableside.rules.games.exalted.spell_definition import Strike


class _StrikeRules(ExaltedAttackRules):
    """One target's attack. Targets whose Charms leave the same pool share the roll in `successes_by_pool`."""

    def __init__(self, run: PowerRun, strike: Strike, successes_by_pool: dict[int, int]) -> None:
        super().__init__()
        self._run, self._strike, self._successes_by_pool = run, strike, successes_by_pool

    def pay_attack_cost(self, context: GameContext, attack: AttackDeclaration) -> PaidAttack:
        return PaidAttack(attack, get_combatant(context.campaign, attack.attacker), action_economy.NO_SPLIT_PENALTY)

    def build_resolution(
        self, context: GameContext, attack: PaidAttack, defenses: Sequence[DefenseDeclaration]
    ) -> tuple[AttackParameters, AttackResolution[AttackProgress]]:
        declaration, strike = attack.declaration, self._strike
        caster, (target,), weapon = declaration.attacker, declaration.targets, declaration.option.weapon
        stats, opponent = get_combatant(context.campaign, caster).stats, get_combatant(context.campaign, target)
        # Only the difficulty is that of a weapon attack: the caster's Strength and Charms do not apply.
        as_weapon = build_attack_parameters(stats, declaration, opponent.stats, defenses[0], attack.split_penalty, 0)
        removed_successes = max(1, as_weapon.difficulty.total if as_weapon.difficulty else 1) - 1
        is_untouchable = is_intangible(stats, opponent.stats, as_weapon.charms)
        penalties = list_ward_penalties(collect_wards(stats, opponent.stats, defenses[0]))
        total = stats.compute_pool(strike.attribute, strike.ability).add_modifiers(*penalties)
        pool = DicePool(
            total.total, None, max(0, self._run.evaluate_amount(strike.free_successes)), stats.profile.is_extra
        )

        def record_successes(successes: int) -> AttackProgress:
            self._successes_by_pool[total.total] = successes
            return AttackProgress(0 if is_untouchable else max(0, successes - removed_successes))

        shared_successes = self._successes_by_pool.get(total.total)

        def roll_attack(_: AttackProgress) -> StepResult:
            if shared_successes is not None:
                return record_successes(shared_successes)
            request = RollRequest(caster, weapon.name, pool, total)
            return Continuation(request, lambda result: record_successes(result.successes))

        parameters = AttackParameters(
            caster,
            stats,
            target,
            opponent.stats,
            PLAIN,
            sum_modifiers(Modifier(weapon.name, weapon.damage, weapon.origin)),
            weapon.harm,
            opponent.stats.compute_soak(weapon.harm, None, defenses[0].enhancement.charm_uses),
            defenses[0],
            roll_attack,
            opponent.temporary_health,
        )
        return parameters, parameters.resolution


def resolve_strike(run: PowerRun, strike: Strike, targets: Sequence[Character], damage: int) -> None:
    """To a defender it is a missile: a parry needs a stunt or a Charm, and a shield counts."""
    definition, campaign = run.definition, run.campaign
    successes_by_pool: dict[int, int] = {}
    weapon = Weapon(name=definition.name, damage=damage, harm=strike.damage_type, range=1, origin=definition.origin)
    purpose = RollPurpose("attack", strike.attribute, strike.ability)
    for target in targets:
        if not run.find_present(target) or run.context.game.get_status(campaign, target) == "dead":
            continue
        rules, health = _StrikeRules(run, strike, successes_by_pool), run.rules.get_remaining_health(campaign, target)
        attack = AttackDeclaration(
            run.user, (target,), AttackOption(weapon), purpose, NO_ENHANCEMENT, 1, None, is_free=True
        )
        run.begin_attack(target)
        result = rules.resolve_attack(run.context, attack)
        if result and result.hit_targets and run.find_present(target):
            run.record_hit(target, health - run.rules.get_remaining_health(campaign, target))
