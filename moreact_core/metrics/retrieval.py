"""Text–motion retrieval on people's captions of held-out performers."""

from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.data.prepared import Prepared
from moreact_core.data.solo_captions import KIND as SOLO
from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.generate.critic import Critic
from moreact_core.generate.model import Model
from moreact_core.metrics.markdown import markdown_table
from moreact_core.metrics.quality import FORMAT_VERSION, Tracker
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.text.encoder import TextEncoder

POOL, TOP = 32, 3  # as in HumanML3D's R-precision
_SHUFFLES = 200
REAL = "Captured"


def _meaning(evaluator: Critic, actor: Motion, reactor: Motion) -> Array:
    actor, reactor = (person.scaled(1 / reactor.size) for person in (actor, reactor))
    seen, trajectory = ft.Actor.of(actor.joints), ft.Trajectory.of(reactor.joints)
    channels = ft.body_channels(reactor.rotations, reactor.joints, trajectory, seen)
    return evaluator.of_motion(ft.critic_inputs(trajectory, seen, channels))


def r_precision(motions: Array, words: Array) -> list[float]:
    """How often a motion's own caption is among the 1, 2, … nearest, of itself and POOL − 1 others."""
    rng, cosines = np.random.default_rng(0), motions @ words.T
    beaten = (cosines > cosines.diagonal()[:, None]).sum(1)
    ranks = rng.hypergeometric(beaten, len(words) - 1 - beaten, POOL - 1, (_SHUFFLES, len(words)))
    return [float((ranks <= rank).mean()) for rank in range(TOP)]


def evaluate_retrieval(
    data: Path,
    evaluator: Path,
    models: dict[str, Model],
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    track: Tracker = iter,
) -> dict[str, Any]:
    """`evaluator` is a folder with a critic that none of the `models` uses."""
    prepared, critic, encoder, rng = Prepared(data), Critic(evaluator), TextEncoder(), np.random.default_rng(seed)
    indices = [index for index in prepared.split(split) if prepared.entries[index].spans[0].kind == SOLO]
    indices = rng.permutation(indices)[:limit].tolist()
    if len(indices) < POOL:
        raise MoReactError(f"Retrieval needs {POOL} captioned solo takes in the {split} split; prepare with captions.")
    captions = [str(rng.choice(prepared.captions[split][prepared.entries[i].spans[0].label])) for i in indices]
    meanings: dict[str, list[Array]] = {name: [] for name in (REAL, *models)}
    for index, caption in track(list(zip(indices, captions, strict=True))):
        actor, real = (person[: ft.WINDOW] for person in prepared.pair(index))
        meanings[REAL].append(_meaning(critic, actor, real))
        for name, model in models.items():
            meanings[name].append(_meaning(critic, actor, model.react(actor, caption, seed + index)))
    words = np.array([critic.of_words(encoder.words(caption)) for caption in captions])
    rows = {name: r_precision(np.array(motions), words) for name, motions in meanings.items()}
    return {"format_version": FORMAT_VERSION, "split": split, "seed": seed, "captions": len(indices), "rows": rows}


def retrieval_markdown(result: dict[str, Any]) -> str:
    rows = result["rows"] | {"Chance": [rank / POOL for rank in range(1, TOP + 1)]}
    table = markdown_table(
        ["", *(f"Top {rank}" for rank in range(1, TOP + 1))],
        [[name, *(f"{share:.0%}" for share in shares)] for name, shares in rows.items()],
    )
    sample = f"{result['captions']} captions of the {result['split']} split."
    return f"# Retrieval among {POOL} captions\n\n{sample}\n\n{table}\n"
