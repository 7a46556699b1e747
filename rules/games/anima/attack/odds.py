"""The odds of an attack, alone or with the further attacks declared with it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

from tableside.rules.dice.term import Term
from tableside.rules.engine.entities import Effect
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, RollRequest
from tableside.rules.games.anima import action_economy, criticals
from tableside.rules.games.anima.attack.attack_options import compute_option_attack, get_next_weapon_option
from tableside.rules.games.anima.attack.defense import IncomingAttack, list_defense_options
from tableside.rules.games.anima.attack.resolution import AttackParameters, PaidAttack, compute_counter_bonus
from tableside.rules.games.anima.combatant import Combatant, GameState, get_combatant
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange, OpposedAttack
from tableside.rules.serialization import replace


class _ExchangeSummary(NamedTuple):
    """The parts of an `Exchange` that the odds read."""

    is_hit: bool = False
    loss: int = 0
    allows_counter: bool = False
    is_fumble: bool = False
    is_counter_hit: bool = False
    """Whether the counterattack that this exchange allows would hit."""


class _SequenceState(NamedTuple):
    """The accumulated result of the attacks so far."""

    is_hit: bool = False
    loss: int = 0
    allows_counter: bool = False
    is_critical: bool = False
    is_halted: bool = False
    """Whether the attacker has lost the remaining attacks."""
    is_target_down: bool = False

    def to_outcome(self, drop_probability: float) -> AttackOutcome:
        flags = {"critical": self.is_critical, "counterattack": self.allows_counter}
        return AttackOutcome(self.is_hit, self.loss, drop_probability, tuple(name for name in flags if flags[name]))


class _PrecomputedTerm(Term[Any], frozen=True):
    """A distribution that is already known, as a step of the odds. It is never rolled."""

    probabilities: frozendict[Any, float]

    def compute_chances(self) -> Mapping[Any, float]:
        return self.probabilities


def _build_precomputed_roll(probabilities: Mapping[Any, float]) -> RollRequest[Any]:
    return RollRequest(None, "", _PrecomputedTerm(frozendict(probabilities)))


def _summarize_hit(parameters: AttackParameters, exchange: Exchange) -> _ExchangeSummary:
    loss = parameters.apply_breach(exchange).compute_life_loss(exchange.margin)
    return _ExchangeSummary(parameters.is_effective(exchange.margin), loss)


def _summarize_exchanges(
    parameters: AttackParameters, get_counter_probability: Callable[[int], float]
) -> Mapping[_ExchangeSummary, float]:
    """Merge the thousands of possible margins into the dozens of distinct summaries."""
    hits: defaultdict[Exchange, float] = defaultdict(float)
    misses: defaultdict[tuple[int | None, bool], float] = defaultdict(float)
    for exchange, probability in parameters.rolls.contest.compute_chances().items():
        if exchange.margin > 0:
            hits[Exchange(max(1, exchange.margin // 10 * 10), kind=exchange.kind)] += probability
        else:
            misses[compute_counter_bonus(exchange, parameters.uses_exxet), bool(exchange.fumble_level)] += probability
    summaries: defaultdict[_ExchangeSummary, float] = defaultdict(float)
    for exchange, probability in hits.items():
        summaries[_summarize_hit(parameters, exchange)] += probability
    for (bonus, is_fumble), probability in misses.items():
        counter_probability = 0 if bonus is None or is_fumble else get_counter_probability(bonus)
        summaries[_ExchangeSummary(allows_counter=True, is_counter_hit=True)] += probability * counter_probability
        plain_miss = _ExchangeSummary(allows_counter=bonus is not None, is_fumble=is_fumble)
        summaries[plain_miss] += probability * (1 - counter_probability)
    return summaries


def _outlasts_attacks(effect: Effect, attack_count: int) -> bool:
    """Return whether the attacker still has `effect` after `attack_count` attacks."""
    is_spent_by_attacks = effect.is_one_use or effect.expiration.moment == "attack"
    return not is_spent_by_attacks or (effect.stack_count or 1) > attack_count


class OddsModel:
    """The callbacks of an `AttackResolution` that only the odds call. They compute on demand."""

    def __init__(self, campaign: GameState, attack: PaidAttack, parameters: AttackParameters) -> None:
        self.campaign, self.declaration, self.parameters = campaign, attack.declaration, parameters
        declaration, self.target, self.attack_count = attack.declaration, attack.declaration.targets[0], 1
        is_isolated = declaration.is_prepaid or declaration.is_counterattack or declaration.has_other_targets
        is_isolated |= parameters.defense.choice.option.shield is not None  # each attack would change its points
        if attack.combatant.is_in_fight and declaration.option.reach == "melee" and not is_isolated:
            self.attack_count += sum(action_economy.count_remaining_attacks(attack.combatant))

    @cached_property
    def _opponent(self) -> Combatant:
        return get_combatant(self.campaign, self.target)

    @cached_property
    def _drop_probabilities(self) -> dict[tuple[int, int], float]:
        """A cache of `_compute_drop_probability`, which each of thousands of margins calls."""
        return {}

    def _apply_temporary_health(self, earlier_damage: int, damage: int) -> tuple[int, int]:
        """Return the Life Points that `damage` takes, and those that the target has after `earlier_damage`."""
        temporary_health = self._opponent.temporary_health
        earlier_loss = max(0, earlier_damage - temporary_health)
        loss = max(0, earlier_damage + damage - temporary_health) - earlier_loss
        return loss, self._opponent.life_points - earlier_loss

    def _compute_drop_probability(self, earlier_damage: int, damage: int) -> float:
        if (key := (earlier_damage, damage)) not in self._drop_probabilities:
            wound = self._apply_temporary_health(*key)
            self._drop_probabilities[key] = criticals.compute_drop_probability(
                self._opponent, self.declaration.aim, *wound, self.parameters.critical_bonus
            )
        return self._drop_probabilities[key]

    def _advance_state(self, state: _SequenceState, summary: _ExchangeSummary) -> _SequenceState:
        can_counter = self.parameters.defense.can_counter and not (state.is_hit or state.allows_counter)
        is_first_counter, opponent = summary.allows_counter and can_counter, self._opponent
        is_critical = criticals.is_critical(
            *self._apply_temporary_health(state.loss, summary.loss), opponent.death_threshold
        )
        return _SequenceState(
            state.is_hit or summary.is_hit,
            state.loss + summary.loss,
            state.allows_counter or is_first_counter,
            state.is_critical or is_critical,
            summary.is_fumble or (is_first_counter and summary.is_counter_hit),
        )

    def get_outcome(self, exchange: Exchange) -> AttackOutcome:
        if exchange.margin > 0:
            summary = _summarize_hit(self.parameters, exchange)
        else:
            bonus = compute_counter_bonus(exchange, self.parameters.uses_exxet)
            summary = _ExchangeSummary(allows_counter=bonus is not None)
        drop_probability = self._compute_drop_probability(0, summary.loss)
        return self._advance_state(_SequenceState(), summary).to_outcome(drop_probability)

    def build_sequence(self) -> AttackResolution[_SequenceState]:
        """Return all declared attacks as one chain, which ends when the target falls or the attacker is halted."""
        counter = self._build_counterattack() if self.attack_count > 1 else None
        get_hit_probability = counter.build_hit_probability_function() if counter else lambda _: 0.0
        factor = 1 + self._opponent.stats.get_art_bonus("counter bonus", self._opponent.held_equipment.main)

        def get_counter_probability(bonus: int) -> float:
            return get_hit_probability(bonus * factor)

        steps = [
            partial(self._run_step, _build_precomputed_roll(_summarize_exchanges(parameters, get_counter_probability)))
            for parameters in (self.parameters, *map(self._build_later_attack, range(1, self.attack_count)))
        ]
        return AttackResolution(
            self.target,
            _SequenceState(),
            steps,
            lambda state: state.to_outcome(state.is_target_down),
            "LP",
            attack_count=self.attack_count,
        )

    def _run_step(self, roll: RollRequest[Any], state: _SequenceState) -> _SequenceState | Continuation[_SequenceState]:
        if state.is_target_down or state.is_halted:
            return state
        return Continuation(roll, partial(self._apply_summary, state))

    def _apply_summary(
        self, state: _SequenceState, summary: _ExchangeSummary
    ) -> _SequenceState | Continuation[_SequenceState]:
        next_state = self._advance_state(state, summary)
        if not (drop_probability := self._compute_drop_probability(state.loss, summary.loss)):
            return next_state
        down_state = next_state._replace(is_target_down=True)
        if drop_probability == 1:
            return down_state
        roll = _build_precomputed_roll({down_state: drop_probability, next_state: 1 - drop_probability})
        return Continuation(roll, lambda rolled_state: rolled_state)

    def _build_later_attack(self, index: int) -> AttackParameters:
        """Return the declared attack that is `index` attacks after this one."""
        declaration, turn = self.declaration, self._opponent.turn
        opponent = self._opponent.with_turn(replace(turn, defense_count=turn.defense_count + index))
        combatant = get_combatant(self.campaign, declaration.attacker)
        main_count = action_economy.count_remaining_attacks(combatant)[0]
        combatant = combatant.with_state(
            combatant.state, [each for each in combatant.effects if _outlasts_attacks(each, index)]
        )
        if is_main_weapon_spent := index > main_count:
            combatant = combatant.with_turn(
                replace(combatant.turn, attack_count=combatant.turn.attack_count + main_count)
            )
        if is_main_weapon_spent or declaration.option.is_second_weapon:
            declaration = replace(declaration, option=get_next_weapon_option(combatant))
        attack = PaidAttack(declaration, combatant)
        defense_option = list_defense_options(opponent.stats, attack.build_incoming_attack())[0]
        roll = defense_option.build_roll(
            opponent,
            self.target,
            is_denied=attack.flags.denies_defense or self.parameters.defense.has_damage_resistance,
        )
        armor_type = attack.compute_armor_type(opponent.stats)
        return AttackParameters.from_attack(attack, replace(self.parameters.defense, roll=roll, armor_type=armor_type))

    def _build_counterattack(self) -> OpposedAttack | None:
        """Return the target's counterattack without its bonus, or None if the target would make none."""
        choice, attacker, opponent = self.parameters.defense.choice, self.declaration.attacker, self._opponent
        if choice.counter_policy == "never":
            return None
        if not opponent.turn.declared_attack_count:
            opponent = opponent.with_turn(opponent.turn.declare_attacks(choice.declared_attack_count))
        is_surprise = action_economy.can_surprise(self.campaign, self.target, attacker)
        incoming_attack = IncomingAttack("melee", is_surprise=is_surprise)
        combatant = get_combatant(self.campaign, attacker)
        defense_roll = list_defense_options(combatant.stats, incoming_attack)[0].build_roll(combatant, attacker)
        total = compute_option_attack(opponent.stats, get_next_weapon_option(opponent, prefers_melee=True))
        total = total.add_modifiers(*opponent.stats.list_modifiers("counterattack"))
        return OpposedAttack(opponent.stats.build_check("Attack", total), defense_roll.term)
