"""The `rule` commands, given as command lines and through forms."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.content.reference import build_topics
from tableside.rules.content.schema import get_rule_value
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.house_rules import references
from tableside.rules.views.log_formatter import format_entry


@pytest.fixture
def play():
    return CampaignDriver("randomanime", demo=True)


def get_reference_item(play, key):
    items = (item for topic in build_topics(play.campaign.rulebook) if topic.key for item in topic.items)
    return next(item for item in items if item.key == key)


def test_setting_override_applies_persists_and_can_be_undone(tmp_path):
    play = CampaignDriver("randomanime", demo=True, path=tmp_path / "c.tableside")
    before = int(play.get_derived_stats("Kaede")["Dodge DT"])
    assert play.run("rule set defense_base 9") == "House rule: defense_base, 7 → 9."
    play.run("rule set level_costs 1, 2, 3, 4, 5, 6, 7", "rule edit Prone modifiers='dt -4'")
    play.reopen()
    assert int(play.get_derived_stats("Kaede")["Dodge DT"]) == before + 2
    play.run("undo", "undo", "undo")
    assert (int(play.get_derived_stats("Kaede")["Dodge DT"]), play.campaign.rulebook.ruled) == (before, set())


def test_override_logs_newly_illegal_sheets_without_editing_them(play):
    sheets = play.campaign.stores["sheet"]
    output = play.run("rule edit 'Heavy Strike' requires='Weapon Specialization'").splitlines()
    assert output[1:] == [
        "Kaede's sheet is now illegal, and is left as it is: Heavy Strike needs Weapon Specialization."
    ]
    assert play.campaign.stores["sheet"] == sheets
    assert "Kaede's sheet is legal again." in play.run("rule reset heavy strike")


def test_origin_is_table_until_value_equals_default(play):
    play.run("rule set sp_new_skill 6", "rule edit 'Heavy axe' damage=7", "rule strike Crossbow")
    play.run("rule copy 'Heavy sword' Zweihänder")
    keys = ("settings.sp_new_skill", "weapons.Heavy axe", "weapons.Zweihänder", "weapons.Crossbow")
    assert {get_reference_item(play, key).origin for key in keys} == {"table"}
    assert get_reference_item(play, keys[0]).default_text == "8 (game's rule)"
    assert get_reference_item(play, keys[3]).value_text == "struck out"
    play.run("rule set sp_new_skill 8", "rule edit 'Heavy axe' damage=6", "rule reset Crossbow")
    assert [get_reference_item(play, key).origin for key in keys] == ["text", "text", "table", "house"]


def test_roll_modifier_from_overridden_row_has_table_origin(play):
    play.run("rule edit 'Signature Weapon' modifiers='strike = 3'")
    (roll, *_) = [part for part in play.session.run_line("attack b1").parts if getattr(part, "modifiers", ())]
    assert ("Signature Weapon", 3, "table") in [(item.reason, item.amount, item.origin) for item in roll.modifiers]


def test_derived_stat_from_overridden_setting_has_table_origin():
    play = CampaignDriver("anomaly", "create Ada")

    def get_origins():
        return {value.label: value.origin for value in play.view.list_derived_stats(play.validate_sheet("Ada"))}

    before = get_origins()
    play.run("rule set starting_xp 5")
    assert (before["XP"], get_origins()["XP"], get_origins()["Level"]) == ("text", "table", "text")


@pytest.mark.parametrize(
    ("line", "code", "detail"),
    [
        ("rule set defense_base", "missing_value", "rule set"),
        ("rule set realm Shonnen", "unknown_name", "Did you mean Shonen"),
        ("rule add weapons SWORD size=3 damage=1", "duplicate_row", "Sword"),
        ("rule add weapons Katana size=3 damage=4 skill=Mele", "unknown_name", "Did you mean Melee"),
        ("rule add npcs Rat ratings='hpp = 3'", "unknown_name", "Did you mean hp"),
        ("rule strike Sword", "row_in_use", "Kaede"),
        ("rule strike skills Faith", "row_in_use", "Mystic (classes)"),
        ("rule strike realms Shonen", "row_in_use", "by realm"),
        ("rule reset Sword", "already_default", ""),
    ],
)
def test_invalid_override_is_rejected_and_changes_nothing(play, line, code, detail):
    version = play.campaign.version
    with expect_error(code, detail):
        play.run(line)
    assert play.campaign.version == version


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("rule set max_standard_actions 10", "from 1 to 9"),
        ("rule set defense_base 10000", "9,999"),
        ("rule set tier_skill 1, 2", "exactly 4 items"),
        ("rule add weapons Katana size=3", "damage"),
        ("rule edit Sword dammage=4", "dammage"),
        ("rule edit Blessing note=x", "conditions Blessing.*gimmicks Blessing"),
    ],
)
def test_invalid_form_argument_is_named_and_changes_nothing(play, line, pattern):
    version = play.campaign.version
    with pytest.raises(RuleError, match=pattern):
        play.run(line)
    assert play.campaign.version == version


def test_misspelt_stat_is_rejected_unless_forced(play):
    with expect_error("unknown_reference", "Did you mean damage", error_type=RuleViolation):
        play.run("rule edit Prone modifiers='dammage = -1'")
    assert "Forced" in play.run("force rule edit Prone modifiers='dammage = -1'")


def test_game_specific_modifier_key_is_accepted_without_warning():
    play = CampaignDriver("late-legends")
    output = play.run("rule add gear Ember modifiers='Fire resistance = 1, Fire affinity = 1'")
    assert output == "House rule: Ember (gear), added."


def test_row_removal_is_rejected_until_row_is_unused(play):
    play.run("rule add conditions Inked", "effect Jiro Inked")
    for verb in ("strike", "reset"):
        with expect_error("row_in_use", "Jiro"):
            play.run(f"rule {verb} Inked")
    assert "deleted" in play.run("clear Jiro Inked", "rule strike Inked")
    assert not play.campaign.rulebook.ruled


def test_row_removal_of_last_row_is_rejected(play):
    play.run("rule strike npcs Weak", "rule strike npcs Strong")
    with expect_error("last_row", "Ordinary"):
        play.run("rule strike npcs Ordinary")


def test_override_that_fails_dry_run_is_rejected(play, monkeypatch):
    game = play.campaign.game
    run_attack = game.run_attack
    monkeypatch.setattr(
        game, "run_attack", lambda context: (1 // context.rulebook.settings.shield_dt, run_attack(context))
    )
    play.run("rule set shield_dt 2")
    with expect_error("dry_run_failed", "shield_dt"):
        play.run("rule set shield_dt 0")
    assert play.campaign.rulebook.settings.shield_dt == 2


def test_bestiary_override_is_hidden_from_players(play):
    entry = play.session.run_line("rule add bestiary Oni ratings='hp = 60'")
    assert format_entry(entry, AUDIENCE) == ""
    assert "Oni" not in str(build_topics(play.campaign.rulebook, for_gm=False))


def test_edit_form_with_invalid_value_stays_open(play):
    suspended = play.answer_prompt(play.start_action("rule edit Prone"), modifiers="dt")
    assert "name = 1" in suspended.prompt.fields[0].error_message
    play.answer_prompt(suspended, modifiers="DT: -3; at -1")
    assert play.campaign.rulebook.conditions["Prone"].modifiers == {"dt": -3, "at": -1}


def test_form_field_help_is_schema_description(play):
    fields = {field.label: field for field in play.start_action("rule edit Sword").prompt.fields}
    assert fields["Strength"].help == "Whether Strength is added to the damage."


@pytest.mark.parametrize("game", ALL_GAMES)
def test_form_submitted_unedited_changes_nothing(game):
    play = CampaignDriver(game)
    for key in references.list_rule_keys(play.campaign.rulebook):
        verb = "set" if key.startswith("settings.") else "edit"
        entry = play.answer_prompt(play.start_action(f'rule {verb} "{key}"'))
        assert format_entry(entry, play.session.seat).endswith("is left as it was.")
    assert not play.campaign.rulebook.ruled


def test_copied_skill_accepts_steps_and_rejects_unknown_cost():
    play = CampaignDriver("late-legends")
    play.run("rule copy Lunge Thrust steps='attack +5, self heal 3'")
    assert get_rule_value(play.campaign.rulebook, "skills.Thrust")["steps"] == ["attack +5", "self heal 3"]
    with pytest.raises(RuleError, match="Thrust"):
        play.run("rule edit Thrust cost='luck = 1'")


def test_long_mapping_entry_edit_preserves_other_entries(play):
    before = play.campaign.rulebook.npcs["Weak"].ratings
    suspended = play.start_action("rule edit npcs Weak")
    assert [field.value for field in suspended.prompt.fields[:3]] == ["hp", "25", ""]
    play.answer_prompt(suspended, **{"ratings-hp": "15", "ratings-shown": "rf", "ratings-rf": ""})
    other_ratings = {key: value for key, value in before.items() if key != "rf"}
    assert play.campaign.rulebook.npcs["Weak"].ratings == other_ratings | {"hp": 15}
    play.run("rule edit npcs Weak ratings-hp=25 ratings-add='RF = 1'")
    assert not play.campaign.rulebook.ruled
