"""The table of options, as a command's arguments."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Collection
from functools import partial
from typing import Any

from vbgm.cue.options import GROUPS, OPTION_NAMED, OPTIONS, Option
from vbgm.cue.parts import CHIP_ROLES, PART_NAMES
from vbgm.inputs.option_values import read_value, read_values
from vbgm.job import FORMATS
from vbgm.styles.style import genres
from vbgm.support.errors import InputError


def add_options(parser: ArgumentParser, command: str, *, without: Collection[str] = ()) -> None:
    """Add each option of ``score``, ``revise`` or ``export``."""
    for group, title in GROUPS.items():
        options = [
            option
            for option in OPTIONS
            if option.group == group and command in option.commands and option.name not in without
        ]
        section = parser.add_argument_group(title) if options else parser
        for option in options:
            section.add_argument(*_flags(option), **_arguments(option))


def add_option(parser: ArgumentParser, name: str) -> None:
    """Add one option of the table to another command."""
    parser.add_argument(*_flags(OPTION_NAMED[name]), **_arguments(OPTION_NAMED[name]))


def given_values(options: Namespace, command: str) -> dict[str, Any]:
    """The values of the command's options that the user gave."""
    names = (option.name for option in OPTIONS if command in option.commands)
    return read_values({name: getattr(options, name, None) for name in names}, command)


def names(text: str) -> tuple[str, ...]:
    """A list with commas."""
    return tuple(read_value(OPTION_NAMED["formats"], text))


def describe(option: Option) -> str:
    """An option's help, with its choices, bounds and default."""
    band = [name for name in PART_NAMES if name not in CHIP_ROLES]
    known = {"genre": genres(), "instruments": band, "formats": FORMATS}
    choices = ", ".join(f"`{name}`" for name in option.choices or known.get(option.name, ()))
    facts = [option.help + f": {choices}" * bool(choices)]
    if option.bounds:
        facts.append("{:g} to {:g}".format(*option.bounds))
    if option.kind == "number" and option.default is not None:
        facts.append(f"Default {option.default:g}")
    if option.default is True:
        facts.append(f"On unless `--no-{option.flag[2:]}`")
    return ". ".join(facts + ["May be repeated"] * option.repeatable)


def _flags(option: Option) -> list[str]:
    return ["-o", option.flag] if option.name == "output" else [option.flag]


def _arguments(option: Option) -> dict[str, Any]:
    arguments = {"help": describe(option).replace("`", ""), "default": None}
    if option.kind == "flag":
        return arguments | {"action": BooleanOptionalAction if option.field else "store_true"}
    action = "append" if option.repeatable else "store"
    return arguments | {
        "action": action,
        "metavar": option.metavar,
        "type": partial(_typed, option),
    }


def _typed(option: Option, text: str) -> str:
    """A value that is of the wrong kind is a mistyped command, which has its own exit status."""
    try:
        read_value(option, text)
    except InputError as error:
        raise ArgumentTypeError(str(error).removeprefix(f"{option.flag} ")) from error
    return text
