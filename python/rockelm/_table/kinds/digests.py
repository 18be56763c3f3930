"""Digests, which stand in a model for the levels and words that could name somebody."""

from sklearn.utils import murmurhash3_32

LEAST_ROWS = 5  # of a level or a word that is kept as text
_MARK = "\ue000"  # from Unicode's private use area
DIGEST_LENGTH = 17
SEEDS = (1, 2)  # of two 32-bit hashes. MurmurHash3 is the one that onnxruntime can compute.


def digest(text: str) -> str:
    data = text.encode("utf-8", "surrogatepass")
    return f"{_MARK}{murmurhash3_32(data, SEEDS[0], True):08x}{murmurhash3_32(data, SEEDS[1], True):08x}"


def hashes_in(stored: str) -> int:
    """Return the 64 bits of the first digest."""
    return int(stored[1:DIGEST_LENGTH], 16)


def is_digest(text: str) -> bool:
    """Say whether a stored level or word is one digest or two."""
    return len(text) in (DIGEST_LENGTH, 2 * DIGEST_LENGTH) and text.startswith(_MARK)
