"""Token buckets, one per key, in this process."""

from throttled import MemoryStore, Throttled, per_min

# The store forgets its oldest key past this size, and a forgotten bucket is a full one.
_MAX_KEYS = 1_000_000


class Buckets:
    """Each holds `per_minute` tokens and refills at that rate."""

    def __init__(self, per_minute: int) -> None:
        # GCRA is the same bucket as "token_bucket", which rounds each refill down.
        self._limiter = Throttled(
            using="gcra",
            quota=per_min(per_minute),
            store=MemoryStore(options={"MAX_SIZE": _MAX_KEYS}),
        )

    def take(self, key: str) -> float | None:
        """Take a token. If there is none, return the seconds until there is."""
        result = self._limiter.limit(key)
        return result.state.retry_after if result.limited else None
