"""A few places to work in, given out in order of arrival."""

from collections.abc import Callable
from threading import Condition

POLL_SECONDS = 0.2


class Slots:
    """A ticket is any object. The first `count` tickets in line may work."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._line: list[object] = []
        self._changed = Condition()

    def __len__(self) -> int:
        return len(self._line)

    def join(self, ticket: object) -> None:
        with self._changed:
            self._line.append(ticket)

    def wait(self, ticket: object, meanwhile: Callable[[], object]) -> None:
        """Until its turn. What `meanwhile` raises ends the wait."""
        while not self._has_turn(ticket):
            meanwhile()

    def leave(self, ticket: object) -> None:
        with self._changed:
            self._line.remove(ticket)
            self._changed.notify_all()

    def ahead_of(self, ticket: object) -> int:
        with self._changed:
            return self._line.index(ticket) if ticket in self._line else 0

    def _has_turn(self, ticket: object) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self.ahead_of(ticket) < self.count, POLL_SECONDS)
