"""Where the cache and the dashboard's runs live."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "shapley-dashboard"
KEEP_DAYS = 7


def cache_folder() -> Path:
    home = os.environ.get("SHAPLEY_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(APP_NAME) / "cache"


def runs_folder() -> Path:
    return Path(os.environ.get("SHAPLEY_HOME") or platformdirs.user_data_path(APP_NAME), "runs")
