"""The command definition and the participant fields that every game's opposed check shares."""

from collections.abc import Callable
from typing import NamedTuple

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form

TraitField = Callable[[Character, str, str], str]
"""Adds the field for one side's trait. Its arguments are the character, and the field's key and label."""


class ContestSides(NamedTuple):
    character: Character
    trait: str
    opponents: list[Character]
    opposing_trait: str


def select_contest_sides(form: Form, trait: TraitField, allow_several: bool = False) -> ContestSides:
    character = form.select_character(label="Character")
    own_trait = trait(character, "trait", "Trait")
    candidates = [other for other in form.campaign.list_characters_in_order() if other.id != character.id]
    if allow_several:
        opponents = form.select_characters("against", "Against", candidates)
    else:
        opponents = [form.select_character("against", "Against", candidates)]
    return ContestSides(character, own_trait, opponents, trait(opponents[0], "theirs", "Their trait"))


def define_contest_command(help: str, handler: Callable[[AnyContext], None]) -> CommandDefinition:
    positional_fields = ("target", "trait", "against", "theirs")
    return CommandDefinition(
        "contest", "NAME TRAIT OTHER TRAIT", help, handler, positional_fields, topic="roll", allows_players=True
    )
