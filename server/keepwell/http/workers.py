"""The hop from the event loop into a bounded pool of threads, where use cases run."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from keepwell.services import THREADS
from keepwell_tenants.errors import OverloadedError

# One tenant's imports or index rebuild must leave threads for the others.
_RUNNING_PER_TENANT = THREADS // 4
_WAITING_PER_TENANT = 256


class Workers:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, thread_name_prefix="worker")
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._calls: Counter[str] = Counter()

    async def run[*A, R](self, work: Callable[[*A], R], *arguments: *A) -> R:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work, *arguments)

    async def run_for[*A, R](self, tenant_id: str, work: Callable[[*A], R], *arguments: *A) -> R:
        if self._calls[tenant_id] >= _WAITING_PER_TENANT:
            raise OverloadedError("Too many of your requests are waiting. Nothing was done.")
        turns = self._turns.setdefault(tenant_id, asyncio.Semaphore(_RUNNING_PER_TENANT))
        self._calls[tenant_id] += 1
        try:
            async with turns:
                return await self.run(work, *arguments)
        finally:
            self._calls[tenant_id] -= 1
            if not self._calls[tenant_id]:
                del self._calls[tenant_id], self._turns[tenant_id]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
