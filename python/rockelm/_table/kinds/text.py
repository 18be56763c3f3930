"""Free text, and categories whose levels share words, as TF-IDF."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from ..._common.types import Array
from .base import Column, Parts, are_distinct_texts, distinct, warn
from .category import CodedColumn, fit_levels
from .digests import LEAST_ROWS, digest, is_digest
from .profile import MANY_LEVELS, Profile
from .spelling import spell

LONGEST_TEXT = 10_000  # characters, about 1,700 words. The rest of a cell is not read.
MOST_TERMS = 30_000
_VOCABULARY_CHARACTERS = 5_000_000  # of different texts: bounds the memory that counting their terms takes
_SENTENCE = 6  # words. Values that are longer on average are not the names of levels.

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, so each character is one.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# A word is a run of anything else but these. \w would break words at the vowel marks of many scripts.
_BREAKS = r"\s\x00-/:-@\[-`{-\xbf\u060c\u061b\u061f\u0964\u0965\u2000-\u200b\u200e-\u206f\u3000-\u303f\ufeff"
_SYMBOLS = r"\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = rf"[{_UNSPACED}{_SYMBOLS}]|[^{_BREAKS}{_UNSPACED}{_SYMBOLS}]+"
_SPACED_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).casefold()


def _counter(**options: Any) -> CountVectorizer:
    return CountVectorizer(
        preprocessor=_normalised, token_pattern=_TOKEN, ngram_range=(1, 2), dtype=np.float64, **options
    )


def _length(text: str) -> int:
    return len(_SPACED_WORD.findall(text[:LONGEST_TEXT]))


@dataclass(frozen=True, eq=False)
class TextColumn(CodedColumn):
    """Gives words and, if it has levels, a code. A term weighs (1 + log count) idf, before L2 norming."""

    terms: Array = field(kw_only=True)
    idf: Array = field(kw_only=True)
    flags_missing: bool = False  # gives one number: 1 for an empty cell, and otherwise 0
    number_name = "missing({})"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(are_distinct_texts(self.terms) and self.n_words, "its terms must be different texts")
        self._require(self.idf.shape == self.terms.shape, "each term needs one idf")
        self._require(np.all(self.idf > 0), "idf must be positive")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if len(profile.values) <= MANY_LEVELS or not all(isinstance(value, str) for value in profile.values):
            return None
        lengths = np.array([_length(text) for text in profile.examples])
        if np.mean(lengths > 1) < 1 / 3:
            return None
        terms, idf = _vocabulary(profile)
        if not np.any(idf > 1):  # a word that every value has, as in "Store 12", tells none apart
            return None
        if cut := sum(len(text) > LONGEST_TEXT for text in profile.values):
            finding = f"has {cut:,} texts of over {LONGEST_TEXT:,} characters, whose ends are not read."
            warn(profile.name, finding)
        if profile.is_nearly_unique and (lengths.mean() >= _SENTENCE or profile.names_rows()):
            return cls(terms[:0], terms=terms, idf=idf, flags_missing=profile.has_missing)
        return cls(*fit_levels(profile.name, profile.level_counts), terms=terms, idf=idf)

    @property
    def n_numbers(self) -> int:
        return int(self.flags_missing)

    @property
    def n_words(self) -> int:
        return len(self.terms)

    def read(self, cells: pd.Series) -> Parts:
        positions, values = distinct(cells)
        texts = [spell(value) for value in values]
        words = self._counter.transform(texts)
        rows = np.repeat(np.arange(len(texts)), np.diff(words.indptr))
        weights = (1 + np.log(words.data)) * self.idf[words.indices]
        words.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
        missing = [np.array([not text for text in texts], float)[positions]] if self.flags_missing else []
        codes = np.array(list(map(self.code, texts)))[positions] if self.n_levels else None
        return Parts(missing, codes, words[positions])

    def without_each_word(self, text: str) -> tuple[list[str], Any]:
        """Return the text's words that the model knows, and what `read` gives without each in turn."""
        tokens = re.findall(_TOKEN, _normalised(text))
        different = list(dict.fromkeys(tokens))
        is_known = np.diff(self._counter.transform(different).indptr) > 0
        words = list(compress(different, is_known))
        rest = [" ".join(token for token in tokens if token != word) for word in words]
        return words, self.read(pd.Series(rest, dtype=object)).words

    def describe(self) -> tuple[str, str]:
        terms = f"{self.n_words:,} words and pairs of words"
        terms += ", the limit: rarer ones are left out" * (self.n_words >= MOST_TERMS)
        return ("category", f"{self.n_levels:,} levels; {terms}") if self.n_levels else ("text", terms)

    @cached_property
    def _counter(self) -> CountVectorizer:
        named = {term for term in self.terms.tolist() if not is_digest(term)}
        split = _counter().build_analyzer()

        def keys(text: str) -> list[str]:
            return [term if term in named else digest(term) for term in split(text)]

        analyzer = split if len(named) == self.n_words else keys
        return CountVectorizer(analyzer=analyzer, vocabulary=self.terms.tolist(), dtype=np.float64).fit([])


def _vocabulary(profile: Profile) -> tuple[Array, Array]:
    """Return the commonest terms among those in two or more different texts, and their smoothed idf."""
    mean_size = np.mean([min(len(text), LONGEST_TEXT) for text in profile.examples])
    texts = profile.sample(int(_VOCABULARY_CHARACTERS / mean_size))
    counter = _counter(binary=True, min_df=2)
    try:
        frequencies = np.asarray(counter.fit_transform(texts).sum(axis=0)).ravel()
    except ValueError:  # no term is shared
        return np.array([], dtype=object), np.array([])
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:MOST_TERMS])
    terms, frequencies = counter.get_feature_names_out()[kept], frequencies[kept]
    terms[frequencies < LEAST_ROWS] = list(map(digest, terms[frequencies < LEAST_ROWS]))
    return terms, 1 + np.log((1 + len(texts)) / (1 + frequencies))
