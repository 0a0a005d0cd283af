"""Keepwell: a self-hosted, multi-tenant memory server for AI assistants."""

__version__ = "0.1.0"
