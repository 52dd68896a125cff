"""What has been computed from a table. Each table owns one `Cache`, and together they are bounded in size."""

import itertools
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Generic, Self, TypeVar, overload

T = TypeVar("T")

CAPACITY_BYTES = 400_000_000
"""For all tables together. Work in progress holds what it is using, whether or not that is still kept here."""
_ENTRY_BYTES = 400  # what Python itself spends on a key and an array's header
_GROWTH_BYTES = 250_000  # by which one cache may grow between two looks at the total
_CLOCK = itertools.count()
_CACHES: "weakref.WeakSet[Cache]" = weakref.WeakSet()
_CACHES_LOCK = threading.Lock()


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


def bytes_of(value: Any) -> int:
    """The memory that a kept value takes: an array or an object with `nbytes`, or tuples and dicts of them."""
    if isinstance(value, tuple | dict):
        return _ENTRY_BYTES + sum(map(bytes_of, value.values() if isinstance(value, dict) else value))
    return _ENTRY_BYTES + getattr(value, "nbytes", 0)


class Cache:
    """One table's computed values, by key. Callers must not change them, and they must not refer to the table.

    When all caches together pass `CAPACITY_BYTES`, the one that has been idle longest loses its oldest values.

    Attributes:
        pinned: What belongs to the table, and so is never dropped: its sizes, and the completions of its gaps.
    """

    def __init__(self) -> None:
        self.pinned: dict[Hashable, Any] = {}
        self.nbytes, self._counted_at, self._used = 0, 0, next(_CLOCK)
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock, self._making = threading.Lock(), dict[Hashable, threading.Lock]()
        self._in_use: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        with _CACHES_LOCK:
            _CACHES.add(self)

    def peek(self, key: Hashable) -> Any:
        """The value under `key`, or None."""
        with self._lock:
            entry, self._used = self._entries.get(key), next(_CLOCK)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def get(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """The value under `key`, or else `compute(*arguments)`, which is then kept."""
        value = self.peek(key)
        return self.put(key, compute(*arguments)) if value is None else value

    def get_once(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """`get` for a costly value: a second thread waits for the first, and shares it for as long as that uses it."""
        with self._making.setdefault(key, threading.Lock()):
            if (value := self.peek(key)) is None and (value := self._in_use.get(key)) is None:
                value = self.put(key, compute(*arguments))
                with suppress(TypeError):  # a tuple takes no weak reference
                    self._in_use[key] = value
            return value

    def pin(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """`get_once` for a value that is `pinned`."""
        with self._making.setdefault(key, threading.Lock()):
            return self.pinned[key] if key in self.pinned else self.pinned.setdefault(key, compute(*arguments))

    def put(self, key: Hashable, value: T, nbytes: int | None = None) -> T:
        """Keep `value`, unless it would crowd out everything else."""
        size = bytes_of(value) if nbytes is None else nbytes
        if size <= 0.75 * CAPACITY_BYTES:
            with self._lock:
                self.nbytes += size - self._entries.pop(key, (None, 0))[1]
                self._entries[key] = value, size
            if self.nbytes > self._counted_at + _GROWTH_BYTES:
                _make_room()
        return value

    def memo(self, owner: Hashable) -> "Memo":
        """A part of the cache for the methods of one object. Objects with equal `owner` keys share it."""
        return Memo(self, self.get(("memo", owner), next, _CLOCK))

    def _shed(self, excess: int) -> int:
        """Drop the oldest values until `excess` bytes are gone. Returns what is left of the excess."""
        with self._lock:
            while excess > 0 and self._entries:
                size = self._entries.popitem(last=False)[1][1]
                self.nbytes, excess = self.nbytes - size, excess - size
            self._counted_at = self.nbytes
        return excess


class Memo:
    """Keeps `method(*arguments)` in a cache, under the method's name and the arguments."""

    def __init__(self, cache: Cache, number: int) -> None:
        self._cache, self._number = weakref.proxy(cache), number  # its owner may itself be kept in the cache

    def __call__(self, method: Callable[..., T], *arguments: Hashable) -> T:
        return self._cache.get((self._number, method.__name__, *arguments), method, *arguments)


def kept_bytes() -> int:
    """What all caches hold together."""
    with _CACHES_LOCK:
        return sum(cache.nbytes for cache in _CACHES)


def _make_room() -> None:
    with _CACHES_LOCK:
        caches = sorted(_CACHES, key=lambda cache: cache._used)
    # Each cache that holds anything may grow a little before the next look.
    excess = sum(cache.nbytes + _GROWTH_BYTES for cache in caches if cache.nbytes) - CAPACITY_BYTES
    for cache in caches:
        excess = cache._shed(excess)
