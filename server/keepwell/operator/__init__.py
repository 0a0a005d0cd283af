"""The operator's use cases. They work across tenants, and never return memory text."""
