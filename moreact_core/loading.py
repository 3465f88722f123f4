"""Opening a model folder of any family."""

from pathlib import Path

from moreact_core.generate.folder import SHIPPED, read_config
from moreact_core.generate.model import Model


def load(folder: str | Path | None = None) -> Model:
    """The shipped model, or one that `moreact train` wrote."""
    folder = SHIPPED if folder is None else Path(folder)
    config = read_config(folder)
    if config["family"] == "default":
        from moreact_core.generate.default import DefaultModel

        return DefaultModel(folder, config)
    from moreact_core.paper.model import load_research_model

    return load_research_model(folder)
