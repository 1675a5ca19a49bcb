"""Softer targets than 0 and 1, which teach a model how near a post comes to an aspect."""

import numpy as np
import pandas as pd

from token_mtl import NEUTRAL, Taxonomy, TextFeatures, TokenClassifier

_UNSPOKEN_FEELING = 0.05
_TEACHER_RIDGE = 0.005  # strong, so that the teacher follows the topic and not single posts
_TEACHER_WEIGHT = 0.4
_MOST_FROM_TEACHER = 0.12  # well under the thresholds, so that a "no" stays one


def with_valence(labels: pd.DataFrame) -> pd.DataFrame:
    """That a feeling is absent is less sure for a flat post than for one of the opposite mood."""
    good, bad = labels["positive_emotion"], labels["negative_emotion"]
    grievance = labels[["general_complaint", "specific_complaint"]].max(axis=1)
    return labels.assign(
        positive_emotion=good.clip(_UNSPOKEN_FEELING * (1 - np.maximum(bad, grievance))),
        negative_emotion=bad.clip(_UNSPOKEN_FEELING * (1 - good + 2 * grievance)),
    )


def with_topics(labels: pd.DataFrame, teacher: TextFeatures) -> pd.DataFrame:
    """Raise each "no" a little where a linear model on a larger encoder sees the aspect's topic.

    Fine-tuning on 0 and 1 forgets how near a post is to a topic, which helps to rank real posts
    that are unlike the written ones. The sensitive aspects keep their hard labels: for them, a
    post that is only on the topic is the false alarm to avoid.
    """
    paper = Taxonomy.load()
    aspects = paper.subset([name for name in paper.labels if name != NEUTRAL])
    names = list(aspects.labels)
    known = labels[names].notna().all(axis=1).to_numpy()
    hard = labels.loc[known, names]
    X = teacher.fit_transform(hard.index).toarray()
    model = TokenClassifier(aspects.groups, beta=0, gamma=0, mu=1e-6, alpha=_TEACHER_RIDGE)
    nearness = model.fit(X, hard.to_numpy() > 0.5).predict_proba(X)
    softened = labels.copy()
    least = np.minimum(_TEACHER_WEIGHT * nearness, _MOST_FROM_TEACHER)
    softened.loc[known, names] = np.maximum(hard.to_numpy(), least)
    return softened
