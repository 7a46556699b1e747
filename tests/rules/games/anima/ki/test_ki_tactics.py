"""The tactics of Ki users, through `auto`."""

from support.anima_ki import start_quick_fight

DURABLE = 'set Ann,Bob "Life Points" 5000'


def test_auto_keeps_the_ki_for_a_better_technique_that_is_one_turn_away():
    """Ann accumulates 2 Ki DEX a turn, and 1 in a turn with an attack."""
    driver = start_quick_fight("Dexterity 10", '"Ki DEX" 30')
    driver.run(
        DURABLE, "set Bob Attack 1", "design Ann Jab effect=Attack value=10", "design Ann Fang effect=Attack value=25"
    )
    assert "uses Jab" not in driver.run("auto", dice="89 10")
    driver.run("next", dice="60 10")
    assert "uses Fang" in driver.run("auto")


def test_auto_defends_with_the_highest_technique_that_suits_its_defence():
    driver = start_quick_fight(
        "Dexterity 10", '"Accumulation DEX" 20', '"Accumulation AGI" 20', '"Ki DEX" 30', '"Ki AGI" 30'
    )
    designs = ("Tap effect=Block value=10", "Wall effect=Block value=90", "Leap effect=Dodge value=100")
    driver.run(DURABLE, *(f"design Ann {each}" for each in designs), "next")
    assert "Ann uses Wall" in driver.run("auto")


def test_auto_regains_fatigue_that_causes_a_penalty():
    driver = start_quick_fight("Recovery 1")
    driver.run(DURABLE, "set Ann fatigue 5")
    assert "uses Recovery" not in driver.run("auto", dice="89 10")
    driver.run("set Ann fatigue 4")
    driver.run("next", dice="60 10")
    assert "uses Recovery" in driver.run("auto")


def test_auto_raises_a_fallen_ally_by_ki():
    driver = start_quick_fight('"Ki Healing" 1')
    driver.run(DURABLE, "add Cat side=party init 1", "set Cat lp -10", "auto")
    assert driver.get_meters("Cat")["lp"] > 0


def test_auto_augments_dexterity_once():
    driver = start_quick_fight("Dexterity 10", '"Ki DEX" 40', '"Characteristic Augmentation" 1')
    driver.run(DURABLE)
    assert "(13 Ki DEX" in driver.run("auto", dice="89 10")
    driver.run("next", dice="60 10")
    assert "uses Characteristic" not in driver.run("auto")
