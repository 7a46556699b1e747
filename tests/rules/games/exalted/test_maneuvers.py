import pytest

from support.errors import expect_error
from support.exalted import build_ann, build_bob, preview_dice_count, start_duel


def test_sweep_knocks_target_prone():
    play = start_duel(build_ann(Brawl=1), build_bob())
    assert "misses" in play.run("attack Bob move=sweep", dice="7,5,4,2")
    play.run("undo")
    play.run("attack Bob move=sweep", dice="10,8,3,2, 9,5,4,2, 2,2")
    assert play.list_effects("Bob") == ["Prone"]


def test_throw_damages_only_fallen_target():
    play = start_duel(build_ann(Strength=4, Brawl=3), build_bob())
    text = play.run("attack Bob move=throw", dice="10,10,8,7,3,2, 7,6,2, 7,7")
    assert "throws Bob 4 yards" in text and "knocked back" not in text
    assert (play.get_state("Bob").bashing, play.list_effects("Bob")) == (2, ["Prone"])
    play.run("undo")
    play.run("attack Bob move=throw", dice="10,10,8,7,3,2, 10,6,2")
    assert (play.get_state("Bob").bashing, play.list_effects("Bob")) == (0, [])


def test_disarm_removes_weapon_until_readied():
    play = start_duel(build_ann("weapon:Axe", Melee=3), build_bob("weapon:Knife", Melee=3))
    line = 'attack Bob move=disarm defence="abort to parry"'
    assert "vs difficulty 2: failure" in play.run(line, dice="10,9,8,7,4,2, 7,3,2, 8,6,5,3")
    assert (play.list_effects("Bob"), play.get_state("Bob").lethal) == (["Disarmed"], 0)
    play.run("next", dice="1,10")
    assert play.preview_line("attack Ann modifier=1").roll.label == "Fist"
    play.run("ready")
    assert play.list_effects("Bob") == []


def test_ranged_disarm_doubles_success_penalty():
    play = start_duel(build_ann("weapon:Self Bow", Archery=3), build_bob("weapon:Knife", Melee=3))
    text = play.run("attack Bob move=disarm", dice="10,9,8,7,4,2, 8,6,5,3")
    assert "vs difficulty 1: success" in text and "keeps hold" in text


def start_clinch():
    play = start_duel(build_ann(), build_bob(Brawl=2))
    play.run("attack Bob move=clinch", dice="7,2,2,2,2")
    assert play.list_effects("Ann") == play.list_effects("Bob") == ["Clinched"]
    with expect_error("already_grappled"):
        play.run("clinch")
    play.run("next", dice="10,1")
    return play


def test_clinch_control_margin_adds_damage():
    play = start_clinch()
    text = play.run("attack Bob", dice="10,8,7,2,2, 9,5,4,1, 7,2,2,2,2")
    assert "Damage dice 5 = Strength 3 + hurt 2 + net 3 - soak, Stamina 3" in text
    assert "knocked back" not in text
    play.run("next")
    assert play.campaign.fight.round == 3


@pytest.mark.parametrize(
    ("line", "dice", "effects", "bashing"),
    [
        ("clinch hold=hold", "10,8,7,2,2, 2,2,2,2", ["Clinched"], (0, 0)),
        ("clinch hold=release", "10,8,7,2,2, 2,2,2,2", [], (0, 0)),
        ("clinch hold=throw", "10,8,7,2,2, 2,2,2,2, 2,2,2, 7", ["Prone"], (0, 1)),
        ("clinch", "7,2,2,2,2, 7,2,2,2", ["Clinched"], (0, 0)),
        ("clinch", "2,2,2,2,2, 10,2,2,2, 7,7", ["Clinched"], (2, 0)),
    ],
    ids=["hold", "release", "throw", "tie", "lost"],
)
def test_clinch_control_roll_applies_winner_hold(line, dice, effects, bashing):
    play = start_clinch()
    play.run(line, dice=dice)
    assert play.list_effects("Bob") == effects
    assert (play.get_state("Ann").bashing, play.get_state("Bob").bashing) == bashing


def test_clinch_uses_higher_strength_and_prevents_defense():
    play = start_duel(build_ann(Strength=5), build_bob(), "add Thug init 15")
    assert preview_dice_count(play, "attack Bob move=clinch") == 5 + 2
    play.run("attack Bob move=clinch willpower=success", "next", "effect Thug Aided modifier=20")
    play.run("force dodge Bob")
    assert "Bob dodge" not in play.run("attack Bob")


@pytest.mark.parametrize(
    ("move", "label", "dice", "difficulty"),
    [
        ("sweep", "footing", 2 + 2 - 1, 2),
        ("tackle", "footing", 3 + 2 - 1, 3),
        ("throw", "footing", 4 + 2 - 1, 2),
        ("disarm", "grip", 4 + 1, 1),
    ],
)
def test_maneuver_target_rolls_expected_pool(move, label, dice, difficulty):
    play = start_duel(
        build_ann(), build_bob("weapon:Knife", Wits=4, Melee=1, armor="Buff Jacket"), "dice Ann,Bob table"
    )
    suspended = play.answer_prompt(play.answer_prompt(play.start_action(f"attack Bob move={move}")), "=3")
    if move == "tackle":
        suspended = play.answer_prompt(suspended, "=3")
    roll = suspended.prompt.requests[0].roll
    assert (roll.label, roll.term.count_dice(), roll.term.difficulty) == (label, dice, difficulty)
