"""The embedded index: a Qdrant Edge shard per collection."""
