"""Runs one fight many times."""

from collections.abc import Callable, Iterable

from tableside.rules.combat.automatic_turn import iterate_planned_actions
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import turn_order
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.character_lifecycle import strip_number
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.errors import RuleError
from tableside.rules.simulation.buffered_dice import BufferedDice
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulation_context import SimulationLog, create_simulation_context
from tableside.rules.simulation.statistics import FightResult, SimulationStatistics
from tableside.rules.text import format_list

DEFAULT_ROUND_LIMIT = 30
MAX_ROUND_LIMIT = 1000


def _run_action(context: AnyContext, action: Callable[[AnyContext], object]) -> None:
    """Run `action` as a command: an error leaves the campaign as it was."""
    context.campaign.commit_in_memory()
    try:
        action(context)
        context.finish_action()
    except RuleError:
        context.campaign.roll_back()
        raise


class Simulator:
    def __init__(
        self,
        campaign: AnyCampaignState,
        setup: EncounterSetup,
        round_limit: int = DEFAULT_ROUND_LIMIT,
        tactics: AnyTactics | None = None,
    ) -> None:
        self.campaign, self.setup, self.round_limit = campaign, setup, round_limit
        self.tactics = tactics or campaign.game.create_tactics()
        party = [each for each in campaign.list_characters() if each.side == "party"]
        if not any(each.is_hero or campaign.get_slot(each) for each in party):
            raise RuleError("There is no party to forecast for.", "Create a hero first.", code="no_party")
        opening = self.start_fight(RandomSource(0)).campaign
        if not self.tactics.get_active_sides(opening)["party"]:
            raise RuleError(
                "Nobody in the party is standing in this fight.", "Heal one, or “join” one.", code="party_down"
            )
        self.has_map = opening.battle_map is not None
        self.participants = opening.list_participants()
        oldest_first = sorted(self.participants, key=lambda each: int(each.id))
        party = [each for each in oldest_first if each.side == "party"]
        self.heroes = [each for each in party if each.is_hero] or party
        self._party_ids = {each.id for each in party}
        self._initially_spent = {hero.id: self.tactics.get_spent_resources(opening, hero) for hero in self.heroes}
        self._known_powers = dict.fromkeys(
            (strip_number(character.name), power)
            for character in oldest_first
            for power in self.tactics.list_active_powers(opening, character)
        )

    def start_fight(self, source: RandomSource) -> AnyContext:
        """Return a context at the fight's start. Each run rolls any missing initiative anew."""
        context = create_simulation_context(self.campaign, source)
        with context.prompter.automate_characters(self.tactics, lambda _: True):
            self.setup.apply_to(context)
            if not context.campaign.fight.round:
                turn_order.start_fight(context)
        return context

    def run_batch(self, seed: int, run_numbers: Iterable[int]) -> SimulationStatistics:
        """A run's dice depend only on `seed` and its number, not on the process that runs it."""
        statistics = SimulationStatistics()
        for number in run_numbers:
            self.run_fight(BufferedDice(seed % 2**64 << 32 | number), statistics)
        return statistics

    def run_fight(self, source: RandomSource, statistics: SimulationStatistics) -> AnyContext:
        """Run the fight once, and add it to `statistics`."""
        context = self.start_fight(source)
        campaign, tactics, log = context.campaign, self.tactics, context.log
        first_round, round_count = campaign.fight.round, 1
        fallen_ids: set[str] = set()
        with context.prompter.automate_characters(tactics, lambda _: True):
            while not (result := self._check_result(campaign, fallen_ids)):
                if campaign.fight.round - first_round >= self.round_limit:
                    break
                round_count = campaign.fight.round - first_round + 1
                interrupted_count = len(campaign.fight.interrupted_ids)
                self._run_turn(context, statistics)
                if result := self._check_result(campaign, fallen_ids):
                    break
                if len(campaign.fight.interrupted_ids) > interrupted_count:  # the new active character has yet to act
                    continue
                try:
                    _run_action(context, turn_order.pass_turn)
                except RuleError:  # nobody can take a turn, so nothing will change
                    break

        assert isinstance(log, SimulationLog)
        statistics.results[result or "stalemate"] += 1
        statistics.round_counts[round_count] += 1
        statistics.attack_count += log.attack_count
        statistics.used_powers.update(log.used_powers)
        for hero in self.heroes:
            statistics.falls[hero.id] += hero.id in fallen_ids
            if campaign.get_slot(hero):
                statistics.deaths[hero.id] += tactics.is_dead(campaign, hero)
                for label, amount in tactics.get_spent_resources(campaign, hero).items():
                    statistics.spent[hero.id, label] += amount - self._initially_spent[hero.id].get(label, 0)
        return context

    def _run_turn(self, context: AnyContext, statistics: SimulationStatistics) -> None:
        if active_id := context.campaign.fight.active_id:
            try:
                for action in iterate_planned_actions(context, self.tactics, context.campaign.get_character(active_id)):
                    _run_action(context, action)
            except RuleError as error:
                statistics.refusals[str(error)] += 1

    def _check_result(self, campaign: AnyCampaignState, fallen_ids: set[str]) -> FightResult | None:
        """Return the result if one side is out, and add the party's fallen to `fallen_ids`."""
        sides = self.tactics.get_active_sides(campaign)
        # A creature that joined the party could hide a fall from the count.
        if len(sides["party"]) < len(self._party_ids) or len(campaign.fight.order) > len(self.participants):
            fallen_ids.update(self._party_ids.difference([each.id for each in sides["party"]]))
        if sides["party"] and sides["foes"]:
            return None
        return "win" if sides["party"] else "loss"

    def list_unused_powers(self, statistics: SimulationStatistics) -> list[str]:
        """Return the powers that no run used, as in "Sora: View Auras"."""
        used = {(strip_number(name), power) for name, power in statistics.used_powers}
        unused: dict[str, list[str]] = {}
        for name, power in self._known_powers:
            if (name, power) not in used:
                unused.setdefault(name, []).append(power)
        return [f"{name}: {format_list(powers, 'and', 12)}" for name, powers in unused.items()]
