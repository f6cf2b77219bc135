"""Commands that need more than the plain install."""

from importlib.util import find_spec

from vbgm.support.errors import InputError


def need_extra(extra: str, *modules: str) -> None:
    """Refuse, with the command that puts it right, unless all the modules can be imported."""
    if not all(map(find_spec, modules)):
        raise InputError(f"this needs more packages: pip install '.[{extra}]' in the repository")
