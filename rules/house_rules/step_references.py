"""Find the conditions and traits that a power's steps name."""

from collections.abc import Iterator

import msgspec

from tableside.rules.content.rulebook import StepRow
from tableside.rules.content.schema import find_row
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.errors import RuleError
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.model import Save
from tableside.rules.powers.operations import ApplyCondition, ClearEffect, ModifyStat
from tableside.rules.powers.power_rules import get_power_rules


def _iterate_nodes(value: object) -> Iterator[object]:
    yield value
    children = msgspec.structs.astuple(value) if isinstance(value, msgspec.Struct) else value
    for child in children if isinstance(children, tuple) else ():
        yield from _iterate_nodes(child)


def list_step_nodes(campaign: AnyCampaignState, steps: tuple[str, ...]) -> list[object]:
    """Return every operation, save and amount in the valid ones of `steps`."""
    rules, nodes = get_power_rules(campaign.game), list[object]()
    # `gather` compiles only beside a cost, and `interrupted` is stored as the text of a trigger.
    costs = [f"cost 0 {meter}" for meter in rules.get_vocabulary(campaign.rulebook).meters][:1]
    for step in steps:
        try:
            definition = rules.compile_steps(campaign.rulebook, "", (*costs, step))
        except RuleError:
            continue
        nodes += _iterate_nodes(definition)
        nodes += list_step_nodes(campaign, (definition.interruption,)) if definition.interruption else ()
    return nodes


def list_step_labels(campaign: AnyCampaignState, steps: tuple[str, ...]) -> list[str]:
    """Return the labels of the effects that `steps` apply or clear."""
    nodes = list_step_nodes(campaign, steps)
    return [node.label for node in nodes if isinstance(node, ApplyCondition | ClearEffect) and node.label]


def list_step_traits(campaign: AnyCampaignState, steps: tuple[str, ...]) -> list[str]:
    """Return the traits that `steps` use in formulas and saves, or modify."""
    names: list[str] = []
    for node in list_step_nodes(campaign, steps):
        match node:
            case Amount():
                names += node.names
            case Save(trait=name) | ModifyStat(stat_label=name) if name:
                names.append(name)
    return names


def find_compile_error(campaign: AnyCampaignState, key: str) -> RuleError | None:
    """Return the error in the steps of the row `key`, or None."""
    if isinstance(row := find_row(campaign.rulebook, key), StepRow):
        try:
            get_power_rules(campaign.game).compile_row(campaign.rulebook, row)
        except RuleError as error:
            return error
    return None
