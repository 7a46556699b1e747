"""Anima's tactics, through `auto` and the simulator."""

from support.anima import start_duel
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.prompter import Prompter
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics


def start_duel_with_fallen_ally(power_fields):
    """Ann, whose turn it is, has the power Zap, and her ally Cat has -5 LP."""
    return start_duel(
        f"rule add powers Zap {power_fields}", "set Ann Zap 1", "add Cat side=party init 1", "set Cat lp -5"
    )


def test_auto_heals_fallen_ally():
    driver = start_duel_with_fallen_ally("heals=20")
    driver.run("auto")
    assert driver.get_meters("Cat")["lp"] == 15


def test_auto_with_healing_attack_power_targets_enemy():
    log = start_duel_with_fallen_ally("heals=20 attack=projection damage=1").run("auto")
    assert "Ann attacks Bob" in log
    assert "attacks Cat" not in log


def test_simulation_opens_no_form_and_records_used_powers(monkeypatch):
    simulator = Simulator(CampaignDriver("anima", demo=True).campaign, EncounterSetup())
    statistics = SimulationStatistics()
    monkeypatch.delattr(Prompter, "open_form")
    simulator.run_fight(create_random_source(1), statistics)
    assert ("Orsolo", "Ember Dart") in statistics.used_powers
    assert not statistics.refusals
