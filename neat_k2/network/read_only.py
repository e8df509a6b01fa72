"""Clear errors for code that treats a K2 genome as one of neat-python's own."""

from __future__ import annotations

from typing import Any, NoReturn

from neat_k2.errors import GenomeError


class _Unsupported(GenomeError, AttributeError, TypeError):
    """Also what Python raises in these cases, so that `hasattr` and the like still work."""


class Lacking:
    """An attribute that says why it is missing, until an object is given one of its own."""

    def __init__(self, message: str) -> None:
        self._message = message

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        raise _Unsupported(self._message)


def refuse_change(*_: Any, **__: Any) -> NoReturn:
    raise _Unsupported(
        "A K2 genome's nodes and connections are read-only, since they are worked out from its "
        "genes. To change those, pass edited node_genes, link_genes and activations to "
        "K2Genome.from_genes, or set genome.activation."
    )


class ReadOnlyDict(dict[Any, Any]):
    """A dict that refuses changes; its copies are plain dicts."""

    __setitem__ = __delitem__ = __ior__ = refuse_change
    clear = pop = popitem = setdefault = update = refuse_change

    def __reduce__(self) -> Any:
        return dict, (self.copy(),)
