"""The file format: each input is a line `> JSON`, followed by output lines `CATEGORY TEXT`."""

import json
from typing import NamedTuple


class Step(NamedTuple):
    input: list
    outputs: list[str]


def encode_json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def write_script(path, steps):
    lines = [line for step in steps for line in (f"> {encode_json(step.input)}", *step.outputs)]
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def read_script(path):
    steps = []
    for line in path.read_text(encoding="utf-8").split("\n")[:-1]:
        if line.startswith("> "):
            steps.append(Step(json.loads(line[2:]), []))
        else:
            steps[-1].outputs.append(line)
    return steps
