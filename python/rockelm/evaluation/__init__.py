"""Compare models across data sets and levels of noise."""

from ._comparison import compare
from ._summary import Summary, summarize

__all__ = ["Summary", "compare", "summarize"]
