"""Digests, which stand in a model for the levels and words that could name somebody."""

from hashlib import blake2b

LEAST_ROWS = 5  # of a level or a word that is kept as text
_MARK = "\ue000"  # from Unicode's private use area
DIGEST_LENGTH = 17


def digest(text: str) -> str:
    return _MARK + blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def is_digest(text: str) -> bool:
    """Say whether a stored level or word is one digest or two."""
    return len(text) in (DIGEST_LENGTH, 2 * DIGEST_LENGTH) and text.startswith(_MARK)
