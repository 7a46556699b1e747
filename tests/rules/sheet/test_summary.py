"""Cards, stat blocks and printed sheets list each final value once."""

import re

import pytest

from support.play import ALL_GAMES, CampaignDriver
from tableside.saves.exporters.character_sheet import PrintStyle, render_html_sheet, render_stat_block
from tableside.tui.games import get_game_style
from tableside.tui.widgets.sheet_summary import render_summary


def get_layout(play):
    return get_game_style(play.view.game.key).load_layout()


def render_markdown(play, name):
    return "".join(render_stat_block(play.view, play.get_character(name).id, get_layout(play)))


def render_html(play, name):
    page = "".join(render_html_sheet(play.view, play.get_character(name).id, PrintStyle("#000", 0, get_layout(play))))
    return " ".join(re.sub(r"<[^>]+>", " ", page.partition("<body>")[2]).split())


def render_card(play, name):
    view, character_id = play.view, play.get_character(name).id
    rows = render_summary(view, character_id, view.validate_sheet(character_id), [], 200)
    return "; ".join(
        [
            *(f"{value.full_label} {value.text}" for value in view.list_card_stats(character_id)),
            *(" ".join("".join(text for text, _ in row).split()) for row in rows),
        ]
    )


def find_numbers(label, text):
    return [int(number) for number in re.findall(rf"\b{label} (-?\d+)", text)]


RENDERERS = pytest.mark.parametrize("render", [render_markdown, render_html, render_card])


@RENDERERS
def test_anima_summary_with_points_bought_lists_final_values_once(render):
    text = render(CampaignDriver("anima", "create W from=Wizard"), "W")
    assert find_numbers("Dodge", text) == [50 + 5]
    assert find_numbers("Magic Projection", text) == [90 + 10]
    assert find_numbers("Occult", text) == [20 + 15 + 15 + 5]
    assert find_numbers("(?<!Accumulated )Zeon", text) in ([], [135 + 150 + 100])


@RENDERERS
def test_anima_summary_with_raised_characteristic_lists_the_raised_score(render):
    lines = "create W from=Wizard", "lock W", "award 100 W", "buy W raise:2 STR"
    assert find_numbers("Strength", render(CampaignDriver("anima", *lines), "W")) == [5 + 1]


@RENDERERS
def test_anima_summary_from_paper_adds_later_purchases_to_the_copied_value(render):
    play = CampaignDriver("anima", "create P from=paper", "buy P final:Notice 40", "lock P", "award 100 P")
    play.run("buy P ability:Notice 10")
    assert find_numbers("Notice(?: as copied)?", render(play, "P")) == [40 + 10]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_stat_block_of_every_demo_character_repeats_no_number(game):
    play = CampaignDriver(game, demo=True)
    for character_id in play.view.character_ids:
        text = render_markdown(play, play.view.get_name(character_id))
        paragraphs = re.findall(r"^\*\*.+?:\*\* (.*)", text, re.M)
        entries = [entry for line in paragraphs for entry in line.split("; ")]
        entries += [f"{meter.label} {meter.maximum}" for meter in play.view.get_character(character_id).meters]
        assert len(entries) == len(set(entries)), text
        assert not re.search("Life Points|Health Points|Wound Points|AT C/I/T", text)


def test_exalted_stat_block_lists_committed_motes():
    text = render_markdown(CampaignDriver("exalted", demo=True), "Mirel")
    assert "Motes committed 5 (Daiklave)" in text


@RENDERERS
def test_anomaly_summary_lists_the_rank_that_the_points_buy(render):
    assert "Dexterity rank 3 (6 pt)" in render(CampaignDriver("anomaly", demo=True), "Ash")


def test_late_legends_stat_block_has_full_labels_and_health_once():
    text = render_markdown(CampaignDriver("late-legends", demo=True), "Wren")
    assert "Physical block" in text
    assert "Max health" not in text


def test_owned_item_with_meter_stays_listed():
    text = render_markdown(CampaignDriver("late-legends", demo=True), "Wren")
    assert "**Artifacts:** Bracelet of blessings; Fire pendant" in text


def test_exported_sheets_use_the_boxes_and_groups_of_the_layout():
    play = CampaignDriver("exalted", demo=True)
    assert "**Attributes:** Strength 4; Dexterity 4; Stamina 3; Charisma 3" in render_markdown(play, "Mirel")
    assert re.search(
        "Abilities Dawn Archery .* Zenith Endurance .* Charms .* Melee Excellent Strike", render_html(play, "Mirel")
    )
    assert "**Resistances:** PhR 40; DR 40" in render_markdown(CampaignDriver("anima", demo=True), "Celia")


@pytest.mark.parametrize(("game", "name"), [("anima", "Celia"), ("exalted", "Mirel"), ("anomaly", "Ash")])
def test_party_card_omits_choices_that_only_steer_creation(game, name):
    assert not re.search("Method|Ranks|Favour |Attributes as", render_card(CampaignDriver(game, demo=True), name))
