"""Choosing a defence and its Charm."""

from collections.abc import Sequence
from functools import lru_cache

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.games.exalted.attack.declaration import IncomingAttack
from tableside.rules.games.exalted.attack.defense import (
    NO_DEFENSE,
    DefenseDeclaration,
    DefenseOption,
    get_default_option,
    list_defense_options,
)
from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.combatant import Combatant, CombatStats, GameState, get_combatant
from tableside.rules.games.exalted.tactics import charm_budget
from tableside.rules.games.exalted.tactics.charm_budget import CharmUses


@lru_cache(RULE_CACHE_SIZE)
def _choose_paid_option(
    stats: CombatStats, options: tuple[DefenseOption, ...], is_hurt: bool, should_abort: bool
) -> DefenseOption:
    """Return the defence of a character that has no free one."""

    def score_option(option: DefenseOption) -> int:
        if option.defense_type == "perfect":  # one that costs health is the last resort
            is_costly = option.charm and option.charm.get_use().health
            return 0 if not is_hurt else int(stats.remaining_levels > 2) if is_costly else 99
        return 0 if option.defense_type == "parry" and stats.weapon.natural else option.compute_pool(stats).total

    if charm_options := [each for each in options if each.charm and not each.needs_stunt and score_option(each) > 0]:
        return max(charm_options, key=score_option)
    aborts = [option for option in options if option.cost == "abort" and option.defense_type == "dodge"]
    return aborts[0] if should_abort and aborts else get_default_option(options, stats)


@lru_cache(RULE_CACHE_SIZE)
def _build_defense(stats: CombatStats, option: DefenseOption, uses: CharmUses) -> DefenseDeclaration:
    enhancement = charm_budget.build_enhancement(stats, option.build_roll_purpose(stats), uses)
    return DefenseDeclaration(() if option is NO_DEFENSE else (option,), enhancement)


@lru_cache(RULE_CACHE_SIZE)
def _list_helpful_charms(
    stats: CombatStats, option: DefenseOption, incoming: IncomingAttack, is_unhurt: bool
) -> Sequence[KnownCharm]:
    """Return the Charms that add dice to `option`, soak `incoming` or react to it. An armed attack counts as lethal."""
    profile, purpose = stats.profile, option.build_roll_purpose(stats)
    charms = charm_budget.list_charms_by_priority(
        profile, purpose, ("dice",) if option.is_rolled and not is_unhurt else ()
    )
    effects = {"soak", "attacker dice", "attacker successes", "lethal soak" if incoming.is_armed else "bashing soak"}
    protective_charms = [
        charm
        for charm in charm_budget.list_offered_charms(profile, purpose)
        if charm.effects & effects or (charm.reactions and not incoming.is_ranged and stats.find_charm_weapon(charm))
    ]
    return [*charms, *protective_charms] if charm_budget.list_written_charms(profile) else charms


def _find_forewarned_defense(combatant: Combatant, options: Sequence[DefenseOption]) -> DefenseDeclaration | None:
    """Return the best dodge or parry with a Charm that cancels the ambush. An abort is the last resort."""
    stats, purpose = combatant.stats, NO_DEFENSE.build_roll_purpose(combatant.stats)
    charms = [
        each for each in charm_budget.list_offered_charms(stats.profile, purpose) if "ignore ambush" in each.effects
    ]
    uses = charm_budget.plan_first_use(combatant, charms, purpose)
    options = [option for option in options if option.is_rolled and not (option.charm or option.needs_stunt)]
    if not (uses and options):
        return None
    best = max(options, key=lambda option: (option.cost != "abort", option.compute_pool(stats, uses).total))
    return _build_defense(stats, best, uses)


def choose_defense(
    tactics: AnyTactics, campaign: GameState, defender: Character, incoming: IncomingAttack
) -> DefenseDeclaration:
    combatant = get_combatant(campaign, defender)
    stats, options = combatant.stats, list_defense_options(combatant, incoming)
    if (option := options[0]) is NO_DEFENSE:
        if incoming.is_unseen and (defense := _find_forewarned_defense(combatant, options)):
            return defense
        is_hurt = tactics.is_hurt(campaign, defender)
        should_abort = is_hurt and not stats.profile.is_extra and tactics.has_allies(campaign, defender)
        option = _choose_paid_option(stats, options, is_hurt, should_abort)
    uses: CharmUses = ()
    if charm := option.charm:
        uses = charm_budget.plan_uses(combatant, (charm,), option.build_roll_purpose(stats)) if charm.has_units else ()
        uses = uses or (charm.get_use(),)
    elif stats.profile.charms and combatant.status == "up":
        charms = _list_helpful_charms(stats, option, incoming, not combatant.state.marked_count)
        uses = charm_budget.plan_first_use(combatant, charms, option.build_roll_purpose(stats)) if charms else ()
    return _build_defense(stats, option, uses)
