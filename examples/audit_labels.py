"""Find the wrong labels in a table that also has missing values and a text column."""

import numpy as np
from sklearn.datasets import load_wine

import rockelm
from rockelm.noise import flip_labels, mask_features

X, y = load_wine(return_X_y=True, as_frame=True)
X["hue"] = np.where(X["hue"] > 0.9, "light", "dark")
X, recorded = flip_labels(*mask_features(X, y, 0.1, random_state=0), 0.1, random_state=0)

model = rockelm.RobustELMClassifier(random_state=0).fit(X, recorded)
issues = model.label_issues()
print(issues.assign(true=y[issues.index]).round(3))
print(f"Estimated share of wrong labels: {model.noise_rate_:.0%}. True share: {(recorded != y).mean():.0%}.")
