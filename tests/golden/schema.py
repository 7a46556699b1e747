"""The encoded shape of every stored struct, described without class or module names."""

import msgspec
from msgspec import inspect

from golden import adapter

OPTIONS = ("forbid_unknown_fields", "omit_defaults")
CONSTRAINTS = ("gt", "ge", "lt", "le", "min_length", "max_length", "pattern")


def describe_type(info, nested_structs):
    """Describe `info` as JSON sees it, and append the structs that it contains."""

    def describe_all(infos):
        return [describe_type(item, nested_structs) for item in infos]

    match info:
        case inspect.Metadata():
            return describe_type(info.type, nested_structs)
        case inspect.StructType():
            nested_structs.append(info)
            names = [field.encode_name for field in info.fields]
            return f"struct({len(names) if info.array_like else ','.join(names)})"
        case inspect.UnionType():
            return "|".join(sorted(describe_all(info.types)))
        case inspect.LiteralType():
            return "|".join(sorted(map(repr, info.values)))
        case inspect.TupleType():
            name = f"[{','.join(describe_all(info.item_types))}]"
        case object(item_type=item_type):
            name = f"array[{describe_type(item_type, nested_structs)}]"
        case object(key_type=key_type, value_type=value_type):
            name = f"object[{','.join(describe_all([key_type, value_type]))}]"
        case _:
            name = type(info).__name__.removesuffix("Type").lower()
    limits = {key: getattr(info, key, None) for key in CONSTRAINTS}
    return name + "".join(f" {key}={limit}" for key, limit in limits.items() if limit is not None)


def describe_struct(info, nested_structs):
    fields = []
    for field in info.fields:
        name = "" if info.array_like else f"{field.encode_name}: "
        text = name + describe_type(field.type, nested_structs)
        if not field.required:
            has_factory = field.default_factory is not msgspec.NODEFAULT
            default = field.default_factory() if has_factory else field.default
            text += " = unset" if default is msgspec.NODEFAULT else f" = {msgspec.json.encode(default).decode()}"
        fields.append(text)
    kind = "array" if info.array_like else "object"
    tag = f" {info.tag_field}={info.tag}" if info.tag else ""
    options = [name for name in OPTIONS if getattr(info.cls.__struct_config__, name)]
    return f"{kind}{tag} ({' '.join(options)}) {'; '.join(fields)}"


def describe_stored_structs():
    """Return one sorted line for each distinct struct that has fields."""
    queue = list(inspect.multi_type_info(list(adapter.find_stored_structs())))
    descriptions = {}
    while queue:
        info = queue.pop()
        if info.fields and info.cls not in descriptions:
            descriptions[info.cls] = describe_struct(info, queue)
    return sorted(set(descriptions.values()))
