"""The request allowance of a user, shared by all of their credentials."""

import math

from keepwell_infra.bucket import Buckets
from keepwell_tenants.errors import RateLimitedError
from keepwell_tenants.scope import Scope


class Allowance:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets = Buckets(per_minute) if per_minute else None

    def spend(self, scope: Scope) -> None:
        if self._buckets and (wait := self._buckets.take(scope.tenant_id)) is not None:
            seconds = max(1, math.ceil(wait))
            raise RateLimitedError(
                f"Rate limit reached: {self._per_minute} requests a minute (KEEPWELL_RATE_LIMIT). "
                f"Nothing was done. Try again in {seconds} s.",
                seconds,
            )
