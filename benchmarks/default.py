"""The default model, from Python and from the command line."""

import statistics
from functools import partial
from itertools import count

import numpy as np

import moreact_core
from benchmarks.bench import BASELINE, CLIP_SECONDS, LONG_SECONDS, PROMPT, WARM, Bench, Row
from moreact_core.generate.controls import Controls, Hold, Pin, Prompt, Redo, Route, Start

LISTED = 10


def measure(bench: Bench) -> None:
    model, seeds, out = moreact_core.load(), count(), bench.scratch / "reaction.bvh"

    def file_to_file(seconds: float) -> None:
        seed = next(seeds)  # a new wording and seed each time, so that no cache answers
        model.react(moreact_core.read_motion(bench.actor_file(seconds)), f"{PROMPT} {seed}", seed).save(out)

    warm = bench.time(lambda: file_to_file(CLIP_SECONDS), 11)
    bench.add(Row(WARM, "`default`, 7 s, Python, warm, file to file with clean-up", warm, BASELINE, faster=200))
    bench.add(Row("default-short", "The same, 1 s", bench.time(lambda: file_to_file(1))))
    bench.actor_file(LONG_SECONDS)
    long = bench.time(lambda: file_to_file(LONG_SECONDS), 1, warm_up=False)
    generate = ("generate", "--text", PROMPT, "--overwrite", "--out")
    _, megabytes = bench.command(*generate, out, bench.actor_file(LONG_SECONDS))
    bench.add(
        Row(
            "default-long", "The same, 10 minutes", long, WARM, slower=1.2, scale=LONG_SECONDS / CLIP_SECONDS,
            megabytes=megabytes, most_megabytes=1500, note="ratio per second of motion; memory from the command line",
        )
    )  # fmt: skip

    runs = [bench.command(*generate, out, bench.actor_file()) for _ in range(3)]
    cold, megabytes = (statistics.median(column) for column in zip(*runs, strict=True))
    work = "`moreact generate`, 7 s, in a new process"
    bench.add(Row("command-cold", work, cold, WARM, slower=6, megabytes=megabytes, most_megabytes=500))
    several, _ = bench.command(*generate, out, bench.actor_file(), "--variations", LISTED + 1)
    bench.add(Row("command-warm", "Each further variation in that process", (several - cold) / LISTED, WARM))
    seconds, megabytes = bench.command("demo", "--out", bench.scratch / "demo")
    bench.add(Row("demo", "`moreact demo`, with its GIF", seconds, megabytes=megabytes))

    actor = bench.actor()
    take, middle = model.react(actor, PROMPT), len(actor) // 2
    x, _, z = take.root[0].tolist()
    for name, controls in {
        "a start place": Controls(start=Start(x, z + 0.5)),
        "a path": Controls(route=Route(take.root[::10, ::2], frames=np.arange(0, len(take), 10))),
        "a pinned pose": Controls(pins=(Pin(middle, take[middle : middle + 1]),)),
        "a range redone": Controls(redo=Redo(take, middle - 30, middle + 30)),
        "a second prompt": Controls(prompts=(Prompt(middle, len(actor), "runs away"),)),
        "a held contact": Controls(holds=(Hold("right", "left_shoulder", middle, middle + 30),)),
    }.items():
        seconds = bench.time(partial(model.react, actor, PROMPT, 1, controls), 3)
        bench.add(Row(name, f"`react` with {name}, 7 s", seconds, WARM))
