"""Generating reactions into files: all of them, or none."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import moreact_core
from moreact_core.cli.control_options import ControlOptions, read_clip
from moreact_core.cli.progress import track
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import atomic
from moreact_core.files.reading import read_motion
from moreact_core.files.saving import check_destination, write
from moreact_core.files.spreadsheet import read_rows, read_text
from moreact_core.generate.controls import Controls
from moreact_core.motion.motion import Motion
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


def _check(jobs: Sequence[Job], clip: Path | None, overwrite: bool) -> None:
    """`clip` is an example or an idle that is read."""
    actors, taken = {job.actor.resolve() for job in jobs}, set()
    for job in jobs:
        with _blamed(job):
            if job.text or not clip:
                normalise(job.text)
            for out in job.outs:
                check_destination(out)
                if out.resolve() in actors:
                    raise MoReactError(f"{out} is an actor's own file; choose another --out.")
                if clip and out.resolve() == clip.expanduser().resolve():
                    raise MoReactError(f"{out} is the clip that is read; choose another --out.")
                if str(out.resolve()).casefold() in taken:
                    raise MoReactError(f"{out} would be written twice; give each result its own name.")
                if out.exists() and not overwrite:
                    raise MoReactError(f"{out} already exists; choose another --out, or add --overwrite.")
                taken.add(str(out.resolve()).casefold())


def _reading(job: Job, reaction: Motion) -> list[str]:
    """How a prompt of several beats was read, as options that can be edited and given back."""
    first = reaction.space.skipped_frames
    ranges = (shlex.quote(f"{beat.start + first}:{beat.end + first}={beat.text}") for beat in reaction.beats)
    return [f"Read as: {job.origin}--prompt {' --prompt '.join(ranges)}"] * (len(reaction.beats) > 1)


def _report(remarks: Iterable[str], jobs: Sequence[Job]) -> None:
    for remark in dict.fromkeys(remarks):
        print(remark, file=sys.stderr)
    for job in jobs:
        for out in job.outs:
            print(f"Saved {out}")


def run(
    jobs: Sequence[Job], options: ControlOptions, model: Path | None, clean_up: bool, overwrite: bool, preview: bool
) -> None:
    _check(jobs, options.example, overwrite)
    read, load = lru_cache(1)(read_motion), lru_cache(1)(moreact_core.load)
    remarks: list[str] = []
    with ExitStack() as unfinished:
        for job in track(jobs):
            with _blamed(job):
                actor = read(job.actor)
                controls = options.for_actor(actor)
                reaction = load(model).react(actor, job.text, job.seed, controls, clean_up, preview=preview)
            remarks += [*_reading(job, reaction), *(f"Note: {job.origin}{note}" for note in reaction.notes)]
            for out in job.outs:
                write(reaction, unfinished.enter_context(atomic(out)), [actor, *(controls.avoid if controls else ())])
    _report(remarks, jobs)


def _lines(file: Path) -> list[str]:
    if not file.is_file():
        raise MoReactError(f'--set is "hits" or a text file with a prompt on each line, and there is no file {file}.')
    return read_text(file).splitlines()


def run_set(
    job: Job,
    members: str,
    idle: Path | None,
    suffixes: Sequence[str],
    options: ControlOptions,
    model: Path | None,
    clean_up: bool,
    overwrite: bool,
) -> None:
    """`job` has the folder as its one result. `members` is "hits", or a file of prompts."""
    from moreact_core.generate.sets import ReactionSet

    texts = None if members.lower() == "hits" else _lines(Path(members).expanduser())
    actor = read_motion(job.actor)
    controls, pose = options.for_actor(actor) or Controls(), read_clip("--idle", idle) if idle else None
    actor = replace(actor, space=replace(actor.space, skipped_frames=0))  # a game's clips open with no T-pose
    making = ReactionSet(moreact_core.load(model), actor, job.seed, controls, pose, clean_up)
    takes = making.hits() if texts is None else making.prompts(texts)
    folder = job.outs[0]
    jobs = [replace(job, text=t.text, outs=tuple(folder / (t.name + suffix) for suffix in suffixes)) for t in takes]
    _check(jobs, idle, overwrite)
    with ExitStack() as unfinished:
        for take, named in zip(takes, jobs, strict=True):
            for out in named.outs:
                write(take.motion, unfinished.enter_context(atomic(out)), [take.overlay(actor)])
    _report((f"Note: {take.name}: {note}" for take in takes for note in take.motion.notes), jobs)
