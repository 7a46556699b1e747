import pytest

from tableside.rules.games.late_legends.attack.defense import DefenseChoice


def choose_defense(play, name, damage_type="physical"):
    return play.campaign.game.create_tactics().choose_defense(play.campaign, play.get_character(name), damage_type)


@pytest.mark.parametrize(("health", "retries"), [(50, False), (49, True)])
def test_tactics_retry_failed_defense_only_below_half_health(duel, health, retries):
    duel.run(f"set Bo health {health}")
    assert choose_defense(duel, "Bo") == DefenseChoice("block", retries)


def test_tactics_dodge_true_damage(duel):
    assert choose_defense(duel, "Bo", "true").roll_kind == "dodge"


@pytest.mark.parametrize(("step", "expected_name"), [("block +30", "Trick"), ("note shouts", None)])
def test_tactics_use_reaction_skill_only_if_its_effect_is_modeled(bran, step, expected_name):
    bran.teach_bran_skill(cost={"reactions": 1}, aim="self", steps=[step])
    power = choose_defense(bran, "Bran").reaction_power
    assert (power and power.name) == expected_name
