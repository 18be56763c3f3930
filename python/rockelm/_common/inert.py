"""Text that a spreadsheet neither runs nor rejects."""

import re

# A spreadsheet set to another separator starts a cell there. A bare sign or a signed number is harmless.
_FORMULA = re.compile(
    r"""(\A|[\r\n\t;,|])(?=[ "\xa0\u3000]*[=+\-@\uff1d\uff0b\uff0d\uff20])(?![-+][\d.,]*\Z)"""
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # which XML cannot hold


def inert_text(text: str) -> str:
    """An apostrophe stops a spreadsheet from running what follows as a formula."""
    return _FORMULA.sub(r"\1'", text)


def without_controls(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
