"""Where the user's own data is kept."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("PIECEWORK_HOME") or platformdirs.user_data_dir("piecework", appauthor=False))
