"""Reading, writing and previewing."""

from functools import partial

from benchmarks.bench import Bench, Row
from moreact_core import read_motion


def measure(bench: Bench) -> None:
    for size, seconds, fps in (("7 s at 30 fps", 7, 30), ("10 minutes at 120 fps", 600, 120)):
        actor = bench.actor(seconds, fps)
        for suffix in (".bvh", ".npz"):
            path = bench.scratch / f"timed{suffix}"
            repeats = 5 if seconds < 60 else 1
            for verb, work in (("Write", partial(actor.save, path)), ("Read", partial(read_motion, path))):
                bench.add(
                    Row(f"{verb}{suffix}-{seconds}", f"{verb} {suffix}, {size}", bench.time(work, repeats, repeats > 1))
                )
    actor = bench.actor()
    for suffix in (".gif", ".mp4"):
        preview = partial(actor.moved(3.14, (0, 0, 1.2)).save, bench.scratch / f"timed{suffix}", actor)
        bench.add(Row(suffix, f"Preview of both people as {suffix}, 7 s", bench.time(preview, 1, warm_up=False)))
