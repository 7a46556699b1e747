"""Skills that a GM writes in the shared grammar. Ash has power 24 and level 1; Bo has physical armor 6."""

import pytest

from support.errors import expect_error

NO_CRITICAL = 1
"""A d100 face that is below any critical threshold."""


@pytest.fixture
def teach(duel):
    duel.run("buy Ash save_height =12", "set Bo reactions 0")

    def teach_skill(steps, fields="", name="Ash"):
        duel.run(f"rule add skills Trick steps='{steps}' {fields}", f"buy {name} Trick 1")
        return duel

    return teach_skill


def get_health(play, name):
    return play.get_meters(name)["health"]


def test_burning_foe_takes_damage_on_each_of_its_turns_until_expiry(teach):
    play = teach("at turn start for 2 rounds: damage 1d6 + L")
    play.run("use Trick Bo")
    play.run("next", dice=[4])
    assert get_health(play, "Bo") == 95
    play.run("next", "next", dice=[2])
    play.run("next", "next", dice=[])
    assert (get_health(play, "Bo"), play.list_effects("Bo")) == (92, [])


def test_timed_shield_is_lost_first_and_counts_in_odds(teach):
    play = teach("shield 10 for 3 rounds")
    play.run("buy Ash bonus_shield =2", "use Trick Bo", "set Bo health 4", "heal Bo 3 shield")
    assert play.preview_line("attack Bo").attack.drop_chance == pytest.approx(0.4)
    play.run("attack Bo", dice=[NO_CRITICAL])
    assert (play.get_health_and_shield("Bo"), play.list_effects("Bo")) == ((1, 0), [])


def test_direct_damage_is_absorbed_by_timed_shield_but_health_loss_is_not(teach):
    play = teach("shield 10 for 3 rounds")
    play.run("use Trick", "damage Ash 5 health", "damage Ash 13")
    assert get_health(play, "Ash") == 92


def test_counterattack_follows_attack_and_costs_nothing(teach):
    play = teach("targets self, when attacked: counterattack")
    play.run("use Trick", "next", "buy Bo power =10")
    play.run("attack Ash defence=none", "attack Ash defence=none", dice=[NO_CRITICAL] * 4)
    assert (get_health(play, "Ash"), get_health(play, "Bo")) == (100 - 2 * 8, 100 - 2 * 18)


def test_trigger_that_fells_attacker_ends_skill_between_attacks(teach):
    play = teach("attack, attack")
    play.run("rule add skills Thorns aim=self steps='on damage: source damage 0, when attacked: counterattack'")
    play.run("buy Bo Thorns 1", "next", "use Thorns", "next", "set Ash health 1", "set Ash,Bo reactions 0")
    play.run("use Trick Bo", dice=[NO_CRITICAL] * 2)
    assert (play.get_status("Ash"), get_health(play, "Bo")) == ("down", 82)


def test_upkeep_is_paid_each_turn_and_ends_its_effects_when_unpaid(teach):
    play = teach("upkeep 4 shield a turn, power +5")
    play.run("heal Ash 6 shield", "use Trick Bo")
    assert play.get_stacks("Bo") == {"Trick": None}
    play.finish_round()
    assert play.get_health_and_shield("Ash") == (100, 2)
    play.finish_round()
    assert play.list_effects("Ash") + play.list_effects("Bo") == []


@pytest.mark.parametrize(
    ("steps", "normal_damage", "mean_damage"),
    [
        # A critical (40%) adds 10, and a perfect one (10%) 10 more.
        ("ignore armor", 24, 29),
        ("multiply damage by 2", 42, 51),
    ],
)
def test_attack_flag_changes_one_attack_and_its_odds(teach, steps, normal_damage, mean_damage):
    play = teach(f"cost 1 special, {steps}", "aim=self")
    play.run("use Trick")
    assert play.preview_line("attack Bo").attack.mean_damage == pytest.approx(mean_damage)
    play.run("attack Bo", "attack Bo", dice=[NO_CRITICAL] * 2)
    assert get_health(play, "Bo") == 100 - normal_damage - 18


def test_denied_defense_is_not_rolled(teach):
    play = teach("self deny defence, attack")
    play.run("set Bo reactions 2")
    assert play.preview_line("use Trick Bo").attack.mean_damage == pytest.approx(23)
    play.run("use Trick Bo", dice=[NO_CRITICAL])
    assert (get_health(play, "Bo"), play.get_meters("Bo")["reactions"]) == (82, 2)


def test_odds_include_steps_after_attack(teach):
    play = teach("attack, if hit true damage 1d4")
    play.run("buy Ash bonus_true_damage =2")
    assert play.preview_line("use Trick Bo").attack.mean_damage == pytest.approx(23 + 2.5 + 2)


def test_hit_without_damage_runs_only_if_hit_steps(teach):
    play = teach("attack -24, if hit Shaken, if damaged Bleeding")
    play.run("use Trick Bo", dice=[NO_CRITICAL])
    assert play.list_effects("Bo") == ["Shaken (Trick)"]


@pytest.mark.parametrize(("face", "expected_health"), [(14, 100 - 14), (15, 100 - 4)])
def test_named_save_halves_damage_before_armor(teach, face, expected_health):
    play = teach("save Acrobatics vs 15 for half: damage 20 physical less armor")
    assert play.preview_line("use Trick Bo").attack.mean_damage == pytest.approx(0.7 * 14 + 0.3 * 4)
    assert "Bo Acrobatics" in play.run("use Trick Bo", dice=[face])
    assert get_health(play, "Bo") == expected_health


def test_formula_reads_core_stats_abilities_and_battle_stats(battle):
    play = battle("create Ann", "buy Ann STR 3", "buy Ann Athletics 2", "add Thug")
    play.run("rule add skills Trick steps='damage 2*Strength + Athletics + save height'", "buy Ann Trick 1", "start")
    play.run("use Trick Thug")
    assert get_health(play, "Thug") == 60 - (6 + 2 + 10)


def test_units_multiply_cost_and_amount(teach):
    play = teach("cost 2 health per unit, units up to 3, damage 5*units")
    play.run("use Trick Bo units=3")
    assert (get_health(play, "Ash"), get_health(play, "Bo"), play.get_meters("Ash")["actions"]) == (94, 85, 1)


def test_gathered_skill_is_usable_on_later_turn(teach):
    play = teach("cost 10 health, gather 5 a turn, damage 30")
    play.run("use Trick Bo")
    assert get_health(play, "Bo") == 100
    play.finish_round()
    play.run("use Trick Bo")
    assert (get_health(play, "Ash"), get_health(play, "Bo")) == (90, 70)


def test_extra_action_applies_now_or_on_next_turn_only(teach):
    play = teach("cost 1 special, targets 2 allies, extra action")
    play.run("use Trick Ash,Bo")
    assert play.get_meters("Ash")["actions"] == 3
    play.run("next")
    assert play.get_meters("Bo")["actions"] == 3
    play.run("next", "next")
    assert play.get_meters("Bo")["actions"] == 2


def test_reaction_cost_step_makes_skill_a_defense(teach):
    play = teach("cost 1 reaction, shield 5", name="Bo")
    play.run("set Bo reactions 1")
    play.run("attack Bo defence=Trick", dice=[NO_CRITICAL])
    assert play.get_health_and_shield("Bo") == (87, 0)


def test_timed_modifiers_have_no_stacks_and_roll_their_dice(teach):
    play = teach("cost 1 special, lasts 2 rounds, power +1d4, max health +10, regain 3 shield")
    play.run("use Trick")
    assert play.get_health_and_shield("Ash") == (110, 3)
    play.run("attack Bo", "attack Bo", dice=[4, NO_CRITICAL, 1, NO_CRITICAL])
    assert get_health(play, "Bo") == 100 - 22 - 19


def test_contest_rolls_dice_modifier(teach):
    play = teach("ability +1d4")
    play.run("use Trick")
    assert "Ash beats Bo" in play.run("contest Ash Athletics Bo Athletics", dice=[3, 10, 12])


@pytest.mark.parametrize(
    "name",
    [
        *("Marked for death", "Cost of war", "Clear mind", "Target locked", "Counterattack", "damage over time"),
        *("Level 2 curse", "Curse: frail", "on fire", "source of dread", "End", "Sick until dawn", "Extra heavy"),
    ],
)
@pytest.mark.parametrize(("template", "dice"), [("{} (2)", []), ("try {} (2)", [1]), ("try heal 1 else {} (2)", [20])])
def test_any_name_is_a_condition(bran, name, template, dice):
    bran.teach_bran_skill(steps=[template.format(name)])
    bran.run("use Trick Thug", dice=dice)
    assert bran.get_stacks("Thug") == {f"{name} (Trick)": 2}


@pytest.mark.parametrize("step", ["note falls: run or else.", "try note falls: run or else."])
def test_note_step_is_logged_for_its_target(bran, step):
    bran.teach_bran_skill(steps=[step])
    assert "Thug: falls: run or else." in bran.run("use Trick Thug", dice=[1] if step.startswith("try") else [])


def test_repeated_step_renews_modifier_but_adds_advantage(teach):
    play = teach("power +2, power +5 (2), Advantage, Advantage")
    play.run("use Trick")
    effects = play.campaign.list_effects(play.get_character("Ash"))
    assert [(each.modifiers, each.stack_count) for each in effects] == [({"power": 5}, 2), *[({"advantage": 1}, 1)] * 2]


def test_row_note_shows_when_chosen_and_used(teach):
    play = teach("damage 1", "note='Smells of smoke'")
    assert "Smells of smoke" in play.press_command("use").prompt.fields[0].options[0].hint
    assert "Smells of smoke" in play.run("use Trick Bo")


def test_row_description_includes_alternative_and_passive_modifiers(teach):
    campaign = teach("heal 1", "or_steps='heal 2' modifiers='dodge = 5'").campaign
    description = campaign.game.power_rules.describe_row(campaign.rulebook, campaign.rulebook.skills["Trick"])
    assert description == (
        "Costs 1 action; targets one ally; heals 1. Or: Costs 1 action; targets one ally; heals 2. "
        "While owned: dodge +5."
    )


def test_potion_takes_the_special(duel):
    duel.run("rule add consumables Tonic steps='heal 7'", "give Ash Tonic", "damage Ash 10", "consume Tonic")
    assert (get_health(duel, "Ash"), duel.get_meters("Ash")["specials"]) == (97, 0)


def test_potion_with_note_heals_its_user(duel):
    duel.run("rule add consumables Tonic steps='heal 7, note Bitter'", "give Ash Tonic", "damage Ash 10", "use Tonic")
    assert get_health(duel, "Ash") == 97


def test_game_operations_describe_themselves(teach):
    campaign = teach("attack true Fire +2, summon Wolf (3), note falls").campaign
    definition = campaign.game.power_rules.compile_row(campaign.rulebook, campaign.rulebook.skills["Trick"])
    assert definition.format_description() == (
        "Costs 1 action; targets one enemy; attacks (True Damage, Fire, +2 power); summons Wolf ×3 (self); "
        "notes “falls” (target)."
    )


@pytest.mark.parametrize(
    "step",
    ["heal lots", "self attack", "heal 3 else heal 1", "powr +3", "damage 2d", "at trun start: heal 1", "cost 5 mana"],
)
def test_invalid_stored_step_disables_only_its_skill(bran, step):
    bran.teach_bran_skill(steps=[step])
    with expect_error("invalid_step", "Trick"):
        bran.run("use Trick Thug")
    bran.run("attack Thug", "use Lunge Thug")
    assert bran.get_meters("Bran")["actions"] == 0


@pytest.mark.parametrize(
    ("steps", "is_used"),
    [
        ("at turn start: damage 3", True),
        ("cost 5 health, damage 40", True),
        ("cost 5 health, damage 2", False),
        ("cost 100 health, damage 99", False),
        ("cost 1 special, targets self, when attacked: counterattack", True),
    ],
)
def test_tactics_use_custom_npc_skill_only_if_worthwhile(battle, steps, is_used):
    play = battle("create Bran from=Vanguard", "add Thug", f"rule add skills Trick steps='{steps}'")
    play.run("buy Thug health =100", "buy Thug Trick 1", "start", "next")
    assert ("Thug uses Trick" in play.run("auto")) == is_used


def test_quick_npc_skill_needs_no_class_weapon_and_adds_no_passive(duel):
    duel.run("buy Ash level =2", "buy Ash Singe 1", "use Singe Bo")
    assert get_health(duel, "Bo") == 95
