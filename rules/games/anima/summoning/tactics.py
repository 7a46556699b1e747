"""The choices of a summoner for the forecast and `auto`."""

from collections.abc import Callable, Iterable
from functools import partial

from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics, PlannedAction
from tableside.rules.games.anima.casting import concentration
from tableside.rules.games.anima.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import CONTROLLED, UNCONTROLLED, State
from tableside.rules.games.anima.summoning import checks, creatures
from tableside.rules.games.anima.summoning.checks import Attempt, Ritual

_ASSUMED_ROLL = 60
"""A check is attempted only if this roll passes it."""
_FIGHT_RITUALS = [each for each in checks.RITUALS if not each.seconds]

type _Action = PlannedAction[Rules, State, Profile]


class SummonerTurn:
    def __init__(self, tactics: AnyTactics, campaign: GameState, character: Character) -> None:
        self.tactics, self.campaign, self.character = tactics, campaign, character
        self.combatant = get_combatant(campaign, character)
        self.reserve = self.combatant.get_available_points("zeon")

    def _find_ritual(self, ability: str, level: int) -> Ritual | None:
        """Return the shortest ritual that is enough. Without allies there is time for none."""
        needed_bonus = checks.compute_difficulty(ability, level) - _ASSUMED_ROLL
        needed_bonus -= self.combatant.stats.compute_ability(ability).total
        rituals = _FIGHT_RITUALS if self.tactics.has_allies(self.campaign, self.character) else _FIGHT_RITUALS[:1]
        is_affordable = checks.compute_zeon(ability, level) <= self.reserve
        return next((each for each in rituals if is_affordable and each.bonus > needed_bonus), None)

    def _prepare_check(self, ability: str, ritual: Ritual, bind_attempt: Callable[[Attempt], _Action]) -> _Action:
        """Return the check if `ritual` is complete; else begin it, or wait."""
        completed = checks.list_completed_rituals(self.campaign, self.character)
        if ritual in completed:
            return bind_attempt(Attempt(self.character, ability, (completed[-1].modifier,)))
        current = concentration.find_concentration(self.combatant)
        if current and current.power_name == concentration.RITUAL:
            return lambda context: context.log.add_message(self.character, " continues the ritual.")
        return partial(
            concentration.start_concentrating, character=self.character, name=concentration.RITUAL, target=None
        )

    def _plan_check(
        self, ability: str, resolve: Callable[[GameContext, Attempt, Character], None], candidates: Iterable[Character]
    ) -> _Action | None:
        for creature in candidates:
            if not checks.has_hold(self.campaign, self.character, ability, creature):
                continue
            if ritual := self._find_ritual(ability, creatures.get_level(self.campaign.get_profile(creature))):
                break
        else:
            return None
        return self._prepare_check(ability, ritual, lambda attempt: lambda context: resolve(context, attempt, creature))

    def _plan_summon(self) -> _Action | None:
        """Summon the highest creature that can then be controlled."""
        rows = creatures.list_summonable(self.campaign.rulebook)
        for row in sorted(rows, key=creatures.get_row_level, reverse=True):
            level = creatures.get_row_level(row)
            total_cost = checks.compute_zeon("Summon", level) + checks.compute_zeon("Control", level)
            can_control = row.ratings["final:Gnosis"] <= checks.MAX_GNOSIS["Control"] and self._find_ritual(
                "Control", level
            )
            if can_control and total_cost <= self.reserve and (ritual := self._find_ritual("Summon", level)):
                break
        else:
            return None
        return self._prepare_check(
            "Summon", ritual, lambda attempt: partial(checks.resolve_summon, attempt=attempt, row=row)
        )

    def choose_action(self) -> _Action | None:
        """Return an action that takes the rest of the turn, or None to fight otherwise."""
        campaign, character = self.campaign, self.character
        for creature in creatures.list_in_vessels(campaign, character):
            if campaign.find_effect(creature, CONTROLLED) and self.tactics.get_health_fraction(campaign, creature):
                return partial(creatures.release_creature, summoner=character, creature=creature)
        allies = self.tactics.get_active_sides(campaign)[character.side]
        uncontrolled = [each for each in allies if campaign.find_effect(each, UNCONTROLLED)]
        return (
            self._plan_check("Control", checks.resolve_control, uncontrolled)
            or self._plan_check("Banish", checks.resolve_banish, self.tactics.list_enemies(campaign, character))
            or (None if uncontrolled else self._plan_summon())
        )
