"""Type coercion and generated forms, on structs nested more deeply than any game's."""

from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Meta

from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.content.type_coercion import (
    SchemaError,
    coerce_value,
    convert_to_struct,
    format_input_text,
    get_type_info,
    omit_defaults,
    to_json_data,
)
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.prompts import InputRequired
from tableside.rules.house_rules.form_builder import read_value
from tableside.rules.serialization import Stored
from tableside.rules.text import sanitize_text


class Hit(Stored, frozen=True, tag="hit", tag_field="does"):
    power: Annotated[int, Meta(ge=0)] = 1


class Mend(Stored, frozen=True, tag="mend", tag_field="does"):
    target: Literal["self", "ally"] = "self"


class Move(Stored, frozen=True):
    steps: tuple[Hit | Mend, ...] = ()
    reach: int | None = 1


@pytest.mark.parametrize(
    ("target_type", "input_value", "expected"),
    [
        (int, "3.0", 3),
        (int, " −2 ", -2),
        (bool, "TRUE", True),
        (int | None, "", None),
        (Literal["P", "S"], "p", "P"),
        (Literal["1", "limit"], 1, "1"),
        (tuple[int, ...], "1; 2, 3", [1, 2, 3]),
        (dict[str, int], "skill:Melee 2, hp = -1", {"skill:Melee": 2, "hp": -1}),
        (frozendict[str, int], "a 1, b = 2", {"a": 1, "b": 2}),
        (Move, {"STEPS": [{"does": "Mend"}]}, {"steps": [{"does": "mend"}]}),
    ],
)
def test_coerce_value_parses_user_input(target_type, input_value, expected):
    assert coerce_value(input_value, get_type_info(target_type)) == expected


@pytest.mark.parametrize(
    ("target_type", "input_value", "code", "pattern"),
    [
        (int, "1,000", "wrong_type", "plain digits"),
        (int, 2.5, "wrong_type", "whole number"),
        (int, True, "wrong_type", "whole number"),
        (float, float("nan"), "wrong_type", "a number"),
        (dict[str, int], "a 1, A 2", "duplicate_key", "“A”"),
        (Move, {"steps": [{"does": "hit"}, {"does": "hit", "power": -1}]}, "out_of_range", "steps.2.power: .* 0"),
        (Move, {"steps": [{"does": "hit", "pwer": 1}]}, "unknown_name", "steps.1: .*Did you mean power"),
    ],
)
def test_coerce_value_with_invalid_input_reports_path_and_cause(target_type, input_value, code, pattern):
    with expect_error(code, error_type=SchemaError) as raised:
        coerce_value(input_value, get_type_info(target_type))
    assert raised.match(pattern)


TEXTS = st.text(min_size=1).map(sanitize_text).filter(bool)


@given(st.lists(TEXTS), TEXTS, st.integers(-9999, 9999))
def test_format_input_text_round_trips(texts, key, number):
    assert coerce_value(format_input_text(texts), get_type_info(list[str])) == texts
    assert coerce_value(format_input_text({key: number}), get_type_info(dict[str, int])) == {key: number}


@given(
    st.builds(
        Move, st.lists(st.builds(Hit, st.integers(0, 3)) | st.builds(Mend)).map(tuple), st.none() | st.integers(0, 2)
    )
)
def test_omit_defaults_round_trips(move):
    data = omit_defaults(to_json_data(move), get_type_info(Move))
    assert convert_to_struct(coerce_value(data, get_type_info(Move)), Move) == move


def submit_form(move, arguments, is_interactive=False):
    values = []

    def run(context):
        with context.prompter.open_form("row", "Move") as form:
            values.append(read_value(form, "m", get_type_info(Move), to_json_data(move), ("weapons",)))

    action = Action(Command("", arguments))
    create_context(
        CampaignDriver("randomanime").campaign,
        action,
        RandomSource(),
        is_interactive=is_interactive,
        definition=CommandDefinition("", "", "", run),
    ).run_handler()
    return convert_to_struct(values[0], Move)


def test_form_for_struct_list_reads_nested_fields():
    arguments = {"m-steps": "3", "m-steps-2-power": "7", "m-steps-3": "mend", "m-reach": ""}
    assert submit_form(Move((Hit(4), Hit(5))), arguments) == Move((Hit(4), Hit(7), Mend()), None)


def test_form_for_struct_list_shows_only_selected_item():
    with pytest.raises(InputRequired) as raised:
        submit_form(Move((Hit(4), Mend("ally"))), {"m-steps-shown": "2"}, is_interactive=True)
    field_values = [field.value for field in raised.value.prompt.fields]
    assert field_values == ["2", "2", "mend", "ally", "1"]
