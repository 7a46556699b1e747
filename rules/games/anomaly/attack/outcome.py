"""Applying a rolled attack: damage, Rattled, Impact feats and panic."""

from tableside.rules.engine import effects
from tableside.rules.games.anomaly import damage
from tableside.rules.games.anomaly.attack.resolution import AttackParameters, HitResult
from tableside.rules.games.anomaly.combatant import AIMING, RATTLED, GameContext, get_combatant
from tableside.rules.games.anomaly.feats import compute_feat_cost, pay_for_feat
from tableside.rules.serialization import replace


def apply_hit_result(context: GameContext, parameters: AttackParameters, result: HitResult) -> None:
    campaign, attacker, target = context.campaign, parameters.attack.character, parameters.defense.character
    if parameters.is_ranged:
        damage.end_condition(context, attacker, AIMING)
    context.log.add_detail(attacker, " hits " if result.is_hit else " misses ", target, ".")
    if result.is_hit:
        damage.apply_wound(context, target, result.damage)
    if get_combatant(campaign, target).status != "up":
        return
    if result.is_rattling:
        effects.apply_effect(context, target, RATTLED, effects.expire_on_next_turn(campaign, target, "end"))
    if triggered_feats := parameters.list_triggered_feats(result):
        owner, victim = (attacker, target) if result.is_hit else (target, attacker)
        *_, used_feats = parameters.compute_resulting_combatants(result)
        for feat in used_feats:
            # The steps of an earlier feat may have drained the pools.
            if not get_combatant(campaign, owner).can_use_feat(feat, compute_feat_cost(campaign, owner, feat)):
                continue
            run = pay_for_feat(context, owner, feat)
            if result.is_hit:
                run.record_hit(victim, result.damage)
            run.run_steps(run.definition.steps, [victim])
        if unused_impacts := tuple((feat.name, victim.id) for feat in triggered_feats if feat not in used_feats):
            campaign.set_state(owner, replace(campaign.get_state(owner), triggered_impacts=unused_impacts))
    damage.check_panic(context, target, parameters.defender)
