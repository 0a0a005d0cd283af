"""Request allowances: a user's, shared by all of their credentials, and an address's."""

import ipaddress
import math
from functools import cache
from typing import Literal

from keepwell_infra.bucket import Buckets
from keepwell_tenants.errors import RateLimitedError
from keepwell_tenants.scope import Scope

type Attempt = Literal["failed credentials", "registrations", "code entries", "sign-ups"]


class Allowance:
    def __init__(self, per_user: int, per_address: int = 0) -> None:
        """Both are a minute, and 0 for no limit."""
        self._per_user = per_user
        self._per_address = per_address
        self._buckets = cache(Buckets)

    def spend(self, scope: Scope, bucket: Literal["api", "pages"] = "api") -> None:
        rate = self._per_user if scope.rate_limit is None else scope.rate_limit
        self._take(rate, f"{bucket}:{scope.actor_id}", "requests a minute (KEEPWELL_RATE_LIMIT)")

    def spend_for_address(self, address: str, attempt: Attempt) -> None:
        rate = math.ceil(self._per_address / 10) if attempt == "sign-ups" else self._per_address
        what = f"{attempt} a minute from your address (KEEPWELL_ADDRESS_RATE_LIMIT)"
        self._take(rate, f"{attempt}:{_subscriber(address)}", what)

    def _take(self, rate: int, key: str, what: str) -> None:
        if rate and (wait := self._buckets(rate).take(key)) is not None:
            seconds = max(1, math.ceil(wait))
            raise RateLimitedError(
                f"Rate limit reached: {rate} {what}. Nothing was done. Try again in {seconds} s.",
                seconds,
            )


def _subscriber(address: str) -> str:
    """Anyone with one IPv6 address has a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
