"""Loops, examples, hits, sets and the preview at each length, from Python and from the command line."""

from collections.abc import Callable
from functools import partial

import moreact_core
from benchmarks.bench import OLD_WARM, PROMPT, Bench, Row, length_of
from moreact_core import Motion
from moreact_core.generate.controls import Controls, Example, Hit
from moreact_core.generate.model import Model
from moreact_core.generate.sets import ReactionSet

BLOW, LISTED = 46, ("blocks the punch", "steps back")  # the frame of the example actor's first punch, and a set


def _calls(model: Model, actor: Motion, clip: Motion) -> dict[str, Callable[[], object]]:
    react = partial(model.react, actor, PROMPT, 1)
    return {
        "Preview": partial(react, preview=True),
        "Loop": partial(react, Controls(loop=True)),
        "Example": partial(react, Controls(example=Example(clip))),
        "Hit": partial(model.react, actor, "takes the hit", 1, Controls(hits=(Hit(BLOW, "right_wrist"),))),
        "Set of hits": lambda: ReactionSet(model, actor).hits(),
        "Set of two prompts": lambda: ReactionSet(model, actor).prompts(LISTED),
    }


def measure(bench: Bench) -> None:
    model, clip, listed = moreact_core.load(), bench.example_file(), bench.scratch / "prompts.txt"
    listed.write_text("\n".join(LISTED))
    one, many = ("--text", PROMPT, "--out", bench.scratch / "take.bvh"), ("--out", bench.scratch / "set", "--set")
    options = {
        "Preview": (*one, "--preview"),
        "Loop": (*one, "--loop"),
        "Example": (*one, "--example", clip),
        "Hit": (*one, "--text", "takes the hit", "--hit", f"{BLOW}=right_wrist"),
        "Set of hits": (*many, "hits"),
        "Set of two prompts": (*many, listed),
    }
    model.react(bench.actor(), "takes the hit")
    for length in bench.lengths:
        for name, call in _calls(model, bench.actor(length), moreact_core.read_motion(clip)).items():
            work = f"{name}, {length_of(length)}"
            bench.add(Row(work, f"{work}, Python", bench.time(call, 1, warm_up=False), OLD_WARM))
            seconds, megabytes = bench.command("generate", bench.actor_file(length), "--overwrite", *options[name])
            bench.add(Row(f"{work} command", f"{work}, command line", seconds, OLD_WARM, megabytes=megabytes))
