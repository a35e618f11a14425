"""The one rule for options: one that would have no effect is refused."""

from collections.abc import Container, Mapping

from morphindex.errors import OptionError

_FLAGS = {"n": "-n", "stemmers": "--stemmer"}


def refuse_idle(where: str, options: Mapping[str, object], used: Container[str] = ()) -> None:
    """Refuse any of the `options` that is given, and is not `used`. None and False mean not given."""
    for name, value in options.items():
        if value is not None and value is not False and name not in used:
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            raise OptionError(f"{flag} has no effect {where}. Leave it out.")
