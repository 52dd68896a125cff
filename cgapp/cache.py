"""Keeping what was computed: attributes, and one store of arrays for all tables and visitors, bounded by size."""

import itertools
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any, Generic, Self, TypeVar, overload

from cachetools import LRUCache

T = TypeVar("T")

CAPACITY_BYTES = 400_000_000
_ENTRY_BYTES = 400  # what Python itself spends on a key and an array's header


class cached_property(Generic[T]):
    """An attribute that is computed when first read, and then kept in the instance's `__dict__`.

    On Python 3.11, `functools.cached_property` holds one lock for all instances, so that one visitor's table would
    block every other's. This one holds none: two threads may both compute the value, and both get the first result.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> "T | Self":
        if instance is None:
            return self
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def _size(value: Any) -> int:
    if isinstance(value, tuple):
        return _ENTRY_BYTES * len(value) + sum([part.nbytes for part in value])
    return _ENTRY_BYTES + getattr(value, "nbytes", 0)


class _Store(LRUCache):
    """Entries are keyed (owner, key), and all of an owner's can be dropped without a look at the others."""

    def __init__(self) -> None:
        super().__init__(CAPACITY_BYTES, itemgetter(1))
        self.keys_of: defaultdict[int, set[Hashable]] = defaultdict(set)
        self.departed: list[int] = []
        self.lock = threading.Lock()

    def popitem(self) -> tuple[Any, Any]:
        (owner, key), value = super().popitem()
        self.keys_of[owner].discard(key)
        return (owner, key), value

    def put(self, owner: int, key: Hashable, value: Any) -> None:
        size = _size(value)
        with self.lock:
            self._sweep()
            if size <= CAPACITY_BYTES // 8:
                self[owner, key] = value, size
                self.keys_of[owner].add(key)

    def release(self, owner: int) -> None:
        self.departed.append(owner)
        # The garbage collector may call this on a thread that holds the lock; then the next `put` sweeps.
        if self.lock.acquire(blocking=False):
            try:
                self._sweep()
            finally:
                self.lock.release()

    def _sweep(self) -> None:
        while self.departed:
            owner = self.departed.pop()
            for key in self.keys_of.pop(owner, ()):
                del self[owner, key]


_STORE = _Store()
_OWNERS = itertools.count()


class Memo:
    """One owner's share of the store. Its entries go when it does."""

    def __init__(self) -> None:
        self._owner = next(_OWNERS)
        weakref.finalize(self, _STORE.release, self._owner).atexit = False

    def __call__(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments)`, kept under the function's name and the arguments. It is a number, an array
        or a tuple of arrays, and callers must not change it.
        """
        key = (compute.__name__, *arguments)
        with _STORE.lock:
            kept = _STORE.get((self._owner, key))
        if kept:
            return kept[0]
        value = compute(*arguments)
        _STORE.put(self._owner, key, value)
        return value


class PerTable:
    """Objects that live as long as a table (or its scorer) does: the few most recently used for each.

    They must not refer to the table itself, or it would never be collected.
    """

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._tables: weakref.WeakKeyDictionary[Any, LRUCache] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def peek(self, table: object, key: Hashable) -> Any:
        """What is kept, or None."""
        with self._lock:
            return self._tables[table].get(key) if table in self._tables else None

    def __call__(self, table: object, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            kept = self._tables.setdefault(table, LRUCache(self._keep))
            value = kept.get(key)
        if value is None:
            value = make()
            with self._lock:
                value = kept.setdefault(key, value)
        return value
