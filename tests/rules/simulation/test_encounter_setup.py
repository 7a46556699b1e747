"""Changing the number of foes in a forecast."""

from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.simulation.encounter_setup import (
    EncounterSetup,
    find_encounter,
    list_available_foes,
    list_foe_groups,
)
from tableside.rules.simulation.simulator import Simulator


def test_setup_adds_and_removes_foes():
    play = CampaignDriver("randomanime", "create Ann from=Warrior", "add Orc x3", "add Ogre", "prepare Ford")
    campaign = play.campaign
    setup = EncounterSetup(find_encounter(campaign, "FOR"))
    foes = {foe.name: foe for foe in list_available_foes(campaign, setup.encounter)}
    assert [(foe.name, foe.count) for foe in list_foe_groups(campaign, setup.encounter)] == [("Orc", 3), ("Ogre", 1)]
    setup = setup.with_count(foes["Orc"], 1).with_count(foes["Weak"], 2)
    names = sorted(character.name for character in Simulator(campaign, setup).participants)
    assert names == ["Ann", "Ogre", "Orc 1", "Weak 1", "Weak 2"]
    assert setup.with_count(foes["Orc"], 3).change_summary == "Weak +2"
    with expect_error("out_of_range", 100, "Orc"):
        setup.with_count(foes["Orc"], 101)
