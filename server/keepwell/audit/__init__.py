"""The owner's record of who wrote, deleted and searched."""
