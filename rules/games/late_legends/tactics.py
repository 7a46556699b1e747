"""Late Legends' choices, for the forecast and `auto`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import PlannedAction, Tactics
from tableside.rules.games.late_legends import action_economy, damage, powers
from tableside.rules.games.late_legends.attack import defense
from tableside.rules.games.late_legends.attack.declaration import AttackDeclaration, build_weapon_parameters
from tableside.rules.games.late_legends.attack.defense import DefenseChoice
from tableside.rules.games.late_legends.attack.skill_declaration import build_default_declaration
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.commands import resolve_attacks
from tableside.rules.games.late_legends.compiled_power import CompiledPower, list_usable_powers
from tableside.rules.games.late_legends.operations import LogNote, Summon
from tableside.rules.games.late_legends.power_rules import resolve_skill
from tableside.rules.games.late_legends.profile import Profile
from tableside.rules.games.late_legends.schema import RARITIES, RESOURCES, Rules, Skill
from tableside.rules.games.late_legends.state import GameContext, GameState, State
from tableside.rules.powers import operations, usage
from tableside.rules.powers.tactics import choose_power
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.movement import plan_free_approach
lazy from tableside.rules.combat.reach import select_reachable

_MAX_TARGETS_IN_REACH = 2
"""The assumed target count of a power that has no target limit and does not affect a whole side."""


_RANKED_OPERATIONS = frozenset(
    {
        operations.RestoreHealth,
        operations.GrantTemporaryHealth,
        operations.DealDamage,
        operations.ModifyStat,
        operations.ApplyCondition,
        operations.GrantActions,
        LogNote,
        Summon,
    }
)


def _has_modeled_effect(power: CompiledPower) -> bool:
    return not power.operation_types <= {LogNote, Summon}


def _is_ranked(power: CompiledPower) -> bool:
    """Return whether `power` is used whenever it is ready: it attacks, or has simple steps and costs only its turn."""
    definition = power.definition
    if definition.gather_rate or definition.has_units:
        return False
    is_cheap = all(cost.meter_key in ("actions", "specials") and cost.kind == "spent" for cost in definition.costs)
    return power.has_attack or (is_cheap and power.operation_types <= _RANKED_OPERATIONS)


def _get_priority_key(power: CompiledPower) -> tuple[bool, bool, int]:
    """Sort healing first, then specials (which may improve the attacks), then by descending rarity."""
    rarity_index = RARITIES.index(power.row.rarity) if isinstance(power.row, Skill) else -1
    return operations.RestoreHealth not in power.operation_types, "actions" in power.fixed_cost, -rarity_index


@lru_cache(RULE_CACHE_SIZE)
def _list_playable_powers(rulebook: Rules, profile: Profile) -> tuple[Sequence[CompiledPower], Sequence[CompiledPower]]:
    """Return the ranked powers in order, and the others, among which `choose_power` decides.

    A house rule's power with alternative steps uses the first. A shipped one is never used.
    """
    playable = [
        power
        for power in list_usable_powers(rulebook, profile)
        if _has_modeled_effect(power)
        and not power.is_reaction
        and (power.row.origin == "table" or not power.row.or_steps)
    ]
    return sorted(filter(_is_ranked, playable), key=_get_priority_key), [
        each for each in playable if not _is_ranked(each)
    ]


def _can_use(campaign: GameState, character: Character, power: CompiledPower) -> bool:
    """A power that would cost all remaining health is not used."""
    combatant = get_combatant(campaign, character)
    if powers.get_unavailable_reason(combatant, power):
        return False
    if len(power.definition.costs) == 1 and power.fixed_cost.keys() & RESOURCES:
        return True
    health_cost = usage.compute_costs(campaign, character, power.definition, 1).get("health", 0)
    return health_cost < combatant.health.current and usage.can_afford(campaign, character, power.definition)


class LateLegendsTactics(Tactics[Rules, State, Profile]):
    omissions = "summons, Dash, Aid and Brace"

    def plan_turn(self, campaign: GameState, character: Character) -> Iterator[PlannedAction[Rules, State, Profile]]:
        while action_economy.has_turn(campaign, character) and (action := self._select_action(campaign, character)):
            yield action

    def _select_action(self, campaign: GameState, character: Character) -> PlannedAction[Rules, State, Profile] | None:
        combatant = get_combatant(campaign, character)
        ranked_powers, other_powers = _list_playable_powers(campaign.rulebook, combatant.profile)
        if other_powers and (action := self._select_unranked_power(campaign, character, other_powers)):
            return action
        actions, specials = combatant.state.actions, combatant.state.specials
        for power in ranked_powers if actions or specials else ():
            # Most powers fail this test, which is much cheaper than `_can_use`.
            is_affordable = (
                power.fixed_cost.get("actions", 0) <= actions and power.fixed_cost.get("specials", 0) <= specials
            )
            if is_affordable and _can_use(campaign, character, power):
                targeting = power.targeting
                max_count = targeting.max_count or (
                    None if targeting.selects_all or campaign.battle_map else _MAX_TARGETS_IN_REACH
                )
                if targets := self._select_targets(campaign, character, power)[:max_count]:
                    declaration = build_default_declaration(campaign, character, power, targets)
                    return partial(resolve_skill, declaration=declaration)
                if power.row.charges and (charge := self._plan_charge(campaign, character, power)):
                    return charge
        if actions <= 0:
            return None
        parameters = build_weapon_parameters(character, combatant.profile.grips[0])
        attack = AttackDeclaration(parameters, self.list_enemies(campaign, character)[:1])
        return partial(resolve_attacks, declaration=attack)

    def _plan_charge(
        self, campaign: GameState, character: Character, power: CompiledPower
    ) -> PlannedAction[Rules, State, Profile] | None:
        """Return the free move and the use of `power`, if they get to the nearest enemy."""
        if not campaign.battle_map or power.targeting.side != "enemy":
            return None
        target = self.list_enemies(campaign, character)[0]
        declaration = build_default_declaration(campaign, character, power, [target])
        distance = powers.get_charge_distance(get_combatant(campaign, character), power.row)
        move = plan_free_approach(campaign, character, target, declaration.build_reach(campaign).distance, distance)

        def run_charge(context: GameContext) -> None:
            assert move
            move(context)
            if damage.is_up(context, character):  # an aura can stop the charger
                resolve_skill(context, declaration)

        return run_charge if move else None

    def _select_unranked_power(
        self, campaign: GameState, character: Character, candidates: Sequence[CompiledPower]
    ) -> PlannedAction[Rules, State, Profile] | None:
        """A power that takes an action must be better than an attack; any other need only be useful."""
        combatant = get_combatant(campaign, character)
        weapon_damage = combatant.stats.compute_stat("power", *combatant.profile.grips[0].power_modifiers).total
        for takes_action in (False, True):
            usable = {
                power.definition: power
                for power in candidates
                if ("actions" in power.fixed_cost) == takes_action and _can_use(campaign, character, power)
            }
            if choice := choose_power(campaign, self, character, usable, weapon_damage if takes_action else 0):
                declaration = build_default_declaration(campaign, character, usable[choice.definition], choice.targets)
                return partial(resolve_skill, declaration=replace(declaration, units=choice.units))
        return None

    def _select_targets(self, campaign: GameState, character: Character, power: CompiledPower) -> list[Character]:
        side = power.targeting.side
        is_healing = operations.RestoreHealth in power.operation_types and side != "enemy"
        if side == "enemy":
            candidates = self.list_enemies(campaign, character)
        elif power.has_attack:
            return []
        elif side == "self":
            candidates = [character]
        else:
            fallen_allies = self.list_fallen_allies(campaign, character) if is_healing else []
            candidates = self.get_active_sides(campaign)[character.side] + fallen_allies
            candidates.sort(key=partial(self.get_health_fraction, campaign))
        if campaign.battle_map and side != "self" and (not is_healing or self.is_hurt(campaign, candidates[0])):
            reach = build_default_declaration(campaign, character, power, ()).build_reach(campaign)
            if not (candidates := list(select_reachable(campaign, character, candidates, reach, None))):
                return []
        if is_healing:
            return candidates if self.is_hurt(campaign, candidates[0]) else []
        if power.has_attack or power.operation_types & {operations.DealDamage, operations.GrantTemporaryHealth}:
            return candidates
        return [
            each for each in candidates if all(power.name not in effect.label for effect in campaign.list_effects(each))
        ]

    def choose_defense(self, campaign: GameState, defender: Character, damage_type: str) -> DefenseChoice:
        """Use a reaction power if one is available. A hurt defender retries failed rolls."""
        combatant = get_combatant(campaign, defender)
        default = defense.select_default_defense(
            combatant.stats, damage_type, defense.count_available_reactions(combatant)
        )
        reaction_powers = defense.list_reaction_powers(combatant)
        usable = [each for each in reaction_powers if _has_modeled_effect(each) and _can_use(campaign, defender, each)]
        power = usable[0] if usable else None
        return DefenseChoice(
            default.roll_kind, default.retries_on_failure or self.is_hurt(campaign, defender), (), power
        )

    def get_health_fraction(self, campaign: GameState, character: Character) -> float:
        combatant = get_combatant(campaign, character)
        if combatant.status != "up" or combatant.state.summoner_id:
            return 0
        return combatant.health.current / combatant.max_health

    def list_active_powers(self, campaign: GameState, character: Character) -> Iterable[str]:
        return [power.name for power in list_usable_powers(campaign.rulebook, campaign.get_profile(character))]

    def get_spent_resources(self, campaign: GameState, character: Character) -> dict[str, int]:
        """Omit the resources that are restored each turn."""
        state = campaign.get_state(character)
        return {
            "Health": state.lost_health,
            "Ultimate": state.cooldowns[powers.ULTIMATE_SLOT_INDEX],
            **state.artifact_uses,
        }

    def is_dead(self, campaign: GameState, character: Character) -> bool:
        """Count a character as dead at the health at which the narrator would rule on death."""
        combatant = get_combatant(campaign, character)
        return combatant.state.is_dead or combatant.health.current <= combatant.settings.death_at
