"""The simulator's results, compared with exact odds, symmetry and a real, logging context."""

import copy
import gc
import sys
from math import sqrt

import pytest

from support import fights
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.combat.automatic_turn import iterate_planned_actions
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import combatant, turn_order
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.combatant import BaseCombatant, BaseCombatStats
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.entities import RuleOverride
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.prompter import Prompter
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics

every_game = pytest.mark.parametrize("game", ALL_GAMES)


def approximate_chance(chance, run_count):
    return pytest.approx(chance, abs=3.5 * sqrt(chance * (1 - chance) / run_count))


def build_scripted_tactics(campaign, *actions):
    """Return tactics by which heroes take only `actions`, foes take none, and every defence is the default."""
    tactics = campaign.game.create_tactics()
    tactics.plan_turn = lambda _, character: iter(actions if character.is_hero else ())
    tactics.choose_defense = lambda *_: None
    return tactics


def run_logged_fight(campaign, source, round_limit):
    """Run the fight as one command with the log and the roller of real play, and return its context."""
    context, tactics = create_context(campaign, Action(Command("next")), source), campaign.game.create_tactics()
    campaign = context.campaign
    with context.prompter.automate_characters(tactics, lambda _: True):
        if not campaign.fight.round:
            turn_order.start_fight(context)
        end_round = campaign.fight.round + round_limit
        while all(tactics.get_active_sides(campaign).values()) and campaign.fight.round < end_round:
            for action in iterate_planned_actions(context, tactics, campaign.get_character(campaign.fight.active_id)):
                action(context)
                context.finish_action()
            if all(tactics.get_active_sides(campaign).values()):
                turn_order.pass_turn(context)
                context.finish_action()
    return context


def strip_effect_ids(campaign):
    """Return the stores without effect ids, which depend on the number of commands."""
    effects = [
        (effect.target_id, effect.label, effect.expiration, effect.stack_count)
        for effect in campaign.stores["effect"].values()
    ]
    return campaign.stores | {"effect": effects}


@every_game
def test_simulated_fight_ends_in_same_state_as_logged_fight(game, monkeypatch):
    # A hint belongs to the log: it stores the default of a form, which no rule reads.
    monkeypatch.setattr(type(CampaignDriver(game).campaign.game), "record_gm_hint", lambda *_: None)
    campaigns = [CampaignDriver(game, demo=True).campaign] * 3 + [
        fights.build_random_fight(game, seed, 2) for seed in range(12)
    ]
    for seed, campaign in enumerate(campaigns):
        before, statistics = copy.deepcopy(campaign.stores), SimulationStatistics()
        simulated = Simulator(campaign, EncounterSetup(), 8).run_fight(RandomSource(seed), statistics)
        logged = run_logged_fight(campaign, RandomSource(seed), 8)
        assert logged.log.parts
        assert strip_effect_ids(simulated.campaign) == strip_effect_ids(logged.campaign)
        assert campaign.stores == before


@every_game
def test_random_fights_refuse_no_planned_action(game):
    for seed in range(100, 130):
        statistics = fights.run_forecast(fights.build_random_fight(game, seed, 2), 1, seed)
        assert (statistics.run_count, statistics.refusals) == (1, {})


@every_game
def test_mirror_match_is_even(game):
    results = fights.run_mirror_match(game, 160).results
    decided_count = results["win"] + results["loss"]
    assert decided_count > 120
    assert results["win"] / decided_count == approximate_chance(0.5, decided_count)


@every_game
def test_single_attack_win_rate_matches_exact_odds(game):
    template = next(iter(fights.build_empty_campaign(game).builder.get_templates()))
    play = CampaignDriver(game, f'create Ann from="{template}"', "copy Ann init 1", "side 'Ann 2' foes")
    health_key = next(iter(play.get_meters("Ann 2")))
    play.run(f"set 'Ann 2' {health_key} 1", "init Ann 2", "start")
    exact = play.preview_line("attack 'Ann 2'").attack.drop_chance
    tactics = build_scripted_tactics(play.campaign, play.campaign.game.command_registry["attack"].handler)
    statistics = fights.run_forecast(play.campaign, 500, round_limit=1, tactics=tactics)
    assert 0.05 < exact < 0.99
    assert statistics.win_chance == approximate_chance(exact, 500)


def test_duel_lengths_match_balance_targets():
    assert fights.run_randomanime_duel("Warrior", "Mage", 200).mean_rounds == pytest.approx(2.7, abs=0.25)
    assert fights.run_randomanime_duel("Warrior", "Rogue", 200).win_chance == approximate_chance(0.93, 200)
    assert fights.run_anomaly_duel("Light armor", 200).mean_rounds == pytest.approx(3.5, abs=0.35)


@every_game
def test_statistics_are_independent_of_batching(game):
    campaign = CampaignDriver(game, demo=True).campaign
    batches = [
        Simulator(campaign, EncounterSetup()).run_batch(7, run_numbers) for run_numbers in (range(3, 6), range(3))
    ]
    assert batches[0] + batches[1] == fights.run_forecast(campaign, 6, 7) != fights.run_forecast(campaign, 6, 8)


def test_fight_without_actions_is_stalemate_at_round_limit():
    campaign = CampaignDriver("randomanime", demo=True).campaign
    statistics = fights.run_forecast(campaign, 2, round_limit=5, tactics=build_scripted_tactics(campaign))
    assert (statistics.results, statistics.round_counts, statistics.win_chance) == ({"stalemate": 2}, {5: 2}, 0)


def test_simulator_applies_house_rules():
    play = CampaignDriver("randomanime", "create Ann from=Mage", "add Orc x3 grade=Strong", "init Ann 99")
    assert fights.run_forecast(play.campaign, 20).win_chance == 0
    stores = play.campaign.stores | {"ruling": {"settings.defense_base": RuleOverride(500)}}
    assert not fights.run_forecast(CampaignState(play.campaign.game, stores), 5).falls.total()


def test_statistics_count_falls_deaths_and_spent_resources():
    play = CampaignDriver("randomanime", "create Ann from=Mage", "add Orc init 9", "init Ann 1", "start")
    play.run("set Orc Attack 99", "set Orc Damage 99", "damage Ann 5")
    statistics, hero_id = fights.run_forecast(play.campaign, 4), play.get_character("Ann").id
    assert (statistics.results, statistics.falls[hero_id], statistics.deaths[hero_id]) == ({"loss": 4}, 4, 4)
    assert statistics.spent[hero_id, "HP"] == 4 * 20


def test_simulator_lists_unused_powers():
    simulator = Simulator(CampaignDriver("randomanime", demo=True).campaign, EncounterSetup())
    unused = " ".join(simulator.list_unused_powers(simulator.run_batch(1, range(5))))
    assert "Thief Senses" in unused
    assert "Vital Strike" not in unused


def test_refused_action_is_rolled_back_and_counted():
    play = CampaignDriver("randomanime", "create Ann from=Warrior", "add Orc init 1", "init Ann 2", "start")
    hero = play.get_character("Ann")

    def overspend(context):
        context.pay_cost(hero, {"mp": 3}, "Feint")
        context.pay_cost(hero, {"mp": 99}, "Meteor")

    tactics = build_scripted_tactics(play.campaign, overspend)
    statistics = fights.run_forecast(play.campaign, 1, round_limit=2, tactics=tactics)
    assert [("Meteor" in message, count) for message, count in statistics.refusals.items()] == [(True, 2)]
    assert statistics.spent[hero.id, "MP"] == 0


@every_game
def test_simulator_opens_no_form_in_demo_fight(game, monkeypatch):
    campaign = CampaignDriver(game, demo=True).campaign
    monkeypatch.setattr(Prompter, "open_form", lambda _, key, *args, **kwargs: pytest.fail(f"Opened form {key}"))
    statistics = fights.run_forecast(campaign, 20)
    assert statistics.attack_count > 20
    assert statistics.refusals == {}


@every_game
def test_caching_does_not_change_fight_logs(game, monkeypatch):
    def collect_logs():
        random_fights = [fights.build_random_fight(game, seed, 2) for seed in range(6)]
        campaigns = [CampaignDriver(game, demo=True).campaign, *random_fights]
        return [run_logged_fight(campaign, RandomSource(seed), 6).log.parts for seed, campaign in enumerate(campaigns)]

    def build_uncached_combatant(cls, campaign, character):
        campaign.combatant_cache.clear()
        return from_campaign(cls, campaign, character)

    expected, from_campaign = collect_logs(), BaseCombatant.from_campaign.__func__
    monkeypatch.setattr(BaseCombatant, "from_campaign", classmethod(build_uncached_combatant))
    # Stats hash by identity, so without interning no rule finds the result for an earlier combatant.
    monkeypatch.setattr(combatant, "_intern_stats", combatant._intern_stats.__wrapped__)
    assert collect_logs() == expected


def count_retained_combatants():
    """Empty every bounded `lru_cache` of the rules, and count the combatants and stats that are still alive."""
    for module in [module for name, module in sys.modules.items() if name.startswith("tableside.rules")]:
        for member in vars(module).values():
            if type(member) is type(combatant._intern_stats) and member.cache_info().maxsize is not None:
                member.cache_clear()
    gc.collect()
    return sum(issubclass(type(instance), (BaseCombatant, BaseCombatStats)) for instance in gc.get_objects())


@every_game
def test_only_bounded_caches_grow_with_run_count(game):
    simulator = Simulator(CampaignDriver(game, demo=True).campaign, EncounterSetup())
    expected = simulator.run_batch(1, range(1))
    initial_count = count_retained_combatants()
    simulator.run_batch(1, range(1, 30))
    assert combatant._intern_stats.cache_info().currsize > 0
    assert simulator.run_batch(1, range(1)) == expected
    assert count_retained_combatants() <= initial_count
