"""References that each game's schema declares: to rows, stat keys and other vocabularies."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.rulings import import_pack, run_handler
from tableside.rules.content.schema import coerce_rule_value
from tableside.rules.engine.entities import RULE_OVERRIDES, RuleOverride
from tableside.rules.errors import RuleViolation
from tableside.rules.house_rules import references


@pytest.mark.parametrize("game", ALL_GAMES)
def test_schema_every_text_field_declares_a_vocabulary(game):
    vocabularies = references.get_vocabularies(CampaignDriver(game).campaign.game.rulebook_type)
    assert ("conditions", "modifiers", references.MAPPING_KEYS) in vocabularies
    assert [path for path, vocabulary in vocabularies.items() if vocabulary is None] == []


@pytest.mark.parametrize("game", ALL_GAMES)
def test_bundled_content_has_no_unknown_reference(game):
    campaign = CampaignDriver(game).campaign
    assert references.find_unknown_references(campaign, references.list_rule_keys(campaign.rulebook)) == []


@pytest.mark.parametrize(
    ("game", "line", "code"),
    [
        ("randomanime", "gimmicks Feint gp=1 requires=Nonexistent", "unknown_reference"),
        ("exalted", "charms Feint requires=Nonexistent", "unknown_name"),
        ("exalted", "abilities Juggling attribute=Nonexistent", "unknown_reference"),
        ("exalted", "types Ghost minimums='Melee or Nonexistent = 1'", "unknown_reference"),
        ("anomaly", "feats Feint inflicts=Nonexistent", "unknown_name"),
        ("late-legends", "skills Feint class=Nonexistent", "unknown_name"),
    ],
)
def test_row_reference_to_missing_row_is_rejected(game, line, code):
    play = CampaignDriver(game)
    with expect_error(code, "Nonexistent"):
        play.run(f"rule add {line}")
    assert not play.campaign.rulebook.ruled


@pytest.mark.parametrize(
    ("game", "line"),
    [
        ("anima", "advantages Recovery cost=1 stats=banana amounts=40"),
        ("anima", "classes Monk may_forgo=banana"),
        ("anomaly", "feats Feint during=banana"),
        ("anomaly", "spells Spark roll=banana"),
        ("anomaly", "weapons Whip specialization=banana"),
        ("anomaly", "gear Charm deltas='banana = 1'"),
        ("late-legends", "skills Feint steps='try banana (2)'"),
        ("randomanime", """gimmicks Feint gp=1 instead='{"axes": {"banana": 1}}'"""),
    ],
)
def test_unknown_stat_is_named_in_the_log(game, line):
    assert "“banana” is not a known value" in CampaignDriver(game).run(f"rule add {line}")


def test_misspelt_advantage_stat_is_rejected_with_the_valid_spelling():
    with expect_error("unknown_reference", "Did you mean Initiative", error_type=RuleViolation):
        CampaignDriver("anima").run("rule add advantages Fast stats=Initative amounts=10")


def test_reference_in_another_letter_case_is_stored_with_canonical_spelling():
    play = CampaignDriver("randomanime")
    rows = {"Feint": {"gp": 1, "requires": ["heavy strike", "LURE"]}, "Lure": {"gp": 1}}
    import_pack(play, {"gimmicks": rows})
    assert play.campaign.rulebook.gimmicks["Feint"].requires == ("Heavy Strike", "Lure")
    with expect_error("row_in_use", "Feint"):
        play.run("rule strike Lure")


def test_stat_that_no_bundled_row_uses_is_accepted_and_applies():
    play = CampaignDriver("anima", "create Ada from=Wizard")
    before = play.campaign.get_profile(play.campaign.list_characters()[0])["Life Points"]
    entry = play.run("rule add advantages Hardy stats='life points' amounts=40")
    assert entry == "House rule: Hardy (advantages), added."
    play.run("force buy Ada Hardy 1")
    assert play.campaign.get_profile(play.campaign.list_characters()[0])["Life Points"] == before + 40


def test_campaign_with_stored_dangling_reference_opens_plays_and_accepts_edits(tmp_path):
    play = CampaignDriver("randomanime", demo=True, path=tmp_path / "c.tableside")
    row = coerce_rule_value(play.campaign.game.rulebook_type, "gimmicks.Feint", {"gp": 1, "requires": ["Nonexistent"]})
    run_handler(play, lambda context: context.campaign.put_entity(RULE_OVERRIDES, "gimmicks.Feint", RuleOverride(row)))
    play.reopen()
    play.run("attack b1", "create Ada from=random", "rule set defense_base 8")
    assert play.run("rule edit Feint gp=2") == "House rule: Feint (gimmicks), gp 1 → 2."
    with expect_error("unknown_reference", "Missing", error_type=RuleViolation):
        play.run("rule edit Feint requires='Nonexistent, Missing'")
