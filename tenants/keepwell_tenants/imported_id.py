"""Whether a userId brought over from MCP Memory, where any string would do, is safe as a secret."""

import re
from collections import Counter

UUID4 = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"

# The examples that documentation and tutorials use.
_PUBLISHED = (
    "550e8400-e29b",
    "deadbeef",
    "a1b2c3d4",
    "12345678",
    "f47ac10b-58cc",
    "123e4567-e89b",
    "9b1deb4d-3b7d",
    "1b9d6bcd-bbfd",
    "3fa85f64-5717",
    "36b8f84d-df4e",
)


def is_random_uuid(text: str) -> bool:
    """Of really random ones, this refuses about one in a million."""
    text = text.lower()
    if not re.fullmatch(UUID4, text) or text.startswith(_PUBLISHED):
        return False
    digits = [int(digit, 16) for digit in text.replace("-", "")]
    # Counting shows as one step repeated, between neighbours or in every second digit.
    steps = (
        Counter((b - a) % 16 for a, b in zip(digits, digits[gap:], strict=False)) for gap in (1, 2)
    )
    return len(set(digits)) >= 8 and all(max(each.values()) < 14 for each in steps)
