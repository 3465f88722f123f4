"""Preparing a studio's own pairs, fine-tuning the default model on them, and measuring it."""

from benchmarks.bench import PROMPT, Bench, Row
from moreact_core.generate.folder import SHIPPED

TAKE_SECONDS = 20
STEPS, BATCH = 10, 16


def measure(bench: Bench) -> None:
    shoot, actor = bench.scratch / "shoot", bench.actor(TAKE_SECONDS)
    counts = (3, 30 if bench.quick else 300)
    for take in range(max(counts)):
        actor.moved(take).save(shoot / f"{take}-actor.bvh")
        actor.moved(3.14, (0, 0, 1.2)).moved(take).save(shoot / f"{take}-reactor.bvh")
    for count in counts:
        splits = ["val", "test", *["train"] * (count - 2)]
        rows = [f"{take}-actor,{take}-reactor,{PROMPT} {take},{split}" for take, split in enumerate(splits)]
        (shoot / "captions.csv").write_text("\n".join(["actor,reactor,caption,split", *rows]))
        seconds, megabytes = bench.command("prepare", "folder", shoot, "--out", bench.scratch / f"prepared-{count}")
        work = f"`moreact prepare folder`, {count} pairs of {TAKE_SECONDS} s"
        bench.add(Row(f"prepare-{count}", work, seconds, megabytes=megabytes))

    data = ("--data", bench.scratch / f"prepared-{max(counts)}")
    changes = ("--set", f"fit.steps={STEPS}", "--set", f"fit.batch={BATCH}")
    seconds, megabytes = bench.command(
        "train", "fine-tune", *data, "--init", SHIPPED, "--out", bench.scratch / "run", *changes
    )
    work = f"`moreact train fine-tune`, {STEPS} steps of {BATCH} for each stage, with start-up and export"
    bench.add(Row("train", work, seconds, megabytes=megabytes))
    seconds, megabytes = bench.command("eval", *data)
    bench.add(Row("eval", f"`moreact eval`, one pair of {TAKE_SECONDS} s", seconds, megabytes=megabytes))
