"""Keepwell as an OAuth authorization server, on Authlib's core."""
