"""How one network differs from another."""

from dataclasses import dataclass

from cgapp.graph.arrows import Arrows
from cgapp.words import evidence


@dataclass(frozen=True)
class Differences:
    """Arrows that a network has and the best lacks, the other way round, and those that it has reversed."""

    added: Arrows
    removed: Arrows
    turned: Arrows

    @classmethod
    def between(cls, best: Arrows, best_reversible: Arrows, other: Arrows, other_reversible: Arrows) -> "Differences":
        """An arrow that could point either way in both networks is no difference, whichever way each draws it."""
        old, new, free = set(best), set(other), set(best_reversible)
        gained = [(a, b) for a, b in other if (a, b) not in old]
        return cls(
            added=tuple((a, b) for a, b in gained if (b, a) not in old),
            removed=tuple((a, b) for a, b in best if (a, b) not in new and (b, a) not in new),
            turned=tuple(
                (a, b) for a, b in gained if (b, a) in old and not ((b, a) in free and (a, b) in other_reversible)
            ),
        )

    @property
    def variables(self) -> set[str]:
        """Those at either end of a difference."""
        return {name for arrow in (*self.added, *self.removed, *self.turned) for name in arrow}

    @property
    def marks(self) -> dict[str, Arrows]:
        """For a drawing, where a reversed arrow shows as one removed and one added."""
        return {"added": self.added + self.turned, "removed": self.removed + tuple((b, a) for a, b in self.turned)}

    def in_words(self, most: int = 2) -> str:
        """One sentence, not escaped; empty if there is no difference."""
        return evidence.differences(self.added, self.removed, self.turned, most)
