"""Search: a query becomes a probe, the probe finds candidates, and their signals rank them."""
