"""Pure functions of text: its terms, passages and dates, and what is stored to search it."""
