"""Invariants of every game's `CharacterBuilder`."""

from random import Random

import pytest
from msgspec.structs import replace

from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command
from tableside.rules.sheet.purchases import quote_lock, quote_purchase
from tableside.rules.sheet.validation import validate_sheet
from tableside.saves.session.campaign_session import Session

pytestmark = pytest.mark.parametrize("game", ALL_GAMES)


def test_templates_are_legal(game):
    builder = CampaignDriver(game).campaign.builder
    assert builder.get_templates()
    for name in builder.get_templates():
        assert validate_sheet(builder, builder.copy_template(name)).errors == [], name


def test_random_characters_are_legal_and_differ(game):
    builder = CampaignDriver(game).campaign.builder
    sheets = [builder.generate_random_sheet(Random(seed)) for seed in range(6)]
    for sheet in sheets:
        quote = quote_lock(builder, validate_sheet(builder, sheet))
        assert (quote.rejection_message, quote.validation.errors) == ("", [])
    assert sheets[0] != sheets[1]


def test_quick_npcs_have_no_problems(game):
    builder = CampaignDriver(game).campaign.builder
    for grade in builder.get_npc_grades():
        assert validate_sheet(builder, builder.create_quick_sheet(grade)).problems == []


@pytest.mark.parametrize("is_locked", [False, True], ids=["at creation", "in play"])
def test_quoted_price_equals_charged_price(game, is_locked):
    """Buy and undo each rating, checking periodically that the stored sheet reloads."""
    play = CampaignDriver(game)
    template_name = next(iter(play.campaign.builder.get_templates()))
    play.run(*([f'create Ann from="{template_name}"', "lock Ann", "award 9999"] if is_locked else ["create Ann"]))
    character, before = play.get_character("Ann"), play.validate_sheet("Ann")
    for trait in before.traits.values():
        if trait.kind != "rating" or before.sheet[trait.key] + trait.step > trait.maximum:
            continue
        quote = play.view.quote_purchase(before, trait, before.sheet[trait.key] + trait.step)
        answers = {"buy.target": character.id, "buy.trait": trait.key, "buy.value": f"+{trait.step}"}
        play.session.submit_action(executor.force_action(Action(Command("buy"), answers=answers)), is_interactive=False)
        after = play.validate_sheet("Ann")
        spent_before = {budget.name: budget.spent for budget in before.budgets}
        costs = [
            (budget, budget.spent - spent_before.get(budget.name, 0)) for budget in after.budgets if not budget.is_limit
        ]
        charged_text = ", ".join(budget.format_price(cost) for budget, cost in costs if cost)
        quoted_text = quote.price_text.partition(" including ")[0]
        assert quoted_text == charged_text, trait.key
        assert after.sheet[trait.key] == before.sheet[trait.key] + trait.step
        play.view.list_derived_stats(after)
        play.view.list_card_stats(character.id)
        if len(after.sheet.ratings) % 8 == 0:
            assert Session(play.session.file).campaign.get_sheet(character) == after.sheet
        play.run("undo")


def test_trait_raised_then_lowered_restores_budgets_and_stats(game):
    builder = CampaignDriver(game).campaign.builder
    before = validate_sheet(builder, builder.copy_template(next(iter(builder.get_templates()))))
    for trait in before.traits.values():
        rating = before.sheet[trait.key]
        if trait.kind == "rating" and rating < trait.maximum:
            raised = quote_purchase(builder, before, trait, rating + 1).validation
            lowered = quote_purchase(builder, raised, trait, rating).validation
            assert lowered.budgets == before.budgets, trait.key
            assert builder.list_derived_stats(lowered.sheet) == builder.list_derived_stats(before.sheet), trait.key


def test_sheet_with_unknown_trait_reports_its_name(game):
    builder = CampaignDriver(game).campaign.builder
    sheet = builder.copy_template(next(iter(builder.get_templates()))).with_rating("relic:Moon Key", 1)
    assert ["Moon Key" in problem.message for problem in validate_sheet(builder, sheet).errors] == [True]


def test_paper_sheet_with_errors_allows_purchase_and_lock(game):
    builder = CampaignDriver(game).campaign.builder
    validation = validate_sheet(builder, replace(builder.create_blank_sheet(), creation_method="paper"))
    trait = next(trait for trait in validation.traits.values() if trait.kind == "rating" and trait.maximum > 1)
    quote = quote_purchase(builder, validation, trait, trait.maximum + 1)
    assert quote.objections == []
    assert f"capped at {trait.maximum}" in " ".join(problem.message for problem in quote.validation.errors)
    assert not quote_lock(builder, quote.validation).objections


def test_quote_above_maximum_has_cap_code(game):
    builder = CampaignDriver(game).campaign.builder
    validation = validate_sheet(builder, builder.create_blank_sheet())
    trait = next(trait for trait in validation.traits.values() if trait.kind == "rating" and trait.maximum > 1)
    assert quote_purchase(builder, validation, trait, trait.maximum + 1).rejection_code == "cap"
