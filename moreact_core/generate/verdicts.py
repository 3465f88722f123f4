"""Whether each action of a drawn take was carried out."""

from dataclasses import dataclass

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import decode
from moreact_core.generate.conditioning import Conditioning, Encoded
from moreact_core.generate.critic import Critic
from moreact_core.motion.curves import runs
from moreact_core.motion.manner import DIRECTIONS, measure_manner
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_SHORTEST = 12  # frames that can be judged
_BEFORE_THE_PEAK = 50  # frames that are judged before the key moment of a range longer than a window
_UNSEEN_COST, _REVERSED_COST = 0.08, 0.2  # of the match, for a direction that does not show or goes the other way


@dataclass(frozen=True)
class Verdict:
    text: str
    match: float  # the critic's, from −1 to 1
    unseen: int  # directions that were asked for and do not show
    reversed: int  # and that go the other way

    @property
    def score(self) -> float:
        return self.match - _UNSEEN_COST * self.unseen - _REVERSED_COST * self.reversed


def _directions(text: Encoded, reactor: Motion, actor: Motion) -> tuple[int, int]:
    asked = text.action.manner.vector()[: len(DIRECTIONS)]
    if not asked.any():
        return 0, 0
    agreement = (asked * measure_manner(reactor, actor).vector()[: len(DIRECTIONS)])[asked != 0]
    return int((agreement == 0).sum()), int((agreement < 0).sum())


def judge(
    critic: Critic, known: Conditioning, actor: Motion, trajectory: ft.Trajectory, peak: Array, channels: Array
) -> list[tuple[Encoded, Verdict]]:
    """Each action on its longest range of frames, without those that the user keeps from another take."""
    seen, free, verdicts = ft.Actor.of(actor.joints), ~known.body_groups[:, ft.KNOWN_POSE], []
    for start, end in runs(~free):
        free[start:end] = end - start < _SHORTEST  # a pin does not cut an action in two
    for text in dict.fromkeys(known.texts):
        own = np.array([other == text for other in known.texts])[known.prompt] & free
        start, end = max(runs(own), key=lambda run: run[1] - run[0], default=(0, 0))
        if end - start < _SHORTEST:
            continue
        moment = start + int(np.argmax(peak[start:end, 0] > ft.PEAK_SCALE / 2))
        start = max(start, min(moment - _BEFORE_THE_PEAK, end - ft.WINDOW))
        frames = slice(start, min(end, start + ft.WINDOW))
        motion = critic.of_motion(ft.critic_inputs(trajectory[frames], seen[frames], channels[frames]))
        match = float(motion @ critic.of_words(text.words))
        unseen, opposed = _directions(text, decode(channels[frames], trajectory[frames]), actor[frames])
        verdicts.append((text, Verdict(text.action.text, match, unseen, opposed)))
    return verdicts
