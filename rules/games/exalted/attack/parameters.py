"""Deriving an attack's rolls, difficulty and damage from its declaration."""

from functools import lru_cache

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.prompts import Continuation, RollRequest
from tableside.rules.games.exalted import charm_gear, roll_enhancements
from tableside.rules.games.exalted.attack.declaration import CHARGE, CRUSH, PULLED, UNSEEN, AttackDeclaration, Maneuver
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration, is_forewarned
from tableside.rules.games.exalted.attack.resolution import AttackParameters, AttackProgress, AttackStep, get_net_floor
from tableside.rules.games.exalted.charms import NO_CHARMS, AppliedCharms
from tableside.rules.games.exalted.combatant import IMMATERIAL, TERRIFYING, CombatStats
from tableside.rules.games.exalted.dice_terms import PoolResult
from tableside.rules.games.exalted.map_rules import RANGE_BANDS
from tableside.rules.games.exalted.schema import DamageType
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

RANGE_PENALTY = RIDER_PENALTY = TERROR_PENALTY = 2


@lru_cache(RULE_CACHE_SIZE)
def compute_difficulty(
    target_stats: CombatStats,
    declaration: AttackDeclaration,
    charms: AppliedCharms = NO_CHARMS,
    wards: tuple[Modifier, ...] = (),
) -> ModifierTotal:
    """Return the attack's difficulty. Each point above 1 subtracts a success. `wards` are from the target's Charms."""
    is_ranged, cover = bool(declaration.option.weapon.range), target_stats.rulebook.cover
    names = [name for name in declaration.situation if name in cover and f"ignore {name}" not in charms]
    cover_sources = [target_stats.profile.shield, *[cover[name] for name in names]]
    return sum_modifiers(
        Modifier("base", 1),
        Modifier(declaration.maneuver.name, declaration.maneuver.success_penalty * (2 if is_ranged else 1), "text"),
        Modifier(PULLED, int(PULLED in declaration.situation), "public"),
        *[
            Modifier(source.name, source.ranged if is_ranged else source.melee, source.origin)
            for source in cover_sources
        ],
        *target_stats.list_effect_modifiers("cover"),
        *wards,
    )


@lru_cache(RULE_CACHE_SIZE)
def build_attack_roll(
    stats: CombatStats, declaration: AttackDeclaration, difficulty: int, *modifiers: Modifier
) -> RollRequest[PoolResult]:
    weapon = declaration.option.weapon
    if declaration.base_pool:
        total = sum_modifiers(declaration.base_pool, *stats.list_roll_modifiers("attack", "physical"))
    else:
        total = stats.compute_attack_pool(weapon, declaration.purpose.attribute, declaration.purpose.ability)
    total = total.add_modifiers(
        Modifier("off hand", -declaration.option.is_off_hand, "public"), *modifiers, declaration.modifier
    )
    term, total = roll_enhancements.build_enhanced_pool(
        stats, total, declaration.purpose, declaration.enhancement, difficulty
    )
    if 0 < weapon.range < declaration.yards and "ignore range" not in declaration.collect_charms(stats):
        bands = min(RANGE_BANDS - 1, (declaration.yards - 1) // weapon.range)
        penalty = min(bands * RANGE_PENALTY, max(0, total.total - 1))
        total = total.add_modifiers(Modifier("range", -penalty, "public"))
        term = replace(term, size=total.total)
    label, target = declaration.name, declaration.targets[0]
    return RollRequest(declaration.attacker, label, term, total, f"difficulty {difficulty}", target)


@lru_cache(RULE_CACHE_SIZE)
def _compute_damage(stats: CombatStats, declaration: AttackDeclaration) -> tuple[ModifierTotal, DamageType]:
    weapon, charms = declaration.option.weapon, declaration.collect_charms(stats)
    damage_type = (declaration.arrow or weapon).harm
    if declaration.maneuver.is_unarmed:
        total, damage_type = (compute_unarmed_damage(stats, declaration.maneuver), "bashing")
    elif charms.uses and (replacement := charm_gear.find_weapon_damage(charms)):
        total, damage_type = sum_modifiers(Modifier("Strength", stats["Strength"]), replacement[0]), replacement[1]
    elif declaration.maneuver is CHARGE:
        total = stats.compute_damage(replace(weapon, name=f"charging {weapon.name}", damage=weapon.charge))
    else:
        total = stats.compute_damage(weapon, declaration.arrow)
    total, damage_type = apply_damage_charms(stats, charms, total, damage_type)
    return total, "bashing" if PULLED in declaration.situation else damage_type


def compute_unarmed_damage(stats: CombatStats, maneuver: Maneuver) -> ModifierTotal:
    bonus = Modifier(maneuver.name, maneuver.strength_bonus or 0, "public" if maneuver is CRUSH else "text")
    return sum_modifiers(Modifier("Strength", stats["Strength"]), bonus)


def apply_damage_charms(
    stats: CombatStats, charms: AppliedCharms, total: ModifierTotal, damage_type: DamageType
) -> tuple[ModifierTotal, DamageType]:
    """Return the base damage `total` and its type, after `charms` and the attacker's effects."""
    if "ignore strength" in charms:
        total = ModifierTotal(tuple([part for part in total.parts if part.reason != "Strength"]))
    if "deal aggravated" in charms:
        damage_type = "aggravated"
    elif "deal lethal" in charms and damage_type == "bashing":
        damage_type = "lethal"
    elif "deal bashing" in charms:
        damage_type = "bashing"
    return total.add_modifiers(*charms.list_bonuses("damage"), *stats.list_effect_modifiers("damage")), damage_type


def collect_wards(stats: CombatStats, target_stats: CombatStats, defense: DefenseDeclaration) -> AppliedCharms:
    """Return the Charms that the target has in force against an attacker with `stats`."""
    if not (uses := target_stats.list_uses_in_force(defense.enhancement.charm_uses)):
        return NO_CHARMS
    return AppliedCharms(
        use.apply_conditions(target_stats.list_conditions(stats)) if use.charm.conditions else use for use in uses
    )


def list_ward_penalties(wards: AppliedCharms) -> list[Modifier]:
    return [replace(bonus, amount=-bonus.amount) for bonus in wards.list_bonuses("attacker dice")]


@lru_cache(RULE_CACHE_SIZE)
def build_attack_parameters(
    stats: CombatStats,
    declaration: AttackDeclaration,
    target_stats: CombatStats,
    defense: DefenseDeclaration,
    split_penalty: Modifier,
    temporary_health: int,
) -> AttackParameters:
    uses = defense.enhancement.charm_uses
    is_aware = UNSEEN in declaration.situation and is_forewarned(target_stats, uses)
    declaration = declaration.add_conditions(stats, target_stats, is_aware)
    charms, wards = declaration.collect_charms(stats), collect_wards(stats, target_stats, defense)
    damage_total, damage_type = _compute_damage(stats, declaration)
    ignores_armor = stats.attack_flags.ignores_armor or "ignore armor" in charms
    soak = target_stats.compute_soak(damage_type, declaration.arrow, uses, ignores_armor)
    difficulty = compute_difficulty(target_stats, declaration, charms, tuple(wards.list_bonuses("attacker successes")))
    attack_step = _build_attack_step(
        stats, declaration, target_stats, max(1, difficulty.total), split_penalty, *list_ward_penalties(wards)
    )
    return AttackParameters(
        declaration.attacker,
        stats,
        declaration.targets[0],
        target_stats,
        declaration.maneuver,
        damage_total,
        damage_type,
        soak,
        defense,
        attack_step,
        temporary_health,
        charms,
        difficulty,
        declaration.shared_roll == "defence",
    )


def is_intangible(stats: CombatStats, target_stats: CombatStats, charms: AppliedCharms) -> bool:
    """Return whether an attacker with `stats` and `charms` cannot touch the target."""
    is_immaterial = IMMATERIAL in target_stats.effect_labels
    return is_immaterial and IMMATERIAL not in stats.effect_labels and "ignore immaterial" not in charms


def _build_attack_step(
    stats: CombatStats, declaration: AttackDeclaration, target_stats: CombatStats, difficulty: int, *penalties: Modifier
) -> AttackStep:
    """Return the attack roll. A mortal who attacks a Terrifying target rolls Valor first."""
    weapon = declaration.option.weapon
    is_outreached = target_stats.roll_state.mount and not (stats.roll_state.mount or weapon.long or weapon.range)
    reach_penalty = Modifier("on foot against a rider", -RIDER_PENALTY if is_outreached else 0, "text")
    charms, records_roll = declaration.collect_charms(stats), declaration.shared_roll == "attack"
    removed_count, floor = (
        difficulty - 1 + (declaration.defense_successes or 0),
        get_net_floor(declaration.maneuver, charms),
    )

    def count_successes(successes: int) -> AttackProgress:
        net_successes = max(0, successes - removed_count) + floor
        return AttackProgress(net_successes, shared_successes=successes if records_roll else None)

    def build_step(*modifiers: Modifier) -> AttackStep:
        roll = build_attack_roll(stats, declaration, difficulty, *penalties, reach_penalty, *modifiers)
        return lambda _: Continuation(roll, lambda result: count_successes(result.successes))

    if is_intangible(stats, target_stats, charms):
        return lambda _: AttackProgress()
    if (shared_successes := declaration.attack_successes) is not None:
        return lambda _: count_successes(shared_successes)
    if stats.is_exalted or TERRIFYING not in target_stats.effect_labels:
        return build_step()
    normal_step, terrified_step = (build_step(), build_step(Modifier("terror", -TERROR_PENALTY, "public")))
    valor_roll = stats.build_check(declaration.attacker, "Valor", stats.compute_pool("Valor"))
    return lambda progress: Continuation(
        valor_roll, lambda result: (normal_step if result.successes else terrified_step)(progress)
    )
