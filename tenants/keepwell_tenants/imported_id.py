"""Whether a userId brought over from MCP Memory, where any string would do, is safe as a secret."""

import re
from collections import Counter
from itertools import pairwise

UUID4 = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"

# The examples that documentation and tutorials use.
_PUBLISHED = (
    "550e8400-e29b",
    "f47ac10b-58cc",
    "123e4567-e89b",
    "9b1deb4d-3b7d",
    "1b9d6bcd-bbfd",
    "3fa85f64-5717",
    "36b8f84d-df4e",
)


def is_random_uuid(text: str) -> bool:
    """Of really random ones, this refuses under one in a million."""
    text = text.lower()
    if not re.fullmatch(UUID4, text) or text.startswith(_PUBLISHED):
        return False
    digits = [int(digit, 16) for digit in text.replace("-", "")]
    steps = Counter((after - before) % 16 for before, after in pairwise(digits))
    return len(set(digits)) >= 8 and max(steps.values()) < 14
