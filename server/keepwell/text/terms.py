"""Text as keyword terms: stems, the parts and the whole of identifiers, and CJK character pairs.

A term is kept only as a 32-bit hash, so neither the index nor the statistics hold words.
"""

import hashlib
import unicodedata
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import regex
from py_rust_stemmers import SnowballStemmer

from keepwell.text.stopwords import STOPWORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}\ufe0f]]"
_PIECE = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]++)"
    rf"|(?P<word>{_LETTER}++(?:[-_./\\:@]{{1,3}}+{_LETTER}++)*+(?:\+\+|#)?)"
    r"|\p{Extended_Pictographic}",
    regex.VERSION1,
)
_ACCENTS = regex.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi")
_PATH_SEPARATORS = regex.compile(r"[/\\:@]+")
_JOINERS = regex.compile(r"[-_.+#]+")
_CAMEL_HUMP = regex.compile(r"(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_VERSION_PREFIX = regex.compile(r"^v(?=\d)")
_COMMIT_HASH = regex.compile(r"(?=.*\d)[0-9a-f]{8,64}")
_SHORT_HASH = 7
# Identifiers, numbers and other alphabets: the model sees these as shreds that all look alike.
_OPAQUE = regex.compile(r"[^\p{Latin}-]|\p{Ll}\p{Lu}")
_ORDINARY_NUMBER = regex.compile(r"\d\d?(?:st|nd|rd|th)?")
_NOT_WORDS = regex.compile(r"[\p{P}\s]+")

_stem = SnowballStemmer("english").stem_word


class Term(NamedTuple):
    hash: int
    literal: bool
    """Only an exact match counts, because the model cannot tell this term from its look-alikes."""


def fold(text: str) -> str:
    """Remove the differences of Unicode form and accents."""
    if text.isascii():
        return text
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKED)
    return unicodedata.normalize("NFC", plain)


def analyse(text: str) -> list[Term]:
    return [Term(zlib.crc32(term.encode()), literal) for term, literal in _terms(fold(text))]


def hashes(text: str) -> list[int]:
    return [term.hash for term in analyse(text)]


def digest(text: str) -> int:
    """63 bits. All but the last 16 ignore case, accents, spacing and punctuation."""
    words = _NOT_WORDS.sub(" ", fold(text).casefold()).strip() or text.strip()
    loose = int.from_bytes(hashlib.blake2b(words.encode(), digest_size=6).digest()) >> 1
    return loose << 16 | zlib.crc32(canonical(text).encode()) & 0xFFFF


def digest_term(of_digest: int) -> int:
    """The term under which the index finds a memory by its whole text."""
    return of_digest >> 16 & 0xFFFF_FFFF


def likeness(one_digest: int, other: int) -> float:
    return 1.0 if one_digest == other else 0.8 if one_digest >> 16 == other >> 16 else 0.0


def canonical(text: str) -> str:
    """Equal for the same text, whatever its surrounding space, line ends and Unicode form."""
    return "\n".join(unicodedata.normalize("NFC", text).strip().splitlines())


def _terms(text: str) -> Iterator[tuple[str, bool]]:
    for piece in _PIECE.finditer(text):
        found = piece.group()
        if piece.lastgroup == "word":
            yield from _word_terms(found)
        elif piece.lastgroup == "unspaced":
            yield from ((character, True) for character in found)
            yield from ((found[at : at + 2], True) for at in range(len(found) - 1))
        else:
            yield found, True


def _word_terms(word: str) -> Iterator[tuple[str, bool]]:
    """The word whole, then each of its parts."""
    lower = word.casefold()
    if lower.isascii() and lower.isalpha() and (word == lower or word.istitle()):
        if lower not in STOPWORDS:
            yield _stem(lower), False
        return
    if lower not in STOPWORDS:
        literal = bool(_OPAQUE.search(word)) and not _ORDINARY_NUMBER.fullmatch(lower)
        yield _stem(lower) if lower.isalpha() else _VERSION_PREFIX.sub("", lower), literal
    if _COMMIT_HASH.fullmatch(lower):
        yield lower[:_SHORT_HASH], True
        return
    for separator in (_PATH_SEPARATORS, _JOINERS, _CAMEL_HUMP):
        if len(parts := separator.split(word)) > 1:
            for part in filter(None, parts):
                yield from _word_terms(part)
            return
