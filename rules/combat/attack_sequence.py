"""The order of an attack in every game: pay, defend, roll, apply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Protocol

from tableside.rules.engine import effects
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.events import AttackDeclared, AttackFinished
from tableside.rules.engine.prompts import AttackResolution
lazy from tableside.rules.combat import charges, reach

DEFENSE_FORM = "defence"


class DeclaredAttack(Protocol):
    """One attack roll. It has several `targets` only if that one roll applies to all of them."""

    @property
    def attacker(self) -> Character: ...

    @property
    def targets(self) -> Sequence[Character]: ...


class AttackResult[Defense](NamedTuple):
    defenses: Sequence[Defense]
    hit_targets: Sequence[Character]


class AttackRules[Context: AnyContext, Attack: DeclaredAttack, PaidAttack, Defense, Parameters, Value: Hashable](ABC):
    """A game's part of each step of `resolve_attack`."""

    @abstractmethod
    def pay_attack_cost(self, context: Context, attack: Attack, /) -> PaidAttack | None:
        """Spend the attacker's actions and resources, and announce the attack. None cancels it."""

    @abstractmethod
    def choose_defense(self, context: Context, attack: PaidAttack, target: Character, /) -> Defense | None:
        """Settle the defence of `target` before any roll, through `select_defense`. None cancels the attack."""

    @abstractmethod
    def build_resolution(
        self, context: Context, attack: PaidAttack, defenses: Sequence[Defense], /
    ) -> tuple[Parameters, AttackResolution[Value]] | None:
        """Return the attack's numbers, and its rolls as pure steps. None means that no target is left."""

    @abstractmethod
    def apply_outcome(
        self, context: Context, attack: PaidAttack, parameters: Parameters, values: Sequence[Value], /
    ) -> Sequence[Character]:
        """Apply `values`, which has the result of each step, and return the targets that were hit."""

    def get_reach(self, context: Context, attack: Attack, /) -> reach.Reach | None:
        """Return how far `attack` goes on a map, or None if the power or the rule that grants it has checked that."""
        return reach.get_weapon_reach(context.campaign, attack.attacker)

    def resolve_attack(
        self, context: Context, attack: Attack, is_secondary: bool = False
    ) -> AttackResult[Defense] | None:
        """Run `attack`. Return None if it was cancelled. A preview skips one that `is_secondary`."""
        is_on_map = context.campaign.battle_map is not None
        limit = self.get_reach(context, attack) if is_on_map and not is_secondary else None
        if limit and not reach.check_reach(context, attack.attacker, attack.targets, limit):
            return None
        if context.campaign.has_active_effects and not _run_attack_triggers(context, attack.attacker):
            return None
        log_start = len(context.log.parts)
        paid_attack = self.pay_attack_cost(context, attack)
        if paid_attack is None:
            return None
        if context.campaign.has_active_effects and not _run_defense_triggers(context, attack):
            return None
        defenses = []
        for target in attack.targets:
            defense = self.choose_defense(context, paid_attack, target)
            if defense is None:
                return None
            defenses.append(defense)
        built = self.build_resolution(context, paid_attack, defenses)
        if built is None:
            return None
        parameters, resolution = built
        values = context.roller.run_resolution(resolution, is_secondary)
        hit_targets = self.apply_outcome(context, paid_attack, parameters, values)
        context.log.summarize_attack(log_start, attack.attacker, attack.targets, hit_targets)
        effects.end_attack_effects(context, attack.attacker)
        if is_on_map:
            charges.end_run(context, attack.attacker)
        if context.campaign.has_active_effects:
            for target in attack.targets:
                context.emit_event(
                    AttackFinished(attack.attacker, target, any(hit.id == target.id for hit in hit_targets))
                )
            context.run_triggers()
        return AttackResult(defenses, hit_targets)


def _run_attack_triggers(context: AnyContext, attacker: Character) -> bool:
    """Return False if a trigger made `attacker` fall."""
    status = context.game.get_status(context.campaign, attacker)
    context.begin_roll(attacker, "attack")
    return context.game.get_status(context.campaign, attacker) in (status, "up")


def _run_defense_triggers(context: AnyContext, attack: DeclaredAttack) -> bool:
    """Return False if a trigger removed a participant, or made the attacker fall."""
    campaign, get_status = context.campaign, context.game.get_status
    status = get_status(campaign, attack.attacker)
    for target in attack.targets:
        context.emit_and_run_triggers(AttackDeclared(attack.attacker, target))
        context.begin_roll(target, "defense")
    if not all(each.id in campaign.get_entities(CHARACTERS) for each in (attack.attacker, *attack.targets)):
        return False
    return get_status(campaign, attack.attacker) in (status, "up")


def select_defense[Context: AnyContext, Request, Choice](
    context: Context,
    defender: Character,
    request: Request,
    ask_defense: Callable[[Context, Character, Request, Choice | None], Choice],
) -> Choice:
    """Return the tactics' choice for `request`, or the answer to the game's form `ask_defense`.

    Standing orders outrank the tactics. The form applies them, with the tactics' choice as its defaults.
    """
    tactics = context.prompter.get_tactics(defender)
    choice: Choice | None = tactics.choose_defense(context.campaign, defender, request) if tactics else None
    orders = defender.standing_orders
    if choice is None or (orders and any(key.startswith(f"{DEFENSE_FORM}.") for key in orders)):
        return ask_defense(context, defender, request, choice)
    return choice
