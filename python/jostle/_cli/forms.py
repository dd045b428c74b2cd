"""The forms that a setting may take. Pydantic's validator checks them, and a refusal is put in plain words.

Each form carries the words that complete "must be", so a new setting needs no message of its own.
"""

from __future__ import annotations

import difflib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from pydantic_core import PydanticCustomError, SchemaValidator, ValidationError, core_schema

Form: TypeAlias = core_schema.CoreSchema

#: A message shows this many characters of a bad value.
_MOST_SHOWN = 60


def called(words: str, form: Form) -> Form:
    """Whatever is wrong within the form, the refusal is that the value must be `words`."""
    return core_schema.custom_error_schema(form, "form", custom_error_message=f"but must be {words}")


def either(*forms: Form) -> Form:
    return core_schema.union_schema(list(forms), mode="left_to_right")


def then(form: Form, convert: Callable[[Any], Any]) -> Form:
    """Converts a value that has the form. A ValueError's words follow the value in the refusal."""
    return core_schema.no_info_after_validator_function(convert, form)


_FINITE = core_schema.float_schema(strict=True, allow_inf_nan=False)
#: True and false are 1 and 0, as in `twist = false`.
NUMBER = called("a number", either(_FINITE, then(core_schema.bool_schema(strict=True), float)))
TEXT = called("text, in quotes", core_schema.str_schema(strict=True))
#: In a row that holds text as well, a flag gives its numbers as words.
NUMBER_OR_WORD = called(
    "a number",
    either(
        _FINITE,
        core_schema.chain_schema([core_schema.str_schema(), core_schema.float_schema(allow_inf_nan=False)]),
    ),
)
SWITCH = called("true or false", core_schema.bool_schema(strict=True))
#: This one also takes 1, 0, "yes", "no" and the like.
LOOSE_SWITCH = called("true or false", core_schema.bool_schema())


def whole(least: int = -(1 << 63), most: int = (1 << 63) - 1, or_word: bool = False) -> Form:
    """12.0 will do for 12, since many programs write every number so."""
    given = either(core_schema.int_schema(strict=True), NUMBER_OR_WORD if or_word else _FINITE)
    return core_schema.chain_schema(
        [
            called("a whole number", core_schema.chain_schema([given, core_schema.int_schema()])),
            called(f"from {least:,} to {most:,}", core_schema.int_schema(ge=least, le=most)),
        ]
    )


def choice(names: Sequence[str]) -> Form:
    return called(" or ".join(map(json.dumps, names)), core_schema.literal_schema(list(names)))


def row(columns: Mapping[str, Form]) -> Form:
    """A list with one value for each of these columns."""
    size = core_schema.list_schema(strict=True, min_length=len(columns), max_length=len(columns))
    values = then(core_schema.tuple_schema(list(columns.values())), list)
    return core_schema.chain_schema([called(f"[{', '.join(columns)}]", size), values])


def rows(entry: Form, words: str) -> Form:
    """A list of rows. One that lacks its inner brackets is refused as a whole, as no list of `words`."""

    def nested(values: list[Any]) -> list[Any]:
        if values and not isinstance(values[0], list):
            raise ValueError
        return values

    outer = called(f"a list of {words}", then(core_schema.list_schema(strict=True), nested))
    return core_schema.chain_schema([outer, core_schema.list_schema(entry)])


def rows_of(columns: Mapping[str, Form]) -> Form:
    return rows(row(columns), f"[{', '.join(columns)}]")


def one_or_more(form: Form) -> Form:
    """A list, whose brackets may be left off a single value."""
    return core_schema.no_info_before_validator_function(
        lambda value: value if isinstance(value, list) else [value], core_schema.list_schema(form)
    )


def _our_name(key: str) -> str:
    """A key may be spelt as its flag is: with dashes, and with "locator" for "target"."""
    return key.replace("-", "_").replace("locator", "target")


def _by_our_names(known: Collection[str], given: dict[str, Any]) -> dict[str, Any]:
    """Of two spellings of a name, the later wins. JSON's null gives no value."""
    for key in given:
        if (name := _our_name(key)) not in known:
            close = difflib.get_close_matches(name[:100].lower(), known, 1)
            words = f"there is no setting called {key}" + (f"; did you mean {close[0]}?" if close else "")
            raise PydanticCustomError("name", "{words}", {"words": words})
    return {_our_name(key): value for key, value in given.items() if value is not None}


def table(forms: Mapping[str, Form], required: Collection[str] = ()) -> Form:
    fields = {
        name: core_schema.typed_dict_field(form, required=name in required) for name, form in forms.items()
    }
    given = called("a table of names and values", core_schema.dict_schema(strict=True))
    named = then(given, partial(_by_our_names, forms))
    return core_schema.chain_schema([named, core_schema.typed_dict_schema(fields)])


def checked(form: Form, value: object) -> Any:  # noqa: ANN401
    """Returns the converted value, or refuses its first fault by name, such as overrides[0].size."""
    try:
        return SchemaValidator(form).validate_python(value)
    except ValidationError as refusal:
        fault = refusal.errors()[0]
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
    if fault["type"] == "missing":
        raise ValueError(f"{name} is missing")
    if fault["type"] == "name":
        raise ValueError(f"in {name}, {fault['msg']}" if name else fault["msg"])
    shown = json.dumps(fault["input"], ensure_ascii=False, default=str)
    shown = shown if len(shown) <= _MOST_SHOWN else f"{shown[:_MOST_SHOWN]}..."
    raise ValueError(f"{name or 'the file'} is {shown}, {fault.get('ctx', {}).get('error', fault['msg'])}")
