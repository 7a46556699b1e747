"""Exalted's tactics, for the forecast and the `auto` command."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import OPPOSING_SIDES, Tactics
from tableside.rules.games.exalted import action_economy, damage
from tableside.rules.games.exalted.attack import flurry
from tableside.rules.games.exalted.attack.clinch import ClinchDeclaration, resolve_clinch
from tableside.rules.games.exalted.attack.declaration import build_clinch_purpose
from tableside.rules.games.exalted.attack.sequence import resolve_attacks
from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.combatant import (
    CLINCHED,
    DISARMED,
    PRONE,
    Combatant,
    CombatStats,
    GameState,
    get_combatant,
)
from tableside.rules.games.exalted.profile import Profile
from tableside.rules.games.exalted.schema import Rules
from tableside.rules.games.exalted.state import State
from tableside.rules.games.exalted.tactics import attack_choice, charm_budget, defense_choice
from tableside.rules.games.exalted.tactics.charm_budget import Action
lazy from tableside.rules.games.exalted.sorcery import cast_spell
lazy from tableside.rules.games.exalted.tactics import estimates, spell_choice, standalone_choice

_MIN_DICE_PER_ACTION = 4
"""The pool is split only while its last action keeps this many dice."""


@lru_cache(RULE_CACHE_SIZE)
def _choose_action_count(stats: CombatStats, preparation_count: int, threat_count: int) -> int:
    """Return the size of the split. The last of N actions loses 2N - 1 dice."""
    weapon = stats.weapon
    max_effective_count = max(1, (stats.compute_attack_pool(weapon).total + 1 - _MIN_DICE_PER_ACTION) // 2)
    useful_count = preparation_count + weapon.rate + threat_count if weapon.range else max_effective_count
    return min(stats.settings.most_actions, max(preparation_count + 1, min(max_effective_count, useful_count)))


class ExaltedTactics(Tactics[Rules, State, Profile]):
    omissions = "stunts, Virtues, anima powers, most manoeuvres and seeking cover"
    choose_defense = defense_choice.choose_defense
    _initiative_charms: dict[str, Sequence[KnownCharm]] | None = None
    """By character id, for those who have any. Every run of a forecast has the same characters."""

    def plan_turn(self, campaign: GameState, character: Character) -> Iterator[Action]:
        if self._initiative_charms != {}:
            yield from self._plan_interruptions(campaign, character)
        combatant = get_combatant(campaign, character)
        if CLINCHED in combatant.effect_labels:
            if not combatant.turn.has_grappled:
                yield self._plan_clinch(campaign, character, combatant)
        elif combatant.profile.spells and (action := self._choose_spell(campaign, character, combatant)):
            yield action
            return
        elif charm_budget.list_written_charms(combatant.profile) and (
            action := self._choose_opening_charm(campaign, character, combatant)
        ):
            yield action
            combatant = get_combatant(campaign, character)
        while (
            combatant.turn.remaining_actions
            and combatant.status == "up"
            and CLINCHED not in combatant.effect_labels
            and (action := self._choose_action(campaign, character, combatant))
        ):
            yield action
            combatant = get_combatant(campaign, character)

    def _plan_interruptions(self, campaign: GameState, active: Character) -> Iterator[Action]:
        """Yield the Charms by which an enemy takes the turn before `active`."""
        if self._initiative_charms is None:
            self._initiative_charms = {
                each.id: charms
                for each in campaign.list_participants()
                if charm_budget.list_written_charms(profile := campaign.get_profile(each))
                and (charms := standalone_choice.list_initiative_charms(profile))
            }
        for enemy in self.get_active_sides(campaign)[OPPOSING_SIDES[active.side]]:
            if (
                (charms := self._initiative_charms.get(enemy.id, ()))
                and not campaign.get_state(active).turn.used_actions
                and (action := standalone_choice.choose_interruption(self, campaign, enemy, charms, active))
            ):
                yield action

    def _plan_clinch(self, campaign: GameState, character: Character, combatant: Combatant) -> Action:
        target = damage.find_clinch_partner(campaign, character) or self.list_enemies(campaign, character)[0]
        stats, uses = combatant.stats, attack_choice.plan_clinch_charm(combatant)
        enhancement = charm_budget.build_enhancement(stats, build_clinch_purpose(stats), uses)
        return partial(resolve_clinch, attack=ClinchDeclaration(character, (target,), enhancement))

    def _find_opening_target(self, campaign: GameState, character: Character, combatant: Combatant) -> Character | None:
        """Return the preferred enemy, or None if `character` has already used an action or a Charm."""
        if combatant.turn.declared_actions or combatant.turn.charms or action_economy.needs_ride_roll(combatant):
            return None
        return next(iter(self.list_enemies(campaign, character)), None)

    def _choose_spell(self, campaign: GameState, character: Character, combatant: Combatant) -> Action | None:
        if not (enemy := self._find_opening_target(campaign, character, combatant)):
            return None
        weapon_damage = estimates.estimate_weapon_damage(combatant.stats, get_combatant(campaign, enemy).stats)
        casting = spell_choice.choose_casting(campaign, self, character, weapon_damage)
        return partial(cast_spell, casting=casting) if casting else None

    def _choose_opening_charm(self, campaign: GameState, character: Character, combatant: Combatant) -> Action | None:
        if not (enemy := self._find_opening_target(campaign, character, combatant)):
            return None
        if action := standalone_choice.choose_standalone_charm(self, campaign, character, enemy):
            return action
        # Someone in a clinch has no defence against other enemies.
        if attack_choice.list_clinch_charms(combatant.profile) and not self.has_allies(campaign, enemy):
            attack = attack_choice.choose_opening_clinch(character, combatant, enemy)
            return partial(resolve_attacks, declaration=attack) if attack else None
        return None

    def _choose_action(self, campaign: GameState, character: Character, combatant: Combatant) -> Action | None:
        turn, stats, started_ids, threat_count = combatant.turn, combatant.stats, campaign.fight.started_ids, 0
        for enemy in self.get_active_sides(campaign)[OPPOSING_SIDES[character.side]]:
            threat_count += enemy.id not in started_ids
        is_prone = PRONE in stats.effect_labels
        can_rearm = DISARMED in stats.effect_labels and bool(action_economy.list_spare_weapons(stats))
        needs_ride_roll = action_economy.needs_ride_roll(combatant)
        action_count = turn.declared_actions or _choose_action_count(
            stats, is_prone + can_rearm + needs_ride_roll, threat_count
        )
        if needs_ride_roll and action_count - turn.used_actions < 2:
            return None
        if is_prone:
            return partial(action_economy.resolve_stand_up, character=character, action_count=action_count)
        if can_rearm:
            weapon = action_economy.get_default_spare_weapon(stats)
            return partial(
                action_economy.resolve_weapon_draw, character=character, weapon=weapon, action_count=action_count
            )
        reserved_actions = 0 if turn.is_unsplit else min(threat_count, action_count // 2)
        if turn.used_actions and turn.remaining_actions <= reserved_actions:
            return None
        enemies = self.list_enemies(campaign, character)
        if turn.flurry and not (enemies := [each for each in enemies if not flurry.get_target_error(combatant, each)]):
            return None
        attack = attack_choice.choose_attack(campaign, character, combatant, enemies[0], action_count)
        if attack is None or (
            turn.shot_count >= attack.option.weapon.rate and attack.option.weapon.range and not turn.flurry
        ):
            return None
        return partial(resolve_attacks, declaration=attack)

    def get_health_fraction(self, campaign: GameState, character: Character) -> float:
        combatant = get_combatant(campaign, character)
        return combatant.remaining_levels / combatant.health.size if combatant.status == "up" else 0

    def list_active_powers(self, campaign: GameState, character: Character) -> Iterable[str]:
        profile, circles = campaign.get_profile(character), campaign.rulebook.circles.values()
        names = [charm.name for charm in profile.charms.values() if not (charm.is_permanent and charm.effects)]
        return [*[name for name in names if not any(row.is_opened_by(name) for row in circles)], *profile.spells]
