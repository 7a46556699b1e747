"""Using powers. Every field that `rule add` accepts takes effect."""

import pytest

from support.anima import override_rule, start_duel, start_hero_duel
from support.cli import run_cli
from support.errors import expect_error
from tableside.rules.errors import RuleError, RuleViolation


def start_duel_with_power(fields):
    return start_duel(f"rule add powers Zap {fields}", "set Ann Zap 1")


def test_attack_spell_costs_zeon_and_counts_as_shot():
    driver = start_hero_duel("Wizard")
    log = driver.run("use Ember Bob", dice="50 50")
    # Block is 90 - 80 - 120 against Heat, so Bob dodges at 10 - 30.
    assert "(Magic Projection 100) = 150" in log and "100% of 50 against AT 2" in log
    assert (driver.get_meters("Ann")["zeon"], driver.get_meters("Bob")["lp"]) == (385 - 30, 153 - 50)


@pytest.mark.parametrize(("die", "effects"), [(64, ["Partly immobilised"]), (65, [])])
def test_spell_applies_condition_unless_resisted(die, effects):
    driver = start_hero_duel("Wizard")
    driver.run("use Leaden Bob", dice=str(die))
    assert driver.list_effects("Bob") == effects


def test_healing_spell_without_enough_zeon_is_refused():
    driver = start_hero_duel("Wizard", "damage Ann 45", "set Ann zeon 60")
    driver.run("use Knit fatigue=1")
    assert driver.get_meters("Ann")["lp"] == 100 - 5
    with expect_error("insufficient_resource", "50 Zeon", 10, error_type=RuleViolation):
        driver.run("use Knit")


def test_technique_spends_ki_from_each_pool():
    driver = start_hero_duel("Technician", "rule set ki_accumulation no")
    assert "Falling Star Cut 40" in driver.run("use Falling Bob", dice="10 50")
    driver.run("use Iron")
    meters = driver.get_meters("Ann")
    assert (meters["ki_str"], meters["ki_dex"], meters["ki_con"]) == (16, 27, 5)
    assert {stat.label: stat.text for stat in driver.view.list_card_stats(driver.get_character("Ann").id)}[
        "Armor Types"
    ].startswith("Cut 3, Impact 3, Thrust 3")


def test_psychic_power_requires_potential_check():
    driver = start_hero_duel("Mentalist")
    assert "fails to take form" in driver.run("use Creeping Bob share=30", dice="50")
    driver.run("use Creeping Bob", dice="41 59")
    assert driver.list_effects("Bob") == ["Creeping Dread"]


def test_area_power_surprises_every_target():
    driver = start_hero_duel("Wizard", "add Bobby init -50")
    override_rule(driver, "powers.Ember Dart", {"attack": "projection", "damage": 10, "targets": 0})
    driver.run("init Bob -50")
    assert driver.run("use Ember bob*", dice="10 80 10 80").count("Surprised 90") == 2


@pytest.mark.parametrize("kind", ["spell", "technique", "psychic", "martial art", "race"])
def test_healing_power_of_any_kind_is_usable(kind):
    driver = start_duel_with_power(f'kind="{kind}" heals=10')
    driver.run("damage Ann 30 plain", "use Zap Ann")
    assert driver.get_meters("Ann")["lp"] == 153 - 30 + 10


def test_martial_art_with_attack_counts_modifier_once():
    driver = start_duel_with_power('kind="martial art" attack=weapon modifiers="attack 20"')
    assert driver.preview_line("attack Bob with=Zap").roll.modifiers.total == 100 + 20


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ('cost="mana 5"', "No meter “mana”"),
        ("attack=projection on_self=yes", "cannot target its user"),
        ('attack=weapon modifiers="armor 2"', "not “armor”"),
        ('modifiers="CON 2"', "Only a martial art or a race"),
    ],
)
def test_power_with_conflicting_fields_is_refused_with_cause(fields, expected):
    with pytest.raises(RuleError, match=expected):
        start_duel_with_power(fields)


def test_pack_with_conflicting_power_imports_and_reports_cause(tmp_path):
    campaign, pack = tmp_path / "c.tableside", tmp_path / "pack.toml"
    run_cli("new", campaign, "--game", "anima")
    header = 'kind = "pack"\ngame = "anima"\n'
    pack.write_text(f'{header}[powers.Zap]\nattack = "projection"\non_self = true\n')
    assert "cannot target its user" in run_cli("import", campaign, pack).out
