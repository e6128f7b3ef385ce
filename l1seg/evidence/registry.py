"""Classes by name: l1seg's own, a program's, and those of installed packages."""

from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from l1seg.errors import InputError

Base = TypeVar("Base")


class Registry(Generic[Base]):
    """The implementations of one interface.

    A name is looked up among the classes defined so far, then l1seg's own, and then in the entry
    point group `group`. Nothing else is ever imported, so a stored name cannot run code.

    Parameters
    ----------
    kind
        What the classes are, for messages.
    group
        The entry point group in which other packages list theirs.
    built_in
        For each of l1seg's own, its name and "module:Class".
    """

    def __init__(self, kind: str, group: str, built_in: dict[str, str]) -> None:
        self._kind, self._group, self._built_in = kind, group, built_in
        self._defined: dict[str, type[Base]] = {}

    def add(self, name: str, implementation: type[Base]) -> None:
        """Register a class. The interfaces do so for every subclass."""
        self._defined[name] = implementation

    def names(self) -> list[str]:
        """Every name that can be looked up."""
        installed = entry_points(group=self._group).names
        return list(dict.fromkeys([*self._built_in, *self._defined, *sorted(installed)]))

    def __getitem__(self, name: str) -> type[Base]:
        if name in self._defined:
            return self._defined[name]
        if name in self._built_in:
            return EntryPoint(name, self._built_in[name], self._group).load()
        for installed in entry_points(group=self._group, name=name):
            return installed.load()
        raise InputError(
            f"There is no {self._kind} {name!r}; choose from {', '.join(self.names())}, or first "
            "import or install the code that defines it."
        )
