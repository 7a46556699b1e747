"""The tactics of casters, through `auto` and the simulator."""

import pytest

from support.anima_casting import get_meter, list_statuses, pass_rounds, start_psychic, start_wizard
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics

UNARMED = ("set Ann Attack 1", "set Bob Attack 1", 'set Ann,Bob "Life Points" 5000')


def test_auto_accumulates_for_a_spell_above_ma_and_casts_it():
    driver = start_wizard('cost="zeon 60" attack=projection damage=100', *UNARMED)
    assert "30 Zeon of 60 for Zap" in driver.run("auto")
    pass_rounds(driver)
    assert "Ann uses Zap (60 Zeon" in driver.run("auto")


def test_auto_raises_a_better_shield_once_and_maintains_it():
    driver = start_wizard('cost="zeon 30" shield=300 upkeep=3', *UNARMED)
    driver.run("auto")
    pass_rounds(driver)
    driver.run("auto")
    assert (get_meter(driver, "zeon"), list_statuses(driver)[-1][0]) == (335 - 30 - 3, "Shield")


def test_auto_concentrates_before_a_power_that_would_probably_fail():
    results = [{"potential": 80, "fatigue": 2}, {"potential": 140, "damage": 100}]
    assert "concentrates on Zap" in start_psychic("attack=projection", results, *UNARMED).run("auto")


@pytest.mark.parametrize(
    ("template", "expected"), [("Wizard", {"Hearth Wall", "Ember Dart"}), ("Mentalist", {"Still Air", "Kinetic Spike"})]
)
def test_simulated_ready_made_caster_shields_and_attacks_without_refusals(template, expected):
    lines = (f"create Ann from={template}", "create Cat from=Warrior", "add Bob level=2", "add Cid grade=Archer")
    simulator, statistics = (
        Simulator(CampaignDriver("anima", *lines).campaign, EncounterSetup()),
        SimulationStatistics(),
    )
    for seed in range(15):
        simulator.run_fight(create_random_source(seed), statistics)
    assert {power for name, power in statistics.used_powers if name == "Ann"} >= expected
    assert not statistics.refusals
