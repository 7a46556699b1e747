"""Late Legends' steps of the shared attack sequence."""

from collections.abc import Callable, Sequence

from tableside.rules.combat.attack_sequence import AttackRules, select_defense
from tableside.rules.combat.reach import Reach
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackResolution
from tableside.rules.games.late_legends import action_economy, damage
from tableside.rules.games.late_legends.attack import odds, outcome
from tableside.rules.games.late_legends.attack.declaration import AttackDeclaration, build_attack_reach
from tableside.rules.games.late_legends.attack.defense import DefenseChoice, ask_defense, count_available_reactions
from tableside.rules.games.late_legends.attack.odds import TargetStates
from tableside.rules.games.late_legends.attack.resolution import AttackState
from tableside.rules.games.late_legends.attack.skill_declaration import SkillDeclaration, build_default_declaration
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.serialization import replace


class AttackDeclared(Event, frozen=True):
    attack: AttackDeclaration

    def write_to(self, log: CommandLog) -> None:
        parameters = self.attack.parameters
        text = f" with {parameters.name} ({', '.join(filter(None, [parameters.damage_type, parameters.element]))}"
        range_text = redact_text(parameters.attacker, f", {parameters.range} m")
        log.add_detail(parameters.actor, " attacks ", self.attack.targets, text, range_text, ").")


class LateLegendsAttackRules(
    AttackRules[GameContext, AttackDeclaration, AttackDeclaration, DefenseChoice, TargetStates, AttackState]
):
    def __init__(self, resolve_skill: Callable[[GameContext, SkillDeclaration], None]) -> None:
        """`resolve_skill` runs reaction powers. It is injected because a power can attack in turn."""
        self._resolve_skill = resolve_skill

    def get_reach(self, context: GameContext, attack: AttackDeclaration) -> Reach | None:
        return build_attack_reach(attack.parameters) if attack.costs_action else None

    def pay_attack_cost(self, context: GameContext, attack: AttackDeclaration) -> AttackDeclaration:
        if attack.costs_action:
            action_economy.pay_cost(context, attack.attacker, {"actions": 1}, "An attack")
        context.emit_event(AttackDeclared(attack))
        return attack

    def choose_defense(
        self, context: GameContext, attack: AttackDeclaration, target: Character
    ) -> DefenseChoice | None:
        """Return None if a reaction power drops the attacker or removes `target`."""
        actor = attack.parameters.actor
        if get_combatant(context.campaign, attack.attacker).attack_flags.denies_defense:
            return DefenseChoice()
        while damage.is_present(context, target):
            choice = select_defense(context, target, attack.parameters.damage_type, ask_defense)
            if (power := choice.reaction_power) is None:
                return choice
            was_up, power_target = damage.is_up(context, actor), actor if power.targeting.side == "enemy" else target
            declaration = build_default_declaration(context.campaign, target, power, [power_target])
            self._resolve_skill(context, replace(declaration, is_reaction=True))
            if was_up and not damage.is_up(context, actor):
                break
        return None

    def build_resolution(
        self, context: GameContext, attack: AttackDeclaration, defenses: Sequence[DefenseChoice]
    ) -> tuple[TargetStates, AttackResolution[AttackState]] | None:
        attacker, states = get_combatant(context.campaign, attack.attacker), []
        for target, choice in zip(attack.targets, defenses, strict=True):
            if damage.is_present(context, target):
                defender = get_combatant(context.campaign, target)
                states.append((target, AttackState(attacker, defender, count_available_reactions(defender), choice)))
        for target, _ in states[1:]:  # the roller announces the first target
            context.log.announce_unseen_attack(target)
        return (
            (states, odds.build_attack_resolution(attack.parameters, states, attack.later_attacks)) if states else None
        )

    def apply_outcome(
        self, context: GameContext, attack: AttackDeclaration, states: TargetStates, values: Sequence[AttackState]
    ) -> Sequence[Character]:
        hits = outcome.apply_attack(context, attack.parameters, states, odds.list_final_states(values))
        if attack.on_hit:
            for target, amount in hits:
                attack.on_hit(target, amount)
        return [target for target, _ in hits]
