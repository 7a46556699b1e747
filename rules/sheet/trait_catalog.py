"""Lists a table's traits without a pass over its rows, since every validation lists every trait."""

from collections.abc import Iterable, Mapping, Sequence

from tableside.rules.sheet.model import Trait


class TraitCatalog:
    """Traits that do not depend on a sheet. Build it once for a rulebook."""

    def __init__(self, traits: Iterable[Trait]) -> None:
        self._traits = list(traits)
        self._indexes = {trait.key: index for index, trait in enumerate(self._traits)}

    def list_traits(self, dependents: Mapping[str, Sequence[Trait]] = frozendict()) -> list[Trait]:
        """Return the traits, each followed by its `dependents`, such as the choices of an owned power."""
        traits = self._traits.copy()
        insertions = [(self._indexes[key], key) for key in dependents if key in self._indexes]
        for index, key in sorted(insertions, reverse=True):
            traits[index + 1 : index + 1] = dependents[key]
        return traits
