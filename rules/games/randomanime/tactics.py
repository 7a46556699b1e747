"""RandomAnime's choices, for the forecast and `auto`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import PlannedAction, Tactics
from tableside.rules.games.randomanime import commands, equipment, powers
from tableside.rules.games.randomanime.action_economy import find_restraint
from tableside.rules.games.randomanime.attack.declaration import (
    AttackDeclaration,
    AttackOption,
    AttackSpec,
    list_attack_options,
)
from tableside.rules.games.randomanime.attack.defense import (
    DefenseOption,
    DefenseRequest,
    is_unaware_of,
    list_defense_options,
)
from tableside.rules.games.randomanime.attack.resolution import build_attack_parameters
from tableside.rules.games.randomanime.attack.sequence import resolve_attacks
from tableside.rules.games.randomanime.combatant import Combatant, CombatStats, GameState, get_combatant
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.health import Health
from tableside.rules.games.randomanime.instants import list_available_instants
from tableside.rules.games.randomanime.profile import Profile
from tableside.rules.games.randomanime.schema import Gimmick, Rules
from tableside.rules.games.randomanime.state import State
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import PowerDefinition, Step
from tableside.rules.powers.operations import DealDamage
from tableside.rules.powers.power_rules import AnyPowerRules, get_power_rules
from tableside.rules.powers.tactics import MAX_TARGETS_IN_AREA, choose_power
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.charges import has_charge_run
lazy from tableside.rules.combat.reach import select_reachable

_HP_PER_WOUND = 5
_NO_COUNTS: frozendict[str, int] = frozendict()

type _Action = PlannedAction[Rules, State, Profile]


class _AttackCandidate(NamedTuple):
    expected_damage: float
    """The sum over the turn's attacks and their targets."""
    spec: AttackSpec
    action_count: int
    instants: tuple[Gimmick, ...]
    target_count: int


@lru_cache(RULE_CACHE_SIZE)
def _compute_result_chances(check: Check) -> dict[int, float]:
    """Map each Result of a successful `check` to its chance."""
    chances: defaultdict[int, float] = defaultdict(float)
    for final_total, chance in check.compute_chances().items():
        if (result := check.compute_result(final_total)) is not None:
            chances[result] += chance
    return chances


@lru_cache(RULE_CACHE_SIZE)
def _compute_expected_damage(stats: CombatStats, target_stats: CombatStats, spec: AttackSpec, is_flat: bool) -> float:
    """Return the mean net damage against the best free defence, counting a Wound as `_HP_PER_WOUND`."""
    defense = list_defense_options(target_stats, spec.option.is_melee, is_flat)[0]
    parameters = build_attack_parameters(stats, target_stats, spec, defense)
    weighted_damages = []
    for result, chance in _compute_result_chances(parameters.check).items():
        damage, wounds, temporary_wounds = (amount or 0 for amount in parameters.compute_injury(result))
        weighted_damages.append(chance * (damage + _HP_PER_WOUND * (wounds + temporary_wounds)))
    return sum(weighted_damages)


def _count_declared_actions(combatant: Combatant) -> int:
    """Return 0 if a Full action is possible. An extra action is planned as one Standard action."""
    state = combatant.state
    return state.declared_actions if state.remaining_actions or combatant.stats.has_heavy_weapon else 1


def _can_use_gimmick(stats: CombatStats, gimmick: Gimmick, mp: int, declared_actions: int) -> bool:
    has_action = gimmick.action != "F" or not declared_actions
    return has_action and gimmick.mp <= mp and stats.is_gimmick_enabled(gimmick) and not stats.has_heavy_weapon


def _can_revive(gimmick: Gimmick, health: Health) -> bool:
    has_hp = health.hp or gimmick.difficulty or gimmick.heals_all
    return bool(has_hp and (health.wound_points or gimmick.heals_wounds or gimmick.clears_temporary))


def _can_attack(stats: CombatStats, option: AttackOption, mp: int, declared_actions: int) -> bool:
    if option.requires_draw or option.is_thrown or stats.is_unloaded(option.weapon):
        return False
    if option.gimmick:
        has_weapon = stats.meets_weapon_requirement(option.gimmick, option.weapon)
        return has_weapon and _can_use_gimmick(stats, option.gimmick, mp, declared_actions)
    has_action = option.action_type == "S" or not declared_actions
    return has_action and (not stats.has_heavy_weapon or option.weapon is stats.weapon)


def _select_instants(stats: CombatStats, option: AttackOption, mp: int) -> Iterator[Gimmick]:
    """Yield the Instants that improve an attack with `option`, up to a total cost of `mp`."""
    for instant in list_available_instants(stats):
        improves_attack = instant.wounds or not instant.modifiers.keys().isdisjoint(("damage", "strike", "at"))
        is_usable = stats.is_gimmick_enabled(instant) and stats.meets_weapon_requirement(instant, option.weapon)
        if improves_attack and is_usable and not instant.steps and instant.mp <= mp:
            mp -= instant.mp
            yield instant


@lru_cache(RULE_CACHE_SIZE)
def _find_best_attack(
    rules: AnyPowerRules,
    stats: CombatStats,
    mp: int,
    declared_actions: int,
    target_stats: CombatStats,
    is_flat: bool,
    enemy_count: int,
    target_counts: frozendict[str, int],
) -> _AttackCandidate | None:
    """`target_counts` has, by name, the targets that each attack on several would get on a map."""
    candidates = []
    for option in list_attack_options(rules, stats, mp):
        if (option.gimmick and option.gimmick.steps) or not _can_attack(stats, option, mp, declared_actions):
            continue
        cost = option.compute_max_mp(mp)
        target_count = target_counts.get(option.name, min(enemy_count, option.max_targets or MAX_TARGETS_IN_AREA))
        if not target_count:
            continue
        max_actions = stats.settings.max_standard_actions if option.is_repeatable else 1
        for action_count in [declared_actions] if declared_actions else range(1, max_actions + 1):
            attack_count = 1 if declared_actions else action_count
            if cost * attack_count > mp:
                break
            instants = tuple(_select_instants(stats, option, mp - cost * attack_count))
            penalty = stats.compute_multiple_action_penalty(action_count)
            first_spec = AttackSpec(option, cost, attack_modifiers=(penalty,), instants=instants)
            first_damage = _compute_expected_damage(stats, target_stats, first_spec, is_flat)
            later_damage = _compute_expected_damage(stats, target_stats, first_spec.build_follow_up(), is_flat)
            damage = target_count * (first_damage + later_damage * (attack_count - 1))
            candidates.append(_AttackCandidate(damage, AttackSpec(option, cost), action_count, instants, target_count))
    return max(candidates, key=lambda candidate: candidate.expected_damage, default=None)


def _add_attack_damage(
    definition: PowerDefinition, stats: CombatStats, opponent: Combatant, spec: AttackSpec | None
) -> PowerDefinition:
    """Return `definition` with the mean damage of its attack `spec` as a step, which `choose_power` can value."""
    if spec is None:
        return definition
    damage = build_constant(round(_compute_expected_damage(stats, opponent.stats, spec, False)))
    return replace(definition, steps=(Step(DealDamage(amount=damage)), *definition.steps))


def _is_daily_limit_reached(
    campaign: GameState, character: Character, gimmick: Gimmick, targets: Sequence[Character]
) -> bool:
    holders = powers.list_daily_limit_holders(character, gimmick, targets)
    return any(gimmick.name in campaign.get_state(holder).used_daily_gimmicks for holder in holders)


def _plan_stand_or_reload(campaign: GameState, character: Character) -> _Action | None:
    stats = get_combatant(campaign, character).stats
    is_prone = campaign.find_effect(character, "Prone")
    if stats.has_heavy_weapon or not (is_prone or stats.is_unloaded(stats.weapon)):
        return None
    effect = commands.end_prone if is_prone else equipment.reload_weapon
    declaration = commands.StandardActionDeclaration(character, effect, min(2, stats.settings.max_standard_actions))
    return partial(commands.resolve_standard_action, declaration=declaration)


class RandomAnimeTactics(Tactics[Rules, State, Profile]):
    omissions = "charges without a map, trips, thrown weapons and changes of weapon"

    def plan_turn(self, campaign: GameState, character: Character) -> Iterator[_Action]:
        for gimmick in campaign.get_profile(character).list_gimmicks("I", "N"):
            if gimmick.steps and (action := self._plan_step_gimmick(campaign, character, [gimmick], 0)):
                yield action
        while campaign.get_state(character).has_actions:
            action = self._plan_revival(campaign, character) or _plan_stand_or_reload(campaign, character)
            if not (action := action or self._plan_attack(campaign, character)):
                return
            yield action

    def _plan_revival(self, campaign: GameState, character: Character) -> _Action | None:
        """Return the cheapest gimmick that can wake the first fallen ally whom any gimmick can wake."""
        combatant = get_combatant(campaign, character)
        gimmicks = [
            gimmick
            for gimmick in combatant.profile.list_gimmicks("S", "F")
            if gimmick.aids == "anyone"
            and not (gimmick.attack or gimmick.hides or gimmick.steps)
            and _can_use_gimmick(combatant.stats, gimmick, combatant.mp, _count_declared_actions(combatant))
        ]
        for ally in self.list_fallen_allies(campaign, character) if gimmicks else ():
            for gimmick in sorted(gimmicks, key=lambda gimmick: gimmick.mp):
                is_single_target = gimmick.targets or gimmick.daily == "target"
                targets = [ally] if is_single_target else powers.list_living_allies(campaign, character)
                is_used = _is_daily_limit_reached(campaign, character, gimmick, targets)
                if not is_used and _can_revive(gimmick, get_combatant(campaign, ally).health):
                    condition = next(iter(powers.list_removable_conditions(campaign, character, gimmick)), "")
                    declaration = powers.GimmickDeclaration(character, gimmick, targets, condition)
                    return partial(powers.resolve_gimmick, declaration=declaration)
        return None

    def _plan_attack(self, campaign: GameState, character: Character) -> _Action | None:
        enemies = self.list_enemies(campaign, character)
        combatant, opponent = get_combatant(campaign, character), get_combatant(campaign, enemies[0])
        declared_actions, is_flat = _count_declared_actions(combatant), is_unaware_of(opponent, character)
        rules, stats = get_power_rules(campaign.game), combatant.stats
        groups = {
            option.name: select_reachable(
                campaign, character, enemies, option.build_reach(campaign, character), option.max_targets
            )
            for option in (list_attack_options(rules, stats, combatant.mp) if campaign.battle_map else ())
            if option.max_targets != 1 and _can_attack(stats, option, combatant.mp, declared_actions)
        }
        counts = frozendict({name: len(group) for name, group in groups.items()}) if groups else _NO_COUNTS
        best = _find_best_attack(
            rules, stats, combatant.mp, declared_actions, opponent.stats, is_flat, len(enemies), counts
        )
        gimmicks = [gimmick for gimmick in combatant.profile.list_gimmicks("S", "F") if gimmick.steps]
        weapon_damage = best.expected_damage if best else 0
        if gimmicks and (action := self._plan_step_gimmick(campaign, character, gimmicks, weapon_damage)):
            return action
        if best is None:
            return None
        spec, targets = best.spec, groups.get(best.spec.option.name) or enemies[: best.target_count]
        if campaign.battle_map and spec.option.is_melee and self._should_charge(campaign, character, targets[0]):
            spec = replace(spec, maneuver="charge")
        declaration = AttackDeclaration(character, targets, spec, best.action_count, best.instants)
        return partial(resolve_attacks, declaration=declaration)

    def _should_charge(self, campaign: GameState, character: Character, target: Character) -> bool:
        """A run that is long enough becomes a charge, unless `character` is hurt or `target` has set a weapon."""
        return (
            not (campaign.get_state(character).has_charged or self.is_hurt(campaign, character))
            and not (campaign.find_effect(target, equipment.BRACED) or find_restraint(campaign, character))
            and has_charge_run(campaign, character, target, campaign.rulebook.settings.charge_yards)
        )

    def _plan_step_gimmick(
        self, campaign: GameState, character: Character, gimmicks: Sequence[Gimmick], weapon_damage: float
    ) -> _Action | None:
        """Return the best use of one of `gimmicks`, which have steps, if it is better than `weapon_damage`."""
        combatant = get_combatant(campaign, character)
        stats, mp, declared_actions = combatant.stats, combatant.mp, _count_declared_actions(combatant)
        specs = {
            option.name: AttackSpec(option, option.compute_max_mp(mp))
            for option in list_attack_options(get_power_rules(campaign.game), stats, mp)
            if option.gimmick
        }
        opponent = get_combatant(campaign, self.list_enemies(campaign, character)[0])
        definitions = [
            _add_attack_damage(powers.get_definition(campaign, gimmick), stats, opponent, specs.get(gimmick.name))
            for gimmick in gimmicks
            if _can_use_gimmick(stats, gimmick, mp, declared_actions)
            and stats.meets_weapon_requirement(gimmick, stats.weapon)
            and gimmick.name not in combatant.state.used_instants
            and not gimmick.frees
        ]
        if not (use := choose_power(campaign, self, character, definitions, weapon_damage)):
            return None
        gimmick = campaign.rulebook.gimmicks[use.definition.name]
        if gimmick.attack:
            attack = AttackDeclaration(character, use.targets, specs[gimmick.name], 1, (), use.units)
            return partial(resolve_attacks, declaration=attack)
        if _is_daily_limit_reached(campaign, character, gimmick, use.targets):
            others = [each for each in gimmicks if each.name != gimmick.name]
            return self._plan_step_gimmick(campaign, character, others, weapon_damage)
        targets = self.list_enemies(campaign, character) if gimmick.hides else use.targets
        declaration = powers.GimmickDeclaration(character, gimmick, targets, units=use.units)
        return partial(powers.resolve_gimmick, declaration=declaration)

    def choose_defense(self, campaign: GameState, defender: Character, request: DefenseRequest, /) -> DefenseOption:
        """Spend MP on a response only when hurt."""
        options = request.options
        return options[-1] if options[-1].response and self.is_hurt(campaign, defender) else options[0]

    def get_health_fraction(self, campaign: GameState, character: Character) -> float:
        combatant = get_combatant(campaign, character)
        return combatant.health.hp / combatant.max_hp if combatant.status == "up" else 0

    def list_active_powers(self, campaign: GameState, character: Character) -> Iterable[str]:
        return [gimmick.name for gimmick in campaign.get_profile(character).list_gimmicks("S", "F", "I", "R", "N")]
