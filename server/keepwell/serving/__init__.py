"""Putting the parts together as a running server."""
