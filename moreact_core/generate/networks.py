"""The default model's networks, which turn actions into a trajectory and body channels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.generate.blow_words import read_blow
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

    def _limits(self, texts: Sequence[Encoded]) -> dict[str, str]:
        """Notes on what the networks have not learned, by the words that they are about. A blow is simulated anyway."""
        notes = {}
        for text in texts:
            action, blow = text.action, read_blow(text.action.text)
            if not blow.lands and (note := self.prompt_index.note(action.text, text.vector)):
                notes[action.text] = note
            in_manner = action.manner.tempo * action.manner.size != 1 and not (blow.lands and blow.force != 1)
            if in_manner and "manner" not in self.body.conditions.widths:
                notes[_NO_MANNER] = _NO_MANNER
        return notes

    def _is_judged(self, text: Encoded) -> bool:
        """The critic does not know what fine-tuning added, and sees a take before its blows are simulated."""
        return not (read_blow(text.action.text).lands or self.prompt_index.was_added(text.vector))

    def draw(
        self,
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
        notes = self._limits(known.texts)
        seen, placed = ft.Actor.of(actor.joints), known.trajectory_groups[:, ft.KNOWN_POSITION].any()
        free = len(actor) <= ft.WINDOW and not (placed or known.body_groups.any())
        known, due = schedule_peaks(self.trajectory, seen, known)
        tried: list[tuple[float, Draw]] = []
        for attempt in range(self.how.draws):
            run = Run(int(seed) + (attempt << 64), free=free) if attempt else Run(int(seed), tick, preview, free)
            trajectory, peak = sample_trajectory(self.trajectory, seen, known, due, run)
            trajectory = replace(adjust(trajectory), tilt=trajectory.tilt)
            channels = sample_body(self.body, seen, trajectory, peak, known, run)
            judged = judge(self.critic, known, actor, trajectory, peak, channels) if self.critic and not preview else []
            verdicts = [verdict for text, verdict in judged if self._is_judged(text)]
            missed = [_MISSED.format(v.text) for v in verdicts if v.match < self.how.doubt and v.text not in notes]
            worst = min((verdict.score for verdict in verdicts), default=1.0)
            tried.append((worst, Draw(trajectory, peak, channels, (*notes.values(), *missed))))
            if worst >= self.how.content:
                break
        return max(tried, key=lambda each: each[0])[1]
