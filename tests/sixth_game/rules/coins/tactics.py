"""The choices for the forecast and `auto`: one attack a turn."""

from functools import partial

from tableside.rules.engine.tactics import Tactics
from tableside.rules.games.coins.attack import AttackDeclaration, resolve_attack
from tableside.rules.games.coins.combatant import get_combatant


class CoinsTactics(Tactics):
    omissions = "nothing"

    def plan_turn(self, campaign, character):
        yield partial(resolve_attack, attack=AttackDeclaration(character, self.list_enemies(campaign, character)[:1]))

    def get_health_fraction(self, campaign, character):
        combatant = get_combatant(campaign, character)
        return combatant.hearts / combatant.max_hearts

    def list_active_powers(self, campaign, character):
        return ()
