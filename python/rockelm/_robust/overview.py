"""What a fitted model says of itself, at the command line and in a notebook."""

from dataclasses import dataclass
from html import escape
from typing import Any, Self

import pandas as pd

_POOR_RECALL = 0.1
_LITTLE_GAIN = 0.01  # of the constant guess's error
_POOR_AUC = 0.57  # about that gain in log loss, which class_weight would spoil
_MOST_ROWS = 60  # of a table: the rest are in the model's attributes


@dataclass(frozen=True)
class Overview:
    scores: pd.DataFrame
    columns: pd.DataFrame
    forward_scores: pd.DataFrame | None = None

    @classmethod
    def of(cls, model: Any) -> Self:
        return cls(model.cv_scores_, model.columns_, getattr(model, "forward_scores_", None))

    @property
    def remarks(self) -> list[str]:
        """Point out what a glance at the accuracy would miss."""
        model, remarks = self.scores["model"], []
        recalls = model[model.index.str.startswith("recall: ")]
        if missed := [repr(name.removeprefix("recall: ")) for name in recalls.index[recalls < _POOR_RECALL]]:
            remedy = "Choose a threshold, or weight" if len(recalls) == 2 else "Weight"
            classes = ", ".join(missed[:5]) + " and more" * (len(missed) > 5)
            remarks.append(
                f"Under {_POOR_RECALL:.0%} of the rows of {classes} are found. {remedy} the classes as "
                "balanced, to find more at the cost of false alarms."
            )
        ours, constant = self.scores.loc["roc_auc" if len(recalls) else "mae"]
        if ours < _POOR_AUC if len(recalls) else ours > (1 - _LITTLE_GAIN) * constant:
            remarks.append("The model is hardly better than a constant guess.")
        return remarks

    def _sections(self) -> list[tuple[str, pd.DataFrame]]:
        scores = {"Out-of-fold scores": self.scores}
        if self.forward_scores is not None:
            scores = {
                "Out-of-fold scores, for more rows from the period of training": self.scores,
                "Back-test scores, for rows that come later": self.forward_scores,
            }
        tables = {"What each column was taken for": self.columns}
        tables |= {title: table.map("{:.4g}".format) for title, table in scores.items()}
        return [
            (
                f"{title} (the first {_MOST_ROWS} of {len(table):,})" if len(table) > _MOST_ROWS else title,
                table[:_MOST_ROWS].rename_axis(None),
            )
            for title, table in tables.items()
        ]

    def to_text(self) -> str:
        return "\n\n".join(
            [*(f"{title}:\n{table.to_string()}" for title, table in self._sections()), *self.remarks]
        )

    def to_html(self) -> str:
        tables = "".join(
            f"<div><p><b>{title}</b></p>{table.to_html(border=0)}</div>" for title, table in self._sections()
        )
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self.remarks)
        return f'<div style="display: flex; flex-wrap: wrap; gap: 2em">{tables}</div>{remarks}'
