"""Generating reactions into files: all of them, or none."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import moreact_core
from moreact_core.cli.control_options import ControlOptions
from moreact_core.cli.progress import track
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import atomic
from moreact_core.files.reading import read_motion
from moreact_core.files.saving import check_destination, write
from moreact_core.files.spreadsheet import read_rows
from moreact_core.text.encoder import normalise

_COLUMNS = {"actor": ("file",), "text": ("prompt", "caption"), "name": ("out", "output"), "seed": ()}


@dataclass(frozen=True)
class Job:
    actor: Path
    text: str
    seed: int
    outs: tuple[Path, ...]
    origin: str = ""  # the line of a list that asked for it

    def variations(self, count: int) -> list["Job"]:
        """On successive seeds, each with its seed in its files' names."""
        if count == 1:
            return [self]
        return [
            replace(self, seed=seed, outs=tuple(out.with_name(f"{out.stem}-{seed}{out.suffix}") for out in self.outs))
            for seed in range(self.seed, self.seed + count)
        ]


def listed_jobs(table: Path, folder: Path, suffixes: Sequence[str], text: str | None, seed: int) -> list[Job]:
    jobs = []
    for number, row in enumerate(read_rows(table, _COLUMNS, ("actor", "text") if text is None else ("actor",)), 1):
        actor, name, own_seed = row.file("actor"), row.cells["name"], row.cells["seed"].removesuffix(".0")
        with row.blamed():
            if own_seed and not (own_seed.isdecimal() and len(own_seed) < 19):
                raise MoReactError(f'The seed "{own_seed}" is not a whole number; correct it or leave it empty.')
            if set(name) & set("/\\:"):
                raise MoReactError(f'The name "{name}" is a path; give a plain file name.')
        name = name or f"{number:04}-{actor.stem}"
        outs = tuple(folder / (name if name.lower().endswith(suffix) else name + suffix) for suffix in suffixes)
        jobs.append(
            Job(actor, row.cells["text"] or text or "", int(own_seed or seed), outs, f"{table}, line {row.line}: ")
        )
    return jobs


@contextmanager
def _blamed(job: Job) -> Iterator[None]:
    try:
        yield
    except MoReactError as error:
        raise MoReactError(f"{job.origin}{error}") from error


def _check(jobs: Sequence[Job], overwrite: bool) -> None:
    actors, taken = {job.actor.resolve() for job in jobs}, set()
    for job in jobs:
        with _blamed(job):
            normalise(job.text)
            for out in job.outs:
                check_destination(out)
                if out.resolve() in actors:
                    raise MoReactError(f"{out} is an actor's own file; choose another --out.")
                if str(out.resolve()).casefold() in taken:
                    raise MoReactError(f"{out} would be written twice; give each result its own name.")
                if out.exists() and not overwrite:
                    raise MoReactError(f"{out} already exists; choose another --out, or add --overwrite.")
                taken.add(str(out.resolve()).casefold())


def run(jobs: Sequence[Job], options: ControlOptions, model: Path | None, clean_up: bool, overwrite: bool) -> None:
    _check(jobs, overwrite)
    read, load = lru_cache(1)(read_motion), lru_cache(1)(moreact_core.load)
    notes: dict[str, None] = {}
    with ExitStack() as unfinished:
        for job in track(jobs):
            with _blamed(job):
                actor = read(job.actor)
                controls = options.for_actor(actor)
                reaction = load(model).react(actor, job.text, seed=job.seed, controls=controls, clean_up=clean_up)
            notes |= dict.fromkeys(f"Note: {job.origin}{note}" for note in reaction.notes)
            for out in job.outs:
                write(reaction, unfinished.enter_context(atomic(out)), [actor, *(controls.avoid if controls else ())])
    for note in notes:
        print(note, file=sys.stderr)
    for job in jobs:
        for out in job.outs:
            print(f"Saved {out}")
