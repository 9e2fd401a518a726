"""Hydra's part: compose the config groups and a user's overrides into validated settings."""

import os
import re
import threading
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from aqlib.errors import InputError
from aqlib.reading import Source

if TYPE_CHECKING:
    from aqlib.settings import Grid, Settings

GROUPS = ("study", "protocol", "data", "gaps", "standard", "runner")
_TEXT_KEYS = re.compile(
    r"""name | grid\.\w+
    | (data|weather)\.(path|stations|ignore|layouts|rename\..+)
    | (data|weather)\.(files\.[^.]+\.)?(station|zone|valid|header|(units|columns)\..+)""",
    re.VERBOSE,
)
_composing = threading.Lock()  # Hydra keeps global state


def user_conf() -> Path | None:
    """The folder `$AQ_CONF`, whose group files come before the packaged ones."""
    folder = os.environ.get("AQ_CONF")
    return Path(folder).absolute() if folder else None


def load_settings(overrides: Sequence[str] = ()) -> "Settings":
    """A sweep's settings from overrides as they are typed after `aq sweep`."""
    from aqlib.models.perceptron import Training
    from aqlib.settings import Settings

    config = compose_config(overrides)
    Training.checked(config.pop("training"), "training")  # the networks hold copies of it
    if config["name"] is None:
        study, protocol = config["study"]["name"], config["protocol"]["name"]
        config["name"] = study if protocol == "holdout" else f"{study}-{protocol}"
    return Settings.checked(config)


def data_source(arguments: Sequence[str]) -> Source:
    """The data that a command's mixed `PATH...` and `data...=` arguments describe."""
    overrides = [text for text in arguments if is_override(text)]
    paths = [text for text in arguments if text not in overrides]
    if stray := [text for text in overrides if not re.match(r"[+~]*data[.=]", text)]:
        raise InputError(f"Unknown setting {stray[0]}: only data settings apply here.")
    chosen = any(text.startswith("data=") for text in overrides)
    data = compose_config(overrides if chosen else ["data=auto", *overrides])["data"]
    return Source.checked(data | ({"path": paths} if paths else {}), "data")


def grid_of(overrides: Sequence[str]) -> "Grid":
    """The selection that `grid....=` overrides make."""
    from aqlib.settings import Grid

    if stray := [text for text in overrides if not text.startswith("grid.")]:
        raise InputError(f"Unknown setting {stray[0]}: only grid settings apply here.")
    return Grid.checked(compose_config(overrides)["grid"], "grid")


def is_override(argument: str) -> bool:
    """Whether an argument is `key=value`, and not a file with `=` in its name."""
    return bool(re.match(r"[+~]*\w[^=/\\]*=", argument)) and not Path(argument).exists()


def compose_config(overrides: Sequence[str]) -> dict[str, Any]:
    """The resolved config, not yet validated. A key need not be in a YAML file to be set."""
    if bare := [text for text in overrides if "=" not in text and not text.startswith("~")]:
        raise InputError(f"Settings are written key=value, and {bare[0]!r} is not.")
    pairs = [text.partition("=")[::2] for text in overrides]
    texts = {key: _as_typed(value) for key, value in pairs if _TEXT_KEYS.fullmatch(key)}
    for_hydra = [
        text if key in GROUPS or key.startswith(("+", "~")) else f"++{text}"
        for text, (key, _) in zip(overrides, pairs, strict=True)
        if key not in texts
    ]
    try:
        with _composing, initialize_config_module("aq_conf", version_base="1.3"):
            if folder := user_conf():
                # On `hydra.searchpath` a user's file would lose to a packaged one of its name.
                loader: Any = GlobalHydra.instance().config_loader()
                loader.get_search_path().prepend("user", f"file://{folder}")
                loader.repository.initialize_sources(loader.get_search_path())
            config: Any = OmegaConf.to_container(compose("config", for_hydra), resolve=True)
    except MissingConfigException as error:
        options = f"; choose from {', '.join(error.options)}" if error.options else ""
        raise InputError(f"There is no config {error.missing_cfg_file}{options}.") from None
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(f"Bad setting: {_first_fault(for_hydra, error)}") from None
    for key, value in texts.items():
        *nodes, leaf = key.split(".")
        reduce(lambda parent, node: parent.setdefault(node, {}), nodes, config)[leaf] = value
    return config


def _as_typed(value: str) -> str | list[str] | None:
    """Paths and names bypass Hydra's grammar, which refuses `ó` or `(` and expands `${...}`."""
    if value == "null":
        return None
    if value.startswith("[") and value.endswith("]") and not Path(value).exists():
        items = re.findall(r"""\s*('[^']*'|"[^"]*"|[^,]+)\s*,?""", value[1:-1])
        return [_unquoted(item.strip()) for item in items]
    return _unquoted(value)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"""(['"]).*\1""", text) else text


def _first_fault(overrides: Sequence[str], error: Exception) -> str:
    """Hydra's own messages run over many lines, and those of its parser omit the override."""
    for text in overrides:
        try:
            OverridesParser.create().parse_overrides([text])
        except HydraException:
            return f"cannot read {text.removeprefix('++')}; put quotes around the value."
    return str(error).splitlines()[0]
