"""Skeletons from the user's own SMPL-X model files, through `smplx`."""

from pathlib import Path
from typing import Any

import numpy as np
import smplx
import torch
from smplx.lbs import blend_shapes, vertices2joints

from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINTS, PARENTS, Array
from moreact_core.paper.datasets.writing import MissingPiece


class Bodies:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.models: dict[str, Any] = {}

    def _model(self, gender: str) -> Any:
        if gender not in self.models:
            name = f"SMPLX_{gender.upper()}.npz"
            path = next((path for path in self.folder.rglob("SMPLX_*.npz") if path.name == name), None)
            if path is None:
                raise MissingPiece(f"There is no {name} under {self.folder}; get it from smpl-x.is.tue.mpg.de.")
            try:
                self.models[gender] = smplx.SMPLX(str(path), gender=gender, use_pca=False)
            except Exception as error:  # smplx checks nothing, so a wrong file can raise any kind
                raise MissingPiece(f"{path} is not an SMPL-X model ({error!r}); download it again.") from error
        return self.models[gender]

    def motion(self, rotations: Array, translation: Array, betas: Array, gender: str, fps: float) -> Motion:
        """From SMPL-X parameters: `rotations` (T, 22, 3, 3) and `translation` (T, 3), on the file's own axes."""
        model = self._model(gender)
        shape = torch.tensor(np.asarray(betas, dtype=np.float32)).reshape(1, -1)[:, : model.num_betas]
        vertices = model.v_template + blend_shapes(shape, model.shapedirs[..., : shape.shape[1]])
        rest = vertices2joints(model.J_regressor, vertices)[0, :JOINTS].numpy()
        return Motion(rotations, translation + rest[0], fps, rest - rest[[0, *PARENTS[1:]]])
