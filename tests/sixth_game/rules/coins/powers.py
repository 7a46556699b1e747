"""Tricks, which everyone knows, through the shared power model."""

from tableside.rules.powers import usage
from tableside.rules.powers.power_rules import PowerRules


class CoinsPowerRules(PowerRules):
    def list_trait_names(self, rulebook):
        return ("Might",)

    def get_trait(self, campaign, character, name):
        return campaign.get_profile(character)["might"]


def use_trick(context):
    user, rulebook, rules = context.get_actor(), context.rulebook, context.game.power_rules
    with context.prompter.open_form("use", f"{user.name} plays a trick") as form:
        tricks = list(rulebook.tricks.values())
        trick = form.select_named("power", "Trick", tricks, lambda row: rules.describe_row(rulebook, row))
        declaration = usage.declare_power(form, user, rules.compile_row(rulebook, trick))
    if not usage.begin_gathering(context, declaration):
        context.require_turn(user)
        usage.resolve_power(context, declaration)
