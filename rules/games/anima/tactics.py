"""Anima's choices for the forecast and `auto`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import PlannedAction, Tactics
from tableside.rules.games.anima import action_economy, ki_tactics, power_rows
from tableside.rules.games.anima.attack.attack_options import (
    compute_option_attack,
    compute_option_damage,
    get_next_weapon_option,
)
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.attack.defense import DefenseChoice, DefenseRequest
from tableside.rules.games.anima.attack.sequence import resolve_attacks
from tableside.rules.games.anima.caster_tactics import CasterTurn, can_cast_now, choose_defense_option
from tableside.rules.games.anima.combatant import (
    MIN_UNPENALIZED_FATIGUE,
    Combatant,
    CombatStats,
    GameState,
    get_combatant,
)
from tableside.rules.games.anima.ki import techniques as ki_techniques
from tableside.rules.games.anima.powers.activation import resolve_power
from tableside.rules.games.anima.powers.plans import PowerPlan, PowerPlans, build_power_plans, choose_attack_option
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import UNCONTROLLED, State
from tableside.rules.powers import usage
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.tactics import choose_power, choose_targets
from tableside.rules.powers.usage import PowerDeclaration
lazy from tableside.rules.games.anima.summoning.tactics import SummonerTurn

_MEAN_DAMAGE_FRACTION = 0.3
"""The assumed share of its final damage that a weapon attack deals, misses included."""

type _Action = PlannedAction[Rules, State, Profile]


def _is_ready(campaign: GameState, character: Character, definition: PowerDefinition) -> bool:
    return not (definition.gather_rate and usage.count_gathering_turns(campaign, character, definition, 1))


def _can_afford(campaign: GameState, character: Character, plan: PowerPlan) -> bool:
    if plan.row.kind == "technique":
        return ki_techniques.is_usable(campaign, character, plan.definition)
    combatant = get_combatant(campaign, character)
    if plan.is_cast and not can_cast_now(combatant, plan):
        return False
    return all(amount <= combatant.get_available_points(key) for key, amount in plan.costs.items())


def _list_usable(campaign: GameState, character: Character, plans: Iterable[PowerPlan]) -> tuple[PowerPlan, ...]:
    return tuple(
        [
            each
            for each in plans
            if _can_afford(campaign, character, each) and _is_ready(campaign, character, each.definition)
        ]
    )


def _choose_fatigue(combatant: Combatant) -> int:
    """Return 1 if a Fatigue point can be spent without causing a penalty, else 0."""
    has_spare_point = combatant.get_remaining_points("fatigue") > MIN_UNPENALIZED_FATIGUE
    return min(1, action_economy.get_max_fatigue(combatant)) if has_spare_point else 0


def _bind_attack(attack: AttackDeclaration, definition: PowerDefinition | None) -> _Action:
    if definition is None:
        return partial(resolve_attacks, declaration=attack)
    declaration = PowerDeclaration(attack.attacker, definition, attack.targets)
    return partial(resolve_power, declaration=declaration, details=attack)


@lru_cache(RULE_CACHE_SIZE)
def _compute_best_defense(stats: CombatStats) -> int:
    return max(stats.compute_defense(ability).total for ability in ("Block", "Dodge"))


def _choose_attack_count(campaign: GameState, combatant: Combatant, target: Character) -> int:
    """Return the highest count whose penalized Attack still equals the defence of `target`."""
    max_count = action_economy.get_max_attacks(combatant)
    if max_count == 1 or combatant.held_equipment.main.weapon.reload:
        return 1
    attack = compute_option_attack(combatant.stats, get_next_weapon_option(combatant))
    margin = attack.total - _compute_best_defense(get_combatant(campaign, target).stats)
    penalty = action_economy.get_extra_attack_penalty(combatant.stats, combatant.held_equipment.main)
    return max(1, min(max_count, 1 + margin // max(1, -penalty)))


class AnimaTactics(Tactics[Rules, State, Profile]):
    omissions = "binding, stances, aimed blows, flanking, charges and changes of weapon"

    def plan_turn(self, campaign: GameState, character: Character) -> Iterator[_Action]:
        combatant = get_combatant(campaign, character)
        if UNCONTROLLED in combatant.effect_labels:
            return
        profile = combatant.profile
        plans = build_power_plans(get_power_rules(campaign.game), profile) if profile.powers else None
        if profile.has_techniques:
            yield from ki_tactics.plan_accumulation(campaign, character)
        if plans and plans.ki_abilities:
            yield from ki_tactics.plan_abilities(self, campaign, character, plans.ki_abilities)
        if plans and not combatant.turn.action_count and action_economy.count_remaining_actions(combatant):
            if plans.custom and not combatant.state.accumulation:
                yield from self._plan_custom_powers(campaign, character, plans.custom)
            if action := self._plan_turn_power(campaign, character, plans):
                yield action
                return
            if plans.castings and (action := CasterTurn(self, campaign, character, plans.castings).choose_action()):
                yield action
                return
        if profile.can_summon and (action := self._plan_summoning(campaign, character)):
            yield action
            return
        while action := self._plan_attack(campaign, character, plans.techniques if plans else ()):
            yield action
        if profile.has_techniques:
            yield from ki_tactics.plan_enhancement(campaign, character)
            yield from ki_tactics.plan_accumulation(campaign, character)

    def _plan_summoning(self, campaign: GameState, character: Character) -> _Action | None:
        combatant = get_combatant(campaign, character)
        is_free = not combatant.turn.action_count and action_economy.count_remaining_actions(combatant)
        return SummonerTurn(self, campaign, character).choose_action() if is_free else None

    def _plan_custom_powers(
        self, campaign: GameState, character: Character, plans: Sequence[PowerPlan]
    ) -> Iterator[_Action]:
        """Begin gathering for one attack, and use one power that does not attack."""
        combatant = get_combatant(campaign, character)
        affordable = [plan for plan in plans if _can_afford(campaign, character, plan)]
        pending = [plan for plan in affordable if not _is_ready(campaign, character, plan.definition)]
        awaited = next((plan.definition for plan in pending if plan.attack or plan.grants_attacks), None)
        if awaited and not campaign.find_effect(character, usage.format_gathering_label(awaited)):
            yield partial(resolve_power, declaration=PowerDeclaration(character, awaited, ()))
        weapon_damage = compute_option_damage(combatant.stats, get_next_weapon_option(combatant)).total
        definitions = [plan.definition for plan in affordable if not plan.attack]
        declaration = choose_power(campaign, self, character, definitions, weapon_damage * _MEAN_DAMAGE_FRACTION)
        for plan in () if declaration else affordable:
            if plan.grants_attacks and not plan.definition.is_harmful and plan not in pending:
                declaration = PowerDeclaration(character, plan.definition, (character,))
        if declaration:
            yield partial(resolve_power, declaration=declaration)

    def _plan_turn_power(self, campaign: GameState, character: Character, plans: PowerPlans) -> _Action | None:
        """Return a power worth the rest of the turn: one that revives an ally, or a projection better than a weapon."""
        combatant = get_combatant(campaign, character)
        if not (plans.revivals or plans.projections) or not action_economy.count_remaining_actions(combatant):
            return None
        fallen_allies = self.list_fallen_allies(campaign, character) if plans.revivals else ()
        for plan in _list_usable(campaign, character, plans.revivals) if fallen_allies else ():
            for ally in fallen_allies:
                if -plan.row.heals < get_combatant(campaign, ally).life_points < 0:
                    return partial(resolve_power, declaration=PowerDeclaration(character, plan.definition, (ally,)))
        projections = _list_usable(campaign, character, plans.projections)
        option, power = choose_attack_option(combatant.stats, get_next_weapon_option(combatant), projections)
        if power is None:
            return None
        targets = choose_targets(campaign, character, power, self.list_enemies(campaign, character))
        return _bind_attack(AttackDeclaration(character, targets, option), power) if targets else None

    def _plan_attack(
        self, campaign: GameState, character: Character, techniques: Sequence[PowerPlan]
    ) -> _Action | None:
        combatant = get_combatant(campaign, character)
        main_count, second_count = action_economy.count_remaining_attacks(combatant)
        if not (main_count or second_count):
            return None
        option, power = get_next_weapon_option(combatant), None
        if combatant.state.is_reloading(option.name, campaign.fight.round):
            return None
        if main_count and techniques:
            candidates = [plan for plan in techniques if not (plan.renews_attack and combatant.turn.has_opposed)]
            usable = _list_usable(campaign, character, candidates)
            if not (usable and ki_tactics.awaits_better_attack(combatant, option, usable, candidates)):
                option, power = choose_attack_option(combatant.stats, option, usable)
        target = self.list_enemies(campaign, character)[0]
        attack_count = 1 if combatant.turn.declared_attack_count else _choose_attack_count(campaign, combatant, target)
        attack = AttackDeclaration(character, (target,), option, attack_count, _choose_fatigue(combatant))
        return _bind_attack(attack, power)

    def choose_defense(self, campaign: GameState, defender: Character, request: DefenseRequest) -> DefenseChoice:
        fatigue = _choose_fatigue(get_combatant(campaign, defender)) if self.is_hurt(campaign, defender) else 0
        option = choose_defense_option(get_combatant(campaign, defender), request.options)
        return DefenseChoice(
            option,
            "always" if request.can_counter else "never",
            fatigue,
            technique=ki_tactics.choose_defensive_technique(campaign.rulebook, request.techniques, option.ability)
            if request.techniques
            else None,
        )

    def get_health_fraction(self, campaign: GameState, character: Character) -> float:
        combatant = get_combatant(campaign, character)
        return (combatant.life_points + 1) / (combatant.max_life_points + 1) if combatant.status == "up" else 0

    def list_active_powers(self, campaign: GameState, character: Character) -> Iterable[str]:
        return [power.name for power in campaign.get_profile(character).powers if power_rows.can_activate(power)]

    def get_spent_resources(self, campaign: GameState, character: Character) -> dict[str, int]:
        meters = campaign.game.list_meters(campaign, character)
        return {meter.label: meter.maximum - meter.current_value for meter in meters if meter.is_drawn}
