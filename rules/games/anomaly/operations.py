"""Anomaly's own power operation, and the definition that the fields of a feat or a spell compile to."""

from collections.abc import Iterator

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.games.anomaly.schema import Ability, Feat, Spell
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import FOR_THE_SCENE, Step
from tableside.rules.powers.operations import ApplyCondition, ModifyStat
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.text import format_list

NEXT_TURN_SUFFIX = " through next turn"


class InflictCondition(ApplyCondition, frozen=True, kw_only=True):
    """Lasts through the target's next turn, or for the fight. It has no source, so the target always sees it."""

    lasts_fight: bool = False

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        expiration = (
            effects.UNTIL_FIGHT_END if self.lasts_fight else effects.expire_on_next_turn(run.campaign, target, "end")
        )
        effects.apply_effect(run.context, target, self.label, expiration)
        run.record_hit(target, 0)

    def format_description(self) -> str:
        return f"applies {self.label}{' for the fight' if self.lasts_fight else NEXT_TURN_SUFFIX}"


def list_short_form_steps(row: Ability) -> tuple[Step, ...]:
    if isinstance(row, Feat):
        operation = InflictCondition(label=row.inflicts, lasts_fight=row.lasts == "fight")
        return (Step(operation),) if row.impact and row.inflicts else ()
    duration = None if row.steps else FOR_THE_SCENE
    return tuple(
        Step(ModifyStat(stat_key=key, stat_label=key, change=build_constant(amount), duration=duration))
        for key, amount in row.modifiers.items()
    )


def iter_passive_clauses(row: Ability) -> Iterator[str]:
    yield from (f"{name} {amount:+}" for name, amount in row.deltas.items())
    if row.actions != 1:
        yield f"takes {row.actions or 'no'} actions"
    if isinstance(row, Spell) and row.roll:
        yield f"rolls {row.roll}"
    if not isinstance(row, Feat):
        return
    yield from (f"{key} {amount:+}" for key, amount in row.modifiers.items())
    minimum_damage = f" for {row.least_damage} or more damage" if row.least_damage else ""
    gamble_recipient = "Damage or Toughness" if row.gamble == "payoff" else "the roll"
    clauses = (
        (row.negates, f"ignores {format_list(row.negates, 'and')}"),
        (row.picks_penalty, "ignores a chosen penalty"),
        (row.during, f"applies to {format_list(row.during, 'and')} rolls"),
        (row.frees, f"{row.frees} takes no action"),
        (row.charges, "a Move and a melee attack take one action"),
        (row.gamble, f"gambles up to {row.limit} toward {gamble_recipient}"),
        (row.impact, f"follows a successful {row.impact.removeprefix('any ')}{minimum_damage}"),
        (row.carry_percent, f"Carry Capacity +{row.carry_percent}%"),
        (row.half_cover_is_total, "half cover is total"),
        (row.not_with, f"not with {row.not_with} weapons"),
        (row.is_expendable, "expended until a breather"),
    )
    yield from (clause for field_value, clause in clauses if field_value)
