"""Feats and spells that a GM writes as steps.

Ash has Fight +3 ▲2, Damage +5 and rank 2 in every attribute. Bo has Parry +3 ▲1, Toughness +5 (2 of it armor),
Willpower rank 2, Endurance 7 and Nerve 8.
"""

import pytest
from icepool import d4, d6, d10
from icepool import map as map_dice

from support.anomaly import MISS, build_oracle_roll
from support.errors import expect_error
from tableside.rules.games.anomaly.feats import compile_power

HIT = [8, 1, 1, 4, 1]
"""Ash's Fight 11 against Bo's Parry 7: a hit that does not Rattle."""
HIT_MARGIN = build_oracle_roll(2, 3) - build_oracle_roll(1, 3)


@pytest.fixture
def start_with_power(play, start_duel):
    """Return a function that types the row Hex into `table`, gives it to both duelists, and starts the duel."""

    def start_fight(table, steps, fields=""):
        play.run(f"rule add {table} Hex steps='{steps}' {fields}")
        ratings = {f"{table[:-1]}:Hex": 1}
        return start_duel(ratings, ratings)

    return start_fight


def compute_mean_damage(get_damage, hit_margin=HIT_MARGIN):
    """Return the mean of `get_damage(margin)` over Ash's hits, where `margin` is Damage less Toughness."""
    return float(map_dice(lambda hit, margin: get_damage(margin) if hit > 0 else 0, hit_margin, d10 - d10).mean())


def test_burning_spell_damages_at_each_turn_start(start_with_power):
    play = start_with_power("spells", "cost 2 work; at turn start for 2 rounds: damage 2")
    play.run("use Hex Bo", "next", dice=[])
    assert (play.format_pools("Bo"), play.get_meters("Ash")["work"]) == ("9/5/7/6/5/7", 4)
    play.run("next", "next", "next", "next", dice=[])
    assert (play.get_meters("Bo")["endurance"], play.list_effects("Bo")) == (3, [])


def test_shield_spell_absorbs_hit_before_endurance(start_with_power):
    play = start_with_power("spells", "shield 2*WIL")
    play.run("use Hex Bo")
    play.run("attack Bo", dice=[*HIT, 9, 3])
    assert (play.format_pools("Bo"), play.list_effects("Bo")) == ("9/5/7/6/5/7", [])


@pytest.mark.parametrize(("kind", "pools"), [("", "9/7/8/6/5/7"), ("blood", "9/7/8/6/5/7"), ("stamina", "9/7/8/3/5/7")])
def test_temporary_health_absorbs_only_loss_of_health(start_duel, kind, pools):
    play = start_duel()
    play.run("heal Bo 5 shield", f"damage Bo 3 {kind}")
    assert play.format_pools("Bo") == pools


def test_temporary_health_lowers_drop_chance_across_two_attacks(start_duel):
    play = start_duel()
    play.run("set Bo health 1", "heal Bo 17 shield")
    assert 0 < play.preview_line("attack Bo attacks=2").attack.drop_chance < 1e-3
    play.run("heal Bo 1 shield")  # each hit deals at most 9
    assert play.preview_line("attack Bo attacks=2").attack.drop_chance == 0


def test_health_modifier_raises_endurance_until_it_ends(start_with_power):
    play = start_with_power("spells", "health +4")
    play.run("use Hex Bo", "damage Bo 2")
    assert (play.get_meters("Bo")["endurance"], play.get_meters("Bo")["health"]) == (9, 18)
    play.run("clear Bo Hex")
    assert play.get_meters("Bo")["endurance"] == 5


def test_upkeep_is_paid_each_turn_until_unaffordable(start_with_power):
    play = start_with_power("spells", "upkeep 4 work a turn; toughness +2")
    play.run("use Hex Bo", "next", "next")
    assert (play.get_meters("Ash")["work"], play.get_card("Bo")["Toughness"]) == (2, "+7")
    play.run("next", "next")
    assert (play.get_meters("Ash")["work"], play.get_card("Bo")["Toughness"]) == (2, "+5")


def test_failed_casting_starts_no_upkeep(start_with_power):
    play = start_with_power("spells", "upkeep 1 work; toughness +2", "roll=Willpower")
    play.run("use Hex difficulty=6", dice=[4])
    assert play.list_effects("Ash") == []


def test_counterattack_is_free_and_follows_attack(start_with_power):
    play = start_with_power("spells", "when attacked: counterattack")
    play.run("use Hex Bo")
    assert "Bo misses Ash" in play.run("attack Bo", dice=[*MISS, 1, 1, 1, 9, 9])
    assert (play.get_state("Bo").actions_used, play.get_state("Bo").attacks_made) == (0, 0)


@pytest.mark.parametrize("trigger", ["when attacked: attacker", "self after a hit:", "self before a roll:"])
def test_trigger_that_kills_attacker_ends_declared_attacks(start_with_power, trigger):
    play = start_with_power("spells", f"{trigger} damage 50", "actions=0")
    play.run(f"use Hex {'Bo' if 'attacker' in trigger else 'Ash'}")
    play.run("attack Bo attacks=2", dice=[*HIT, 1, 9] if "hit" in trigger else [])
    assert play.get_status("Ash") == "dead"


def test_trigger_that_drains_pools_does_not_refuse_attack(start_with_power):
    play = start_with_power("feats", "cost 1 work; attack +1", "during=attack")
    play.run("effect Ash Cursed steps='before a roll: lose 9 work'")
    assert "misses" in play.run("attack Bo feats=Hex", dice=MISS)


@pytest.mark.parametrize(("face", "endurance"), [(5, 5), (4, 2)])
def test_save_must_exceed_difficulty(start_with_power, face, endurance):
    play = start_with_power("spells", "save WIL vs 4+Intellect for half: damage 5")
    play.run("use Hex Bo", dice=[face])
    assert play.get_meters("Bo")["endurance"] == endurance


def test_default_save_and_casting_roll_are_in_odds(start_with_power):
    play = start_with_power("spells", "try damage 1d6", "roll=Willpower")
    odds = play.preview_line("use Hex Bo difficulty=5").attack
    assert (odds.hit_chance, odds.mean_damage) == pytest.approx((0.7 * 0.4, 0.7 * 0.4 * 3.5))


def test_damage_less_armor_subtracts_toughness(start_with_power):
    play = start_with_power("feats", "damage 6+Level+Melee less armor")
    play.run("use Hex Bo")
    assert (play.get_meters("Bo")["endurance"], play.get_state("Ash").actions_used) == (7 - (8 - 5), 1)


def test_losing_nerve_causes_panic_roll(start_with_power):
    play = start_with_power("spells", "lose 4 nerve; self regain 1 work", "cost='work = 3'")
    play.run("use Hex Bo", dice=[1, 9])
    assert (play.list_effects("Bo"), play.get_meters("Ash")["work"]) == (["Panicked"], 4)


def test_extra_action_lasts_through_next_turn(start_with_power):
    play = start_with_power("spells", "extra action")
    play.run("use Hex Bo", "next", "attack Ash", "attack Ash", "move", "next", "next", "move", "move")
    with expect_error("no_actions_left", "Bo"):
        play.run("move")


def test_attack_step_costs_no_further_action(start_with_power):
    play = start_with_power("feats", "attack; if hit Fear through next turn")
    play.run("use Hex Bo", dice=[*HIT, 5, 3])
    assert (play.get_meters("Bo")["endurance"], play.get_state("Ash").actions_used) == (5, 1)
    play.run("next")
    assert play.list_effects("Bo") == ["Fear"]
    play.run("next")
    assert play.list_effects("Bo") == []


@pytest.mark.parametrize(
    ("step", "dice", "damage", "mean_damage"),
    [
        ("ignore armor", [*HIT, 5, 3], 4, compute_mean_damage(lambda margin: max(0, margin + 2))),
        ("multiply damage by 3", [*HIT, 5, 3], 6, compute_mean_damage(lambda margin: 3 * max(0, margin))),
        (
            "deny defence",
            [1, 1, 1, 5, 3],
            2,
            compute_mean_damage(lambda margin: max(0, margin), build_oracle_roll(2, 3) - 3),
        ),
        ("damage 1d6", [*HIT, 5, 3, 4], 6, compute_mean_damage(lambda margin: max(0, margin) + d6)),
        (
            "attack +1d4",
            [4, 1, 1, 1, 4, 1, 5, 3],
            2,
            compute_mean_damage(lambda margin: max(0, margin), HIT_MARGIN + d4),
        ),
    ],
)
def test_attack_feat_steps_apply_to_one_attack_and_its_odds(start_with_power, step, dice, damage, mean_damage):
    play = start_with_power("feats", f"cost 1 work; {step}", "during=attack")
    assert play.preview_line("attack Bo feats=Hex").attack.mean_damage == pytest.approx(mean_damage)
    play.run("attack Bo feats=Hex", dice=dice)
    assert (play.get_meters("Bo")["endurance"], play.get_meters("Ash")["work"]) == (7 - damage, 5)
    assert play.list_effects("Ash") == []


def test_impact_feat_steps_need_least_damage_in_play_and_odds(start_with_power):
    play = start_with_power("feats", "cost 1 work; damage 3", "impact='any hit' least_damage=2")
    expected = compute_mean_damage(lambda margin: margin + 3 if margin >= 2 else max(0, margin))
    assert play.preview_line("attack Bo feats=Hex").attack.mean_damage == pytest.approx(expected)
    play.run("attack Bo feats=Hex", dice=[*HIT, 5, 3])
    assert (play.get_meters("Bo")["endurance"], play.get_meters("Ash")["work"]) == (2, 5)


def test_unaffordable_impact_feat_is_skipped(start_with_power):
    play = start_with_power("feats", "cost 7 work; damage 3", "impact='any hit'")
    play.run("attack Bo feats=Hex", dice=[*HIT, 5, 3])
    assert play.get_meters("Bo")["endurance"] == 5


def test_defense_feat_steps_last_for_that_attack(start_with_power):
    play = start_with_power("feats", "parry +4; toughness +1; damage 1", "during=defence")
    assert "misses" in play.run("attack Bo their_feats=Hex", dice=HIT)
    assert (play.list_effects("Bo"), play.get_meters("Ash")["endurance"]) == ([], 5)


def test_check_feat_steps_modify_that_check(start_with_power):
    play = start_with_power("feats", "cost 1 work; check +Presence", "during=check")
    assert "= 9" in play.run("check Ash Strength feats=Hex", dice=[5])
    assert (play.list_effects("Ash"), play.get_meters("Ash")["work"]) == ([], 5)


def test_dice_modifier_is_rolled_in_contest(start_with_power):
    play = start_with_power("spells", "check +1d4")
    play.run("use Hex")
    assert "Ash beats Bo" in play.run("contest Ash Willpower Bo Willpower", dice=[3, 5, 7])


def test_note_is_shown_when_chosen_and_used(start_with_power):
    play = start_with_power("spells", "heal 1; note Smells of smoke")
    assert "Smells of smoke" in play.press_command("use").prompt.title
    assert "Smells of smoke" in play.run("use Hex")


def test_condition_with_harmful_flag_targets_enemy(start_with_power):
    play = start_with_power("spells", "Unaware")
    assert compile_power(play.campaign, play.campaign.rulebook.spells["Hex"]).effective_targeting.side == "enemy"


def test_every_shipped_power_has_description(play):
    rulebook = play.campaign.rulebook
    descriptions = {
        row.name: compile_power(play.campaign, row).format_description()
        for row in (*rulebook.feats.values(), *rulebook.spells.values())
    }
    assert all(descriptions.values())
    assert all(text in descriptions["Mighty Blows"] for text in ("melee hit", "1 stamina", "Knocked down", "light"))


@pytest.mark.parametrize(
    ("table", "fields"),
    [("spells", ""), ("feats", ""), ("feats", "actions=0"), ("feats", "during=attack"), ("feats", "during=defence")],
)
def test_tactics_use_house_power_of_quick_npc(play, table, fields):
    play.run(f"rule add {table} Hex steps='cost 6 work; damage 4' {fields}", "add Imp", "add Ogre side=party")
    play.run("set Imp Hex 1")
    play.start_fight(*(["Ogre", "Imp"] if "defence" in fields else ["Imp", "Ogre"]))
    assert play.run("auto").count("Imp uses Hex") == 1


def test_quick_npc_takes_stat_block_numbers(play):
    numbers = {"Fight": 7, "Parry": 5, "Dodge": -1, "Toughness": 6, "Move": 12, "Attacks": 3, "Willpower": 4}
    play.run("add Ogre", "add Imp", *(f"set Ogre {label} {value}" for label, value in numbers.items()))
    card = play.get_card("Ogre")
    assert [card[label] for label in ("Fight", "Parry", "Dodge", "Move")] == ["+7 ▲1", "+5 ▲1", "-1 ▲1", "12 m"]
    assert play.preview_roll("check Ogre Willpower") == (4, 0)
    play.start_fight("Ogre", "Imp").run("attack Imp attacks=3", dice=[1, 1, 10, 10] * 3)
    assert play.get_state("Ogre").attacks_made == 3


def test_ignore_armor_removes_armor_part_of_quick_npc_toughness(play):
    play.run("rule add feats Hex steps='ignore armor' during=attack", "add Ogre", "set Ogre Armor 2")
    play.create_character("Ash", ratings={"feat:Hex": 1}).start_fight("Ash", "Ogre")
    play.run("attack Ogre feats=Hex", dice=[*HIT, 2, 4])
    assert play.get_meters("Ogre")["endurance"] == 6 - ((2 + 5) - (4 + 3 - 2))


def test_consumable_takes_one_action(start_duel):
    play = start_duel()
    play.run("rule add consumables Tonic steps='regain 2 stamina'", "give Ash Tonic", "set Ash stamina 1", "use Tonic")
    assert (play.get_meters("Ash")["stamina"], play.get_state("Ash").actions_used) == (3, 1)
