"""The values as protobuf messages, which have the same field names.

Where a message holds as text what its value holds parsed, the value's class does the parsing.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.support.errors import InputError, choose
from vbgm.v1 import cue_pb2

Value = TypeVar("Value")
AnyMessage = TypeVar("AnyMessage", bound=Message)


def to_message(value: Any, message: AnyMessage) -> AnyMessage:
    """Fill `message` from a dataclass, and return it."""
    message.SetInParent()
    for name, (repeated, nested, text) in _layout(value.__class__, message.DESCRIPTOR).items():
        content, field = getattr(value, name), getattr(message, name)
        if repeated and nested:
            for item in content:
                to_message(item, field.add())
        elif repeated:
            field.extend(map(str, content) if text else content)
        elif content is None:
            continue
        elif nested:
            to_message(content, field)
        else:
            setattr(message, name, str(content) if text else content)
    return message


def from_message(message: Message, kind: Callable[..., Value]) -> Value:
    """Build a dataclass. An optional field that is not set takes the dataclass's default."""
    values: dict[str, object] = {}
    for name, (repeated, nested, _) in _layout(kind, message.DESCRIPTOR).items():
        content = getattr(message, name)
        if repeated and nested:
            values[name] = tuple(from_message(item, nested) for item in content)
        elif nested:
            if message.HasField(name) or not hasattr(kind, name):
                values[name] = from_message(content, nested)
        elif repeated:
            values[name] = tuple(_finite(name, item) for item in content)
        elif not message.DESCRIPTOR.fields_by_name[name].has_presence or message.HasField(name):
            values[name] = _finite(name, content)
    return kind(**values)


def packed_analysis(analysis: Analysis) -> NDArray[np.uint8]:
    """An analysis's message as an array, which is what the cache holds."""
    return np.frombuffer(to_message(analysis, cue_pb2.Rhythm()).SerializeToString(), np.uint8)


def unpacked_analysis(array: NDArray[np.uint8]) -> Analysis:
    """The reverse of `packed_analysis`."""
    return from_message(cue_pb2.Rhythm.FromString(array.tobytes()), Analysis)


def revised_brief(brief: Brief, changes: cue_pb2.Brief, cleared: Iterable[str] = ()) -> Brief:
    """`brief` with the fields set in `changes`, and without its seed and `cleared` ones."""
    merged = to_message(dataclasses.replace(brief, seed=None), cue_pb2.Brief())
    for name in cleared:
        merged.ClearField(choose("field of Brief", name, merged.DESCRIPTOR.fields_by_name))
    for field, _ in changes.ListFields():
        merged.ClearField(field.name)
    given = {field.name for field, _ in changes.ListFields()}
    merged.open_fields[:] = [name for name in brief.open_fields if name not in given]
    merged.MergeFrom(changes)
    return from_message(merged, Brief)


def _finite(name: str, value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{name} must be a number, not {value}")
    return value


@cache
def _layout(kind: Any, descriptor: Any) -> dict[str, tuple[bool, Any, bool]]:
    """For each field: if it is a tuple, any dataclass that is its message, and if it is text."""
    layout = {}
    for name, hint in get_type_hints(kind).items():
        repeated = get_origin(hint) is tuple
        item = next(iter(get_args(hint)), hint)
        field = descriptor.fields_by_name[name]
        nested = item if field.message_type else None
        layout[name] = (repeated, nested, field.type == field.TYPE_STRING)
    return layout
