"""The origin that each modifier reports."""

import pytest

from support.anima import override_rule, start_duel, start_hero_duel
from tableside.rules.engine.default_seats import GM
from tableside.rules.views.log_formatter import format_parts


def get_modifier_origins(driver, line):
    lines = format_parts(driver.session.run_line(line).parts, GM)
    return {part.reason: part.origin for formatted_line in lines for part in formatted_line.modifiers}


SABER_LINES = ('buy Ann "Main weapon" Saber', 'attack Bob with="Saber, Thrust"')


@pytest.mark.parametrize(
    ("key", "value", "before", "line", "reason", "default_origin"),
    [
        ("settings.second_type", -5, *SABER_LINES, "Thrust", "house"),
        ("armor.Chainmail", {"penalty": -5}, "note -", "check Ann Swim", "armor", "public"),
        ("scores.8", {"modifier": 5}, "note -", "attack Bob modifier=120", "STR", "public"),
        (
            "armor.Half plate",
            {"requirement": 90},
            'buy Ann Armor "Half plate"',
            "check Ann Jump",
            "heavy armor",
            "public",
        ),
    ],
)
def test_modifier_origin_is_table_after_override(key, value, before, line, reason, default_origin):
    assert get_modifier_origins(start_hero_duel("Warrior", before), line)[reason] == default_origin
    assert get_modifier_origins(override_rule(start_hero_duel("Warrior", before), key, value), line)[reason] == "table"


def test_missile_penalty_origin_is_public_for_spell():
    assert get_modifier_origins(start_hero_duel("Wizard"), "use Ember Bob")["shot"] == "public"
    assert get_modifier_origins(start_duel('buy Ann "Main weapon" Crossbow'), "attack Bob")["shot"] == "public"
