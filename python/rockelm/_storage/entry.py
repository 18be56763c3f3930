"""One kind of record in the saved format."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    kind: type | None  # None for an estimator, whose entry has its public name
    parts: dict[str, str]

    def attribute(self, part: str) -> str:
        return self.parts[part].split(": ")[0]

    def specification(self, part: str) -> list[str]:
        return self.parts[part].split(": ")[1].split()
