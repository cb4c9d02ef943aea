"""The one list of built-in models. It imports none of them, so that reading it is instant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    title: str
    maker: str  # under this package: a callable of a problem and options that gives the model


MODELS = {
    "forest": Entry("Forest (fast)", "forest.model:Forest"),
    "linear": Entry("Linear or logistic", "linear.choice:linear_model"),
    "boosting": Entry("Gradient boosting", "built_in:Boosting"),
    "sklearn-forest": Entry("scikit-learn's forest (slow)", "built_in:SklearnForest"),
}
