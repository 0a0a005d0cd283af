"""Storing, editing, listing and deleting memories."""
