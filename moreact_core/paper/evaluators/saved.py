"""Another method's outputs, from a folder with files named after the test pairs.

`NAME.npy` holds InterGen's unstandardised features, (frames, 2, 262) with the actor first, or several such samples.
Or `NAME.actor.EXT` and `NAME.reactor.EXT` are motion files in one world frame.
"""

from pathlib import Path

import numpy as np
import torch

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.features import intergen_layout as layout
from moreact_core.files.dataset_files import read_array
from moreact_core.files.reading import READERS, read_motion
from moreact_core.paper.datasets.batches import Cut, in_actor_frame
from moreact_core.paper.datasets.writing import MIN_FRAMES
from moreact_core.paper.networks.pairs import Pairs


def _from_features(path: Path) -> Pairs:
    try:
        values = read_array(path)
    except MoReactError as error:
        raise MoReactError(f"{path}: {error}") from error
    if values.ndim not in (3, 4) or values.shape[-2:] != (2, layout.WIDTH) or not values.size:
        raise MoReactError(
            f"{path} has the shape {values.shape}; save (frames, 2, {layout.WIDTH}), or a stack of those."
        )
    samples = torch.from_numpy(values).reshape(-1, *values.shape[-3:]).transpose(1, 2)
    return Pairs(layout.joints_of(samples), layout.rotations_of(samples), torch.ones_like(samples[:, 0, :, 0]).bool())


def _read(folder: Path, name: str, fps: float) -> Pairs:
    if (path := folder / f"{name}.npy").is_file():
        return _from_features(path)
    for suffix in READERS:
        if (path := folder / f"{name}.actor{suffix}").is_file():
            actor = read_motion(path).resampled(fps)
            reactor = read_motion(folder / f"{name}.reactor{suffix}", actor.space).resampled(fps)
            return Pairs.of(actor[: len(reactor)], reactor[: len(actor)], torch.device("cpu"))
    raise MoReactError(f"{folder} has no {name}.npy or {name}.actor.bvh; save an output for every test pair.")


class Saved:
    def __init__(self, folder: Path, data: Prepared, split: str) -> None:
        self.outputs = {index: _read(folder, data.entries[index].name, data.fps) for index in data.split(split)}
        if short := [data.entries[i].name for i, pairs in self.outputs.items() if pairs.mask.shape[1] < MIN_FRAMES - 1]:
            raise MoReactError(f"The output for {short[0]} in {folder} has under {MIN_FRAMES} frames; save all of it.")

    def __call__(self, cut: Cut) -> Pairs:
        """One sample at random for each window. An output shorter than its pair gives the nearest frames it has."""
        windows = []
        for entry, start, real in zip(cut.entry.tolist(), cut.start.tolist(), cut.pairs.mask.cpu(), strict=True):
            joints, rotations, mask = self.outputs[entry]
            sample, length = int(torch.randint(len(mask), (), device=cut.entry.device)), mask.shape[1]
            frames = np.arange(len(real)) + max(min(start, length - int(real.sum())), 0)
            held = np.minimum(frames, length - 1)
            windows.append((joints[sample][:, held], rotations[sample][:, held], real & torch.tensor(frames < length)))
        joints, rotations, mask = (torch.stack(part).to(cut.entry.device) for part in zip(*windows, strict=True))
        return Pairs(in_actor_frame(joints), rotations, mask)
