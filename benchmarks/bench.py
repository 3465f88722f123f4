"""What every group of measurements shares: the clock, the inputs and the rows of the report."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from moreact_core import Motion, read_motion
from moreact_core.rigs.examples import punches, wave

ROOT = Path(__file__).parents[1]
SHORT_SECONDS, CLIP_SECONDS, LONG_SECONDS = 2, 7, 600
PROMPT = "ducks under the punch"
# The keys of the rows that most others are compared with.
BASELINE, WARM, OLD_WARM = "paper-baseline", "default-warm", "old-warm"


def length_of(seconds: int) -> str:
    return f"{seconds // 60} minutes" if seconds > 60 else f"{seconds} s"


@dataclass(frozen=True)
class Row:
    key: str
    work: str
    seconds: float | None  # None if it was not measured; the note says why
    against: str | None = None  # the key of the row that it is compared with
    faster: float | None = None  # the target: at least this many times as fast as that row
    slower: float | None = None  # or: at most this many times as slow
    scale: float = 1.0  # how many times that row's work this is
    megabytes: float | None = None
    most_megabytes: float | None = None
    note: str = ""


@dataclass
class Bench:
    scratch: Path
    quick: bool
    source: Path | None = None  # a capture to time in place of the example actor
    rows: list[Row] = field(default_factory=list)

    @property
    def lengths(self) -> tuple[int, ...]:
        """The seconds at which each feature is timed."""
        return (SHORT_SECONDS, CLIP_SECONDS) if self.quick else (SHORT_SECONDS, CLIP_SECONDS, LONG_SECONDS)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print(f"{row.work}: {'not measured' if row.seconds is None else f'{row.seconds:.3f} s'}", file=sys.stderr)

    def time(self, work: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
        """The median seconds."""
        if warm_up:
            work()
        times = []
        for _ in range((repeats + 1) // 2 if self.quick else repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def process(self, *arguments: object, checkout: Path = ROOT) -> tuple[float, float]:
        """The seconds and peak megabytes of a new Python process."""
        with tempfile.TemporaryFile() as output:
            measure = [sys.executable, "-S", str(Path(__file__).with_name("peak.py")), sys.executable]
            done = subprocess.run(
                [*measure, *map(str, arguments)], stdout=subprocess.PIPE, stderr=output, cwd=checkout, check=False
            )
            if done.returncode:
                output.seek(0)
                raise RuntimeError(f"{arguments} failed: {output.read().decode(errors='replace')[-2000:]}")
        seconds, megabytes = map(float, done.stdout.split())
        return seconds, megabytes

    def command(self, *arguments: object, checkout: Path = ROOT) -> tuple[float, float]:
        """The seconds and peak megabytes of `moreact`."""
        return self.process("-m", "moreact_core.cli.main", *arguments, checkout=checkout)

    def actor(self, seconds: float = CLIP_SECONDS, fps: float = 30) -> Motion:
        """The source, played forwards and backwards for as long as is needed."""
        take = (read_motion(self.source) if self.source else punches()).resampled(fps)
        there_and_back = np.concatenate([np.arange(len(take)), np.arange(len(take) - 2, 0, -1)])
        return take[np.resize(there_and_back, round(seconds * fps))]

    def example_file(self) -> Path:
        """A clip that fits the shortest take."""
        wave()[15:60].save(path := self.scratch / "example.bvh")
        return path

    def actor_file(self, seconds: float = CLIP_SECONDS, fps: float = 30) -> Path:
        path = self.scratch / f"actor-{seconds:g}-{fps:g}.bvh"
        if not path.exists():
            self.actor(seconds, fps).save(path)
        return path
