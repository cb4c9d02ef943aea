"""Apart from their tests, so that a worker process that loads one need not import Dask."""

import os
from pathlib import Path

from sklearn.linear_model import Ridge


class Crashing(Ridge):
    """Ends its process when it meets three columns: once if `marker` can be made, else always."""

    def __init__(self, marker="", alpha=1.0):
        super().__init__(alpha=alpha)
        self.marker = marker

    def fit(self, features, target):
        if features.shape[1] == 3 and not (self.marker and Path(self.marker).exists()):
            if self.marker:
                Path(self.marker).touch()
            os._exit(1)
        return super().fit(features, target)


class OnlyHere(int):
    """Like code that is installed on this machine, and not on the workers."""

    def __deepcopy__(self, _):
        return self

    def __reduce__(self):
        return load_only_in, (os.getpid(),)


def load_only_in(process):
    return OnlyHere() if os.getpid() == process else __import__("absent")
