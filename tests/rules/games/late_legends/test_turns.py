import pytest

from support.errors import expect_error
from tableside.rules.errors import RuleViolation


@pytest.fixture
def party(battle):
    """Agility: Wren 3, Ida 2, Bran 0, and the ogre 5."""
    heroes = {"Bran": "Vanguard", "Ida": "Kindler", "Wren": "Archer"}
    return battle(*(f"create {name} from={role}" for name, role in heroes.items()), "add Ogre level=10")


def list_resources(play, name):
    meters = play.get_meters(name)
    return [meters[key] for key in ("actions", "specials", "abilities", "reactions")]


def test_grouped_order_sorts_by_side_without_rolls(party):
    party.run("start", dice=[])
    assert party.finish_round() == ["Wren", "Ida", "Bran", "Ogre"]
    party.run("init Bran 4", "init Ogre 99")
    assert party.order == ["Bran", "Wren", "Ida", "Ogre"]


def test_chosen_party_order_resets_each_round(party):
    party.run("start", "go Bran")
    assert party.finish_round() == ["Bran", "Wren", "Ida", "Ogre"]
    assert (party.turn, list_resources(party, "Wren")) == ("Wren", [2, 1, 1, 4])


def test_narrated_order_puts_foes_before_party(party):
    party.run("mode narrated", "start")
    assert party.finish_round() == ["Ogre", "Wren", "Ida", "Bran"]
    party.run("mode narrated 2")
    assert party.finish_round() == ["Ogre", "Wren", "Ida"]
    party.run("mode grouped")
    assert party.order == ["Wren", "Ida", "Bran", "Ogre"]


def test_legend_skipped_in_narrated_round_gains_nothing(party):
    party.run("mode narrated 1", "start", "next", "use Ward", "next", "next")
    assert (party.turn, party.campaign.fight.round) == ("Wren", 2)
    party.run("go Bran", "move", "next")
    assert (party.turn, party.campaign.fight.round) == ("Ogre", 3)
    assert [party.get_meters(name)["reactions"] for name in ("Wren", "Ida", "Bran")] == [2, 2, 4]
    assert party.get_meters("Wren")["common"] == 1


def test_new_round_carries_over_only_reactions(party):
    party.run("start")
    assert (list_resources(party, "Wren"), list_resources(party, "Ida")) == ([2, 1, 1, 2], [0, 1, 1, 2])
    party.run("move", "task small picks the lock", "check Wren Trickery")
    assert list_resources(party, "Wren") == [1, 0, 0, 2]
    party.finish_round()
    party.finish_round()
    assert (list_resources(party, "Wren"), list_resources(party, "Ida")) == ([2, 1, 1, 6], [0, 1, 1, 4])


def test_economy_settings_determine_resources(party):
    for key, value in {"specials": 2, "ability_rolls": 3, "reaction_cap": 3}.items():
        party.override_rule(f"settings.{key}", value)
    party.run("start")
    party.finish_round()
    assert list_resources(party, "Wren") == [2, 2, 3, 3]


def test_action_or_special_out_of_turn_is_refused(party):
    party.run("start")
    for line in ("task big by=Bran", "use Brace by=Bran"):
        with expect_error("wrong_turn", "Bran", error_type=RuleViolation):
            party.run(line)


def test_late_joiner_starts_with_two_reactions(party):
    party.run("start")
    party.finish_round()
    party.run("add Rat", "go Rat")
    assert list_resources(party, "Rat") == [2, 1, 1, 2]


def test_delay_and_reorder_do_not_repeat_turn_gains(party):
    party.run("start")
    party.finish_round()
    party.run("move", "delay Wren", "resume Wren", "reorder Bran up 2", "add Rat")
    assert (party.turn, list_resources(party, "Wren")) == ("Wren", [1, 1, 1, 4])


def test_ability_roll_is_limited_per_round_and_saves_are_free(bran):
    bran.run("next")
    assert "16 vs 16: success" in bran.run("check Bran Athletics vs hard", dice=[11])
    with expect_error("no_abilities_left", "Bran", error_type=RuleViolation):
        bran.run("check Bran Athletics")
    assert "= 6" in bran.run("check Bran Athletics counted=no", dice=[1])
    bran.run("effect Bran Disadvantage")
    assert "15 vs 16: failure" in bran.run("check Bran STR vs 16 advantage=-1", dice=[18, 12, 20])
    assert bran.get_stacks("Bran") == {}


@pytest.mark.parametrize(
    ("opposing_arguments", "dice", "expected_text"),
    [
        ("Fortitude", [10, 14], "Bo beats Bran."),
        ("Fortitude", [10, 13], "Bran beats Bo, on the higher ability score"),
        ("Fortitude modifier=-4", [10, 9], "Bran beats Bo, on the higher ability score"),
        ("Athletics modifier=2", [10, 12], "the narrator picks"),
    ],
)
def test_contest_tie_is_broken_by_ability_score(battle, opposing_arguments, dice, expected_text):
    play = battle("create Bran from=Vanguard", "create Bo from=Vanguard")
    assert expected_text in play.run(f"contest Bran Athletics Bo {opposing_arguments}", dice=dice)


def test_turn_order_without_legends_first_starts_with_foes(battle):
    play = battle("create Bran from=Vanguard", "add Thug")
    play.override_rule("settings.legends_first", False)
    play.run("start")
    assert play.order == ["Thug", "Bran"]
