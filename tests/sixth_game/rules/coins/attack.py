"""An attack: its declaration, and its steps in the shared attack sequence."""

from typing import NamedTuple

from tableside.rules.combat.attack_sequence import AttackRules
from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation
from tableside.rules.games.coins.combatant import build_brawl_request, get_combatant
from tableside.rules.games.coins.damage import apply_damage
from tableside.rules.games.coins.dice_terms import DIFFICULTY
from tableside.rules.modifiers import Modifier


class AttackDeclaration(NamedTuple):
    attacker: Character
    targets: list[Character]
    modifier: Modifier = NO_MODIFIER


def declare_attack(context):
    attacker = context.get_actor()
    with context.prompter.open_form("attack", f"{attacker.name} attacks") as form:
        declaration = AttackDeclaration(attacker, select_opponents(form, attacker, max_count=1), form.read_modifier())
        form.select_dice_source(attacker)
    return declaration


class CoinsAttackRules(AttackRules):
    def pay_attack_cost(self, context, attack):
        context.require_turn(attack.attacker)
        return attack

    def choose_defense(self, context, attack, target):
        """The defence is a fixed difficulty. A game that offers a choice calls `select_defense` here."""
        return DIFFICULTY

    def build_resolution(self, context, attack, defenses):
        """The resolution's value is whether the attack hits. `apply_outcome` needs only the target."""
        (target,), (difficulty,) = attack.targets, defenses
        request = build_brawl_request(context.campaign, attack.attacker, attack.modifier)
        has_one_heart = get_combatant(context.campaign, target).hearts == 1
        return target, AttackResolution(
            target,
            initial_value=False,
            steps=[lambda _: Continuation(request, lambda total: total >= difficulty)],
            get_outcome=lambda is_hit: AttackOutcome(is_hit, int(is_hit), is_hit and has_one_heart),
        )

    def apply_outcome(self, context, attack, target, values):
        if not values[-1]:
            return []
        apply_damage(context, target, 1)
        return [target]


resolve_attack = CoinsAttackRules().resolve_attack
