"""Digests, which stand in a model for the levels and words that could name somebody."""

from sklearn.utils import murmurhash3_32

LEAST_ROWS = 5  # of a level or a word that is kept as text
_MARK = "\ue000"  # from Unicode's private use area
DIGEST_LENGTH = 17
# Of two 32-bit hashes. MurmurHash3 is the one that onnxruntime can compute. Texts that collide under one of
# its seeds often do under another, whereas a prefix cuts them into other blocks.
PREFIXES = ("", "#")


def digest(text: str) -> str:
    high, low = (murmurhash3_32((each + text).encode("utf-8", "surrogatepass"), 0, True) for each in PREFIXES)
    return f"{_MARK}{high:08x}{low:08x}"


def hashes_in(stored: str) -> int:
    """Return the 64 bits of the first digest."""
    return int(stored[1:DIGEST_LENGTH], 16)


def is_digest(text: str) -> bool:
    """Say whether a stored level or word is one digest or two."""
    return len(text) in (DIGEST_LENGTH, 2 * DIGEST_LENGTH) and text.startswith(_MARK)
