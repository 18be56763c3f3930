"""Audit the labels of images through an array of embeddings, where sevens were often recorded as ones."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

import rockelm

images, digits = (part[:700] for part in load_digits(return_X_y=True))
embeddings = PCA(32, random_state=0).fit_transform(images)  # any encoder's vectors will do, one row an item
slipped = (digits == 7) & (np.random.default_rng(0).random(len(digits)) < 0.25)
recorded = np.where(slipped, 1, digits)

model = rockelm.RobustELMClassifier(random_state=0).fit(embeddings, recorded)
review = rockelm.review(model, embeddings, top=5)
print(review)
print(review.to_frame()[["given", "suggested", "verdict", "similar_rows"]])
print(f"An estimated {model.noise_matrix_[7, 1]:.0%} of sevens were recorded as ones.")
print(f"The list has {slipped[model.label_issues().index].sum()} of the {slipped.sum()} that were.")
