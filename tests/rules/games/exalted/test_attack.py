import pytest

from support.errors import expect_error
from support.exalted import MISS, build_ann, build_bob, parse_pool_sizes, preview_dice_count, start_duel
from tableside.rules.errors import RuleViolation


def test_split_pool_loses_one_more_die_per_action():
    play = start_duel(build_ann("weapon:Axe", Dexterity=5, Melee=5), build_bob())
    text = play.run("attack Bob actions=3", "attack Bob", "attack Bob", dice=MISS * 18)
    assert parse_pool_sizes(text, "Axe") == [7, 6, 5]
    with expect_error("no_actions_left", "Ann"):
        play.run("attack Bob")


def test_second_attack_without_split_is_refused():
    play = start_duel(build_ann(), build_bob())
    play.run("attack Bob")
    with expect_error("no_actions_left", "Ann"):
        play.run("attack Bob")


def test_attack_on_several_targets_splits_pool():
    play = start_duel(build_ann("weapon:Axe", Melee=5), build_bob(), "add Thug x2 init 1")
    assert parse_pool_sizes(play.run("attack Thug*", dice=MISS * 11), "Axe") == [6, 5]


def test_attack_applies_knockback_damage_and_stun():
    attacker = [*build_ann("weapon:Daiklave", Dexterity=4, Melee=3), "buy Ann material:Daiklave none"]
    play = start_duel(attacker, build_bob(Dodge=3, armor="Buff Jacket"))
    dice = "10,10,9,8,7,5,4,2,1, 8,7,3,2, 7,5,4,2,2, 10,10,9,8,7,6,3,2,1, 9,4,3"
    text = play.run('attack Bob defence="abort to dodge"', dice=dice)
    assert "knocked back 4 yards" in text
    assert "Bob takes 5 lethal: 5L in all, penalty -2." in text
    assert play.list_effects("Bob") == ["Stunned"]
    while play.campaign.fight.round < 5:
        assert play.list_effects("Bob") == ["Stunned"]
        play.run("next")
    assert play.list_effects("Bob") == []


def test_raw_damage_equal_to_threshold_causes_no_knockdown():
    play = start_duel(build_ann("weapon:Knife"), build_bob(armor="Lamellar"))
    assert "knocked back 1 yard." in play.run("attack Bob", dice="7,2,2,2,2, 10")
    assert play.get_state("Bob").lethal == 1


def test_prone_costs_two_dice_until_standing():
    play = start_duel(build_ann("weapon:Axe"), build_bob(Brawl=3))
    play.run("attack Bob", "next", dice=f"7,2,2,2,2, {MISS * 5} {MISS * 8}")
    assert (play.list_effects("Bob"), preview_dice_count(play, "attack Ann")) == (["Prone"], 3)
    play.run("stand actions=2")
    assert (play.list_effects("Bob"), preview_dice_count(play, "attack Ann")) == ([], 5 - 3)


def test_damage_to_extra_converts_dice_to_levels():
    play = start_duel(build_ann("weapon:Axe"), build_bob(), "add Thug init 1")
    play.run("attack Thug", dice="10,7,2,2,2, 7,2,2,2,2, 7,3")
    assert (play.get_state("Thug").lethal, play.get_status("Thug")) == (3, "down")


@pytest.mark.parametrize(("yards", "dice"), [(150, 6), (151, 4), (300, 4), (301, 2), (450, 2)])
def test_range_bands_reduce_attack_pool(yards, dice):
    play = start_duel(build_ann("weapon:Self Bow", Archery=3), build_bob())
    assert preview_dice_count(play, f"attack Bob range={yards}") == dice
    assert preview_dice_count(play, f"attack Bob range={yards} modifier=-5") == 1
    assert "450 yards at most" in play.preview_line("attack Bob range=451").refusal


def test_bow_attack_applies_arrow_and_rate():
    play = start_duel(build_ann("weapon:Self Bow", Strength=5, Archery=5), build_bob(armor="Breastplate"))
    line = 'attack Bob actions=3 arrow="Frog Crotch" defence="abort to stunt parry"'
    text = play.run(line, dice="7,7,7,2,2, 2, 7,2,2,2,2, 2")
    assert "Strength 3 + Frog Crotch 4 + net 3 - soak, half Stamina 1" in text
    assert "- soak, Breastplate 4 - soak, Frog Crotch on armour 4" in text
    play.run("attack Bob")
    with expect_error("rate_exceeded", "Self Bow", 2):
        play.run("attack Bob")


@pytest.mark.parametrize(
    ("weapon", "situation", "difficulty"),
    [("Axe", "murk,pulled", 4), ("Axe", "blind,25%", 4), ("Axe", "90%", 4), ("Javelin", "75%", 6)],
)
def test_situation_and_shield_raise_difficulty(weapon, situation, difficulty):
    play = start_duel(build_ann(f"weapon:{weapon}"), build_bob(shield="Tower Shield"))
    assert play.preview_line(f"attack Bob situation={situation}").roll.term.difficulty == difficulty


def test_pulled_attack_deals_bashing():
    play = start_duel(build_ann("weapon:Knife"), build_bob())
    play.run("attack Bob situation=pulled", dice="7,7,2,2,2, 7,7")
    assert (play.get_state("Bob").bashing, play.get_state("Bob").lethal) == (2, 0)


def test_run_spends_turn_and_reflects_wounds():
    play = start_duel(build_ann(), build_bob(), "damage Ann 2 bashing")
    assert "11 yards" in play.run("run")
    with pytest.raises(RuleViolation):
        play.run("attack Bob")


def test_power_combat_enables_optional_rules():
    play = start_duel(build_ann("weapon:Knife", essence=3), build_bob("weapon:Knife", Melee=3, armor="Lamellar"))
    with expect_error("needs_power_combat", "power_combat"):
        play.run("parry Bob")
    play.run("rule set power_combat yes")
    assert (preview_dice_count(play, "check Ann Lore"), play.get_derived_stats("Bob")["Dodge"]) == (1, "4")
    play.run("parry Bob", "set Ann personal 0")
    text = play.run("attack Bob actions=2 stunt=1", "attack Bob", dice="7,2,2,2, 2,2,2, 2,2,2, 7,2, 7,2")
    assert (parse_pool_sizes(text, "parry"), parse_pool_sizes(text, "damage")) == ([3, 2], [3])
    assert play.get_meters("Ann")["personal"] == 2


def test_manual_dice_prompt_for_each_attack_roll():
    play = start_duel(build_ann("weapon:Axe"), build_bob(), "dice Ann,Bob table")
    suspended = play.answer_prompt(play.start_action("attack Bob"), defence="abort to dodge")
    labels = []
    for input_text in ("10 8 7 2 2", "=1", "botch", "=4", "2"):
        labels.append(suspended.prompt.requests[0].roll.label)
        suspended = play.answer_prompt(suspended, input_text)
    assert labels == ["Axe", "dodge", "against knockdown", "damage", "against stun"]
    assert play.list_effects("Bob") == ["Prone", "Stunned"]


def test_kick_below_dexterity_2_loses_die():
    assert preview_dice_count(start_duel(build_ann(Dexterity=1), build_bob()), "attack Bob with=Kick") == 1 + 2 - 1 - 1


def test_terror_does_not_affect_exalted():
    play = start_duel(build_ann(), build_bob(), "effect Bob Terrifying")
    assert play.preview_line("attack Bob").roll.label == "Fist"
