"""Hydra's part: compose the config groups and a user's overrides into plain values."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir, initialize_config_module
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from aqlib.errors import InputError

_composing = threading.Lock()  # Hydra keeps global state


def user_conf() -> Path | None:
    """The folder `$AQ_CONF`, whose group files come before the packaged ones."""
    folder = os.environ.get("AQ_CONF")
    return Path(folder).absolute() if folder else None


def compose_config(overrides: Sequence[str]) -> dict[str, Any]:
    """The resolved config for Hydra `overrides`, not yet validated."""
    raise NotImplementedError
