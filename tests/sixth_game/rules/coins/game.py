"""Coins, a minimal game: an attack that rolls 5 or more on 1d6 + Might removes one Heart."""

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.engine.durations import HOUR
from tableside.rules.engine.entities import TurnSlot
from tableside.rules.engine.game_interface import Game, Meter
from tableside.rules.engine.prompts import Option
from tableside.rules.games.coins import attack, damage, dice_terms
from tableside.rules.games.coins.builder import CoinsBuilder
from tableside.rules.games.coins.combatant import build_brawl_request, get_combatant
from tableside.rules.games.coins.schema import Rules
from tableside.rules.games.coins.state import State
lazy from tableside.rules.games.coins.powers import CoinsPowerRules, use_trick
lazy from tableside.rules.games.coins.tactics import CoinsTactics


class Coins(Game):
    key, rulebook_type, create_builder, state_type = "coins", Rules, CoinsBuilder, State
    round_seconds = 6
    stats = (Option("might", "Might"),)
    damage_kinds = heal_kinds = (Option("hearts", "Hearts"),)
    rests = {"nap": HOUR}
    demo_name = "The Pond"
    demo_lines = ("create Pip from=Bruiser", "add Angry Goose", "start")

    def build_profile(self, rulebook, sheet):
        return sheet

    def parse_check(self, rulebook, line):
        return dice_terms.parse_check(line)

    def create_power_rules(self):
        return CoinsPowerRules(self)

    def create_tactics(self):
        return CoinsTactics()

    def list_meters(self, campaign, character):
        combatant = get_combatant(campaign, character)
        return [Meter("hearts", "Hearts", combatant.hearts, combatant.max_hearts, "pips")]

    def get_status(self, campaign, character):
        return "up" if get_combatant(campaign, character).hearts else "down"

    def run_attack(self, context):
        attack.resolve_attack(context, attack.declare_attack(context))

    def use_power(self, context):
        use_trick(context)

    def prepare_check(self, context, form, first_character):
        form.select_option("trait", "Trait", ["Might"])
        modifier = form.read_modifier()
        return lambda character: build_brawl_request(context.campaign, character, modifier)

    def apply_damage(self, context, character, amount, kind):
        damage.apply_damage(context, character, amount)

    def apply_healing(self, context, character, amount, kind):
        damage.change_hearts(context.campaign, character, amount)
        context.log.add_message(character, " is healed.")

    def set_meter(self, context, character, key, value):
        context.campaign.set_state(character, State(context.campaign.get_sheet(character)["hearts"] - value))

    def roll_initiative(self, context, characters):
        return [self.create_slot(context.campaign, character, int(character.is_hero)) for character in characters]

    def create_slot(self, campaign, character, initiative):
        return TurnSlot(character.id, initiative, (initiative,))

    def pass_time(self, context, character, seconds, activity):
        self.apply_healing(context, character, seconds // HOUR, "hearts")


GAME = Coins(build_command_registry)
