"""Cutting long text into passages that the model reads whole."""

import re

MAX_CHARACTERS = 500
_OVERLAP = 80

_SENTENCE_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s|[。！？\n]"))  # noqa: RUF001
_SPACE = re.compile(r"\s")
_NOT_SPACE = re.compile(r"\S")


def split(text: str) -> list[tuple[int, int]]:
    """The start and end of each passage. Together they cover all but white space."""
    spans: list[tuple[int, int]] = []
    resume = 0
    while visible := _NOT_SPACE.search(text, resume):
        start = visible.start()
        end, resume = _cut(text, start)
        spans.append((start, start + len(text[start:end].rstrip())))
    return spans


def _cut(text: str, start: int) -> tuple[int, int]:
    """Where this passage ends, and where the next begins."""
    limit = start + MAX_CHARACTERS
    if limit >= len(text):
        return len(text), len(text)
    earliest = start + MAX_CHARACTERS // 2
    for pattern in _SENTENCE_BREAKS:
        if end := _last_end(pattern, text, earliest, limit):
            return end, end
    # Mid-sentence, so the next passage repeats the last few words.
    end = _last_end(_SPACE, text, earliest, limit) or limit
    space = _SPACE.search(text, end - _OVERLAP, end)
    return end, space.end() if space else end - _OVERLAP


def _last_end(pattern: re.Pattern[str], text: str, start: int, end: int) -> int | None:
    return max((found.end() for found in pattern.finditer(text, start, end)), default=None)
