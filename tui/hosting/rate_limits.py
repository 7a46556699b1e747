"""Limits on connections, access codes and input."""

import time
from collections import deque
from collections.abc import Callable

MAX_CONNECTIONS = 64
MAX_PENDING_PER_ADDRESS = 16
"""Connections from one address that have no seat yet. Behind a tunnel, all players share one address."""
JOIN_TIMEOUT_SECONDS = 180
MAX_DEFERRED_OFFERS = 64
"""Offers of unknown SSH keys that one connection may make before one is accepted."""
MAX_CODE_ATTEMPTS = 3
"""Per connection."""
MAX_FAILED_CODES, FAILED_CODE_WINDOW_MINUTES = 10, 10
"""Per address."""
MAX_INPUT_BYTES, INPUT_WINDOW_SECONDS = 64 * 1024, 10
MAX_CODE_LENGTH = 200
DRAIN_TIMEOUT_SECONDS = 300
"""How long a client may leave its output unread."""
MAX_TERMINAL_WIDTH, MAX_TERMINAL_HEIGHT = 500, 200


class ConnectionRejected(Exception):
    """Closes a connection. The message is shown to the client."""


class RateLimiter:
    """Tracks usage against `limit` over a sliding window of `window_seconds`."""

    def __init__(self, limit: int, window_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit, self._window_seconds, self._clock = limit, window_seconds, clock
        self._events: deque[tuple[float, int]] = deque()
        self._total = 0

    @property
    def usage(self) -> int:
        while self._events and self._events[0][0] <= self._clock() - self._window_seconds:
            self._total -= self._events.popleft()[1]
        return self._total

    @property
    def is_exhausted(self) -> bool:
        return self.usage >= self._limit

    def record_usage(self, amount: int = 1) -> None:
        self._events.append((self._clock(), amount))
        self._total += amount
