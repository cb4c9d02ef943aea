"""The refit game: a coalition's value is the prediction of a model trained on its columns alone."""
