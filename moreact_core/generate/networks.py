"""The default model's networks, which turn actions into a trajectory and body channels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Action, Conditioning, Encoded
from moreact_core.generate.critic import Critic
from moreact_core.generate.folder import CONFIG, PROMPT_INDEX, Sampling
from moreact_core.generate.runtime import StageRunner
from moreact_core.generate.stages import Run, sample_body, sample_trajectory
from moreact_core.generate.timing import schedule_peaks
from moreact_core.generate.verdicts import judge
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.text.encoder import TextEncoder, pooled
from moreact_core.text.prompt_index import PromptIndex

_NO_MANNER = "This model has only one tempo and one size for each action, so the take has those."
_MISSED = '"{}" does not seem to be carried out; try other words or another seed, or give an example clip.'


@dataclass(frozen=True)
class Draw:
    trajectory: ft.Trajectory
    peak: Array  # (T, 1)
    channels: Array  # (T, BODY)
    notes: tuple[str, ...]


class Networks:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        try:
            self.how = how = Sampling(**config["sampling"])
            self.examples = tuple(config.get("examples", ()))
        except (KeyError, TypeError, ValueError) as error:
            raise MoReactError(f"{folder / CONFIG} is damaged ({error}); copy the model folder again.") from error
        self.trajectory, self.body = StageRunner(folder, "trajectory", how), StageRunner(folder, "body", how)
        self.critic = Critic(folder) if (folder / "critic.safetensors").exists() else None
        self.encoder = TextEncoder()
        self.prompt_index = PromptIndex(folder / PROMPT_INDEX, self.encoder)

    def encode(self, actions: Sequence[Action]) -> list[Encoded]:
        @cache
        def encoded(action: Action) -> Encoded:
            words = self.encoder.words(action.text)
            return Encoded(action, words, pooled(words))

        return [encoded(action) for action in actions]

    def draw(
        self,
        actions: Sequence[Action],
        actor: Motion,
        known: Conditioning,
        seed: int,
        adjust: Callable[[ft.Trajectory], ft.Trajectory],
        tick: Callable[[], None],
        preview: bool = False,
    ) -> Draw:
        """`actor` is at the networks' rate and size. `adjust` may bend the trajectory before the body is made.

        Takes are drawn until the critic is content, and the best is kept.
        """
        texts = [action.text for action in actions]
        notes = [
            note
            for note in dict.fromkeys(map(self.prompt_index.note, texts, (text.vector for text in known.texts)))
            if note
        ]
        if "manner" not in self.body.conditions.widths and any(a.manner.tempo * a.manner.size != 1 for a in actions):
            notes.append(_NO_MANNER)
        seen = ft.Actor.of(actor.joints)
        known, due = schedule_peaks(self.trajectory, seen, known)
        tried: list[tuple[float, Draw]] = []
        for attempt in range(self.how.draws):
            run = Run(int(seed) + (attempt << 64)) if attempt else Run(int(seed), tick, preview)
            trajectory, peak = sample_trajectory(self.trajectory, seen, known, due, run)
            trajectory = replace(adjust(trajectory), tilt=trajectory.tilt)
            channels = sample_body(self.body, seen, trajectory, peak, known, run)
            judged = judge(self.critic, known, actor, trajectory, peak, channels) if self.critic and not preview else []
            verdicts = [verdict for text, verdict in judged if not self.prompt_index.was_added(text.vector)]
            missed = [_MISSED.format(v.text) for v in verdicts if v.match < self.how.doubt or v.reversed]
            worst = min((verdict.score for verdict in verdicts), default=1.0)
            tried.append((worst, Draw(trajectory, peak, channels, (*notes, *missed))))
            if worst >= self.how.content:
                break
        return max(tried, key=lambda each: each[0])[1]
