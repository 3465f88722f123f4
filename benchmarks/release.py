"""This checkout against an earlier commit, each in processes of its own."""

import io
import os
import statistics
import subprocess
import sys
import tarfile
from itertools import count
from pathlib import Path

import moreact_core
from benchmarks.bench import CLIP_SECONDS, LONG_SECONDS, OLD_WARM, PROMPT, ROOT, Bench, Row
from moreact_core.generate.joins import window
from moreact_core.rigs import examples

COMMIT = "3709770"
_WITH_PUNCHES = ("takes the hit", PROMPT, "runs away")  # the first has contact
_WITH_OFFER = ("walks up and shakes hands", "hugs them", "waves back")  # the first two have


def _checkout(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", COMMIT, "moreact_core"], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def _warm(bench: Bench, checkout: Path, pairs: list[object]) -> float:
    script, out, repeats = Path(__file__).with_name("warm.py"), bench.scratch / "warm.bvh", 3 if bench.quick else 7
    command = [sys.executable, "-P", *map(str, (script, out, repeats, *pairs))]
    return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}))


def measure(bench: Bench) -> None:
    old, offer = _checkout(bench.scratch / COMMIT), bench.scratch / "offer.bvh"
    window(examples.handshake(), 0, CLIP_SECONDS * examples.FPS).save(offer)
    actors = ((bench.actor_file(), _WITH_PUNCHES), (offer, _WITH_OFFER))
    pairs: list[object] = [word for actor, prompts in actors for prompt in prompts for word in (actor, prompt)]
    work = "finished warm 7 s take, file to file, over three prompts with contact and three without"
    bench.add(Row(OLD_WARM, f"{COMMIT}: {work}", _warm(bench, old, pairs)))
    bench.add(Row("new-warm", "This checkout: the same", _warm(bench, ROOT, pairs), OLD_WARM, slower=0.75))

    model, actor, seeds = moreact_core.load(), bench.actor(), count()
    seconds = bench.time(lambda: model.react(actor, PROMPT + "!" * (seed := next(seeds)), seed, preview=True), 11)
    bench.add(Row("new-preview", "This checkout: live preview of 7 s", seconds, OLD_WARM, slower=0.2))

    def generate(checkout: Path, length: int) -> tuple[float, float]:
        arguments = ("--text", PROMPT, "--overwrite", "--out", bench.scratch / "cold.bvh")
        return bench.command("generate", bench.actor_file(length), *arguments, checkout=checkout)

    runs = [[generate(checkout, CLIP_SECONDS)[0] for checkout in (old, ROOT)] for _ in range(3)]
    before, now = map(statistics.median, zip(*runs, strict=True))
    bench.add(Row("old-cold", f"{COMMIT}: first result after a cold start", before))
    bench.add(Row("new-cold", "This checkout: the same", now, "old-cold", slower=1))
    seconds, most = generate(old, LONG_SECONDS)
    bench.add(Row("old-long", f"{COMMIT}: 10 minutes, from the command line", seconds, megabytes=most))
    seconds, peak = generate(ROOT, LONG_SECONDS)
    bench.add(Row("new-long", "This checkout: the same", seconds, "old-long", megabytes=peak, most_megabytes=most))
