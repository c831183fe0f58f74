"""From an input to a store, and what is done with one. pyproject.toml lists the layers."""

import os
from importlib.resources import files
from pathlib import Path

# People score confidential text. These libraries read their switches on import, so they are set before any of them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    DISABLE_SAFETENSORS_CONVERSION="1",
)

DATA = Path(str(files("summlens.data")))
