"""Who is calling, and what they may do: tenants, credentials, Scope and rate limits."""
