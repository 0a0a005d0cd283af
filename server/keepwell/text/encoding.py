"""What is computed from a text once, when it is saved, so that search never needs the text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepwell.text import passages, terms
from keepwell_infra.embedding import Embedder, Embedding

VECTOR = np.dtype("<f2")
HASH = np.dtype("<u4")

_LOWER_CAMEL_CASE = re.compile(r"\b[a-z]{2,}+(?:[A-Z][a-z]*+)++\b")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SPEAKER = re.compile(r"\s*([^\W\d][\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2}):\s")
_HEADINGS = terms.hashes(
    "answer bug constraint context decision error example fact fix goal idea important issue note "
    "plan preference problem question reason reminder result rule solution status summary task tip "
    "todo update warning"
)

# A mark is a term's hash under a salt that says where the term stood.
SPEAKER_SALT = 0x5EA4E401
LABEL_SALT = 0x1ABE1002


class Passage(NamedTuple):
    start: int
    stop: int
    asks: bool
    vector: bytes
    bits: bytes
    """The sign bits of each token's vector. They rank as well as the floats."""
    terms: bytes
    """Term hashes, with repeats."""
    tokens: bytes
    """The distinct token ids, for the tenant's statistics."""


def embed(model: Embedder, text: str) -> Embedding:
    """Embed a passage or a query. `getUserId` is read as three words."""
    spaced = _LOWER_CAMEL_CASE.sub(lambda name: _HUMP.sub(" ", name.group()), terms.fold(text))
    return model.embed(spaced)


def sign_bits(token_vectors: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.packbits(token_vectors > 0, axis=1)


def encode(model: Embedder, content: str) -> list[Passage]:
    encoded = []
    for start, stop in passages.split(content):
        text = content[start:stop]
        embedding = embed(model, text)
        encoded.append(
            Passage(
                start=start,
                stop=stop,
                asks=text.endswith(("?", "\N{FULLWIDTH QUESTION MARK}")),
                vector=embedding.vector.astype(VECTOR).tobytes(),
                bits=sign_bits(embedding.token_vectors).tobytes(),
                terms=pack(terms.hashes(text)),
                tokens=pack(sorted(set(embedding.token_ids.tolist()))),
            )
        )
    return encoded


def label_terms(key: str | None, tags: Iterable[str]) -> set[int]:
    return set(terms.hashes(" ".join([key or "", *tags])))


def marks(content: str, author: str | None, key: str | None, tags: Iterable[str]) -> bytes:
    """The terms that name a memory's speaker, key and tags."""
    opener = _SPEAKER.match(content)
    named = set(terms.hashes(opener.group(1))) if opener else set()
    speakers = {*terms.hashes(author or ""), *(named if named.isdisjoint(_HEADINGS) else ())}
    salted = {term ^ SPEAKER_SALT for term in speakers}
    return pack(sorted(salted | {term ^ LABEL_SALT for term in label_terms(key, tags)}))


def dense(vector: bytes) -> NDArray[np.float32]:
    return np.frombuffer(vector, VECTOR).astype(np.float32)


def pack(hashes: list[int]) -> bytes:
    return np.array(hashes, HASH).tobytes()


def unpack(packed: bytes) -> list[int]:
    hashes: list[int] = np.frombuffer(packed, HASH).tolist()
    return hashes
