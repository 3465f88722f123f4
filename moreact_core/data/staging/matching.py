"""Motion matching: real steps, cut together so that they follow a planned path."""

import numpy as np

from moreact_core.data.staging.floor import flat, solid, track
from moreact_core.data.staging.splice import weld
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion.feet import contacts
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, WRISTS, Array

_AHEAD = np.array([4, 9, 15])  # frames ahead at which the path is compared
_STRIDE = 4  # frames between searches
_GOOD_ENOUGH = 0.12  # the cost under which a clip plays on without a search
_CUT_COST = 0.18  # what a cut must gain to be made
_STRANGER_COST = 0.15  # and more, to another performer


def _future(places: Array, headings: Array, place: Array, heading: Array) -> Array:
    """How the path ahead (..., 3) looks from here, weighted for the search."""
    ahead = (places - place) / heading * np.array([3.0, 2.0, 1.3])
    turns = headings / heading * 0.9
    return np.concatenate([ahead.real, ahead.imag, turns.real, turns.imag], axis=-1).astype(np.float32)


def _extended(places: Array, headings: Array) -> tuple[Array, Array]:
    """Going on at the last speed, past the end."""
    more = np.arange(1, _AHEAD[-1] + 1)
    pace = (places[-1] - places[-min(4, len(places))]) / 3
    return np.concatenate([places, places[-1] + pace * more]), np.concatenate([headings, headings[-1] + 0 * more])


class Matcher:
    def __init__(self, clips: list[tuple[str, Motion]]) -> None:
        """`clips` pairs each performer's name with a motion on the rest skeleton."""
        performers = sorted({name for name, _ in clips})
        rows = [self._rows(clip, performers.index(name)) for name, clip in clips]
        self.rotations, self.sway, self.step, self.spin, self.down, self.left, self.who, self.pose, self.path = (
            np.concatenate(column) for column in zip(*rows, strict=True)
        )
        self.entries = np.flatnonzero(self.left > 2 * _STRIDE)

    @staticmethod
    def _rows(clip: Motion, performer: int) -> tuple[Array, ...]:
        frames = len(clip)
        places, headings = _extended(*track(clip))
        place, heading = places[:frames, None], headings[:frames, None]
        unturn = rot.from_yaw(-np.angle(heading)).astype(np.float32)
        rotations = clip.rotations.copy()
        rotations[:, 0] = unturn[:, 0] @ rotations[:, 0]
        local = rot.rotate(unturn, clip.joints - solid(place))
        speeds = rot.rotate(unturn, np.gradient(clip.joints, axis=0) * FPS)
        pose = [2.4 * local[:, ANKLES], 0.28 * speeds[:, ANKLES], 0.6 * speeds[:, :1], 0.9 * local[:, WRISTS]]
        ahead = np.arange(frames)[:, None] + _AHEAD
        return (
            rotations,
            local[:, 0],
            np.diff(places)[:frames] / heading[:, 0],
            headings[1 : frames + 1] / heading[:, 0],
            contacts(clip),
            np.arange(frames)[::-1],
            np.full(frames, performer),
            np.concatenate([*pose, 2 * local[:, :1]], axis=1).reshape(frames, -1),
            _future(places[ahead], headings[ahead], place, heading),
        )

    def follow(
        self, places: Array, headings: Array, rng: np.random.Generator, mark: int | None = None, slide: bool = True
    ) -> Motion:
        """A performance along the path, exactly on it at frame `mark`.

        With `slide` the whole take is shifted onto the mark; without, it starts on the path and the steps stretch.
        """
        frames = len(places)
        places, headings = _extended(places, headings)
        # Each performance draws on its own share of the frames, which makes it differ and the search short.
        pool = self.entries if len(self.entries) < 9000 else self.entries[rng.integers(len(self.entries), size=9000)]
        keys = np.concatenate([self.pose[pool], self.path[pool]], axis=1)
        norms, who, split = (keys * keys).sum(1), self.who[pool], self.pose.shape[1]

        place, heading = complex(places[0]), complex(headings[0])
        want = _future(places[_AHEAD], headings[_AHEAD], place, heading)
        costs = ((keys[:, split:] - want) ** 2).sum(1)
        now = int(pool[rng.choice(np.flatnonzero(costs < 1.3 * costs.min() + 0.02))])
        chosen, went, faced, cuts = [], [], [], []
        for frame in range(frames):
            if frame and frame % _STRIDE == 0 and (frame < frames - 2 or self.left[now] < 3):
                want = _future(places[frame + _AHEAD], headings[frame + _AHEAD], place, heading)
                cost = float(((self.path[now] - want) ** 2).sum()) if self.left[now] > _STRIDE + 1 else np.inf
                if cost > _GOOD_ENOUGH:
                    query = np.concatenate([self.pose[now], want])
                    costs = norms - 2 * (keys @ query) + _STRANGER_COST * (who != self.who[now])
                    best = int(costs.argmin())
                    if costs[best] + query @ query + _CUT_COST < cost:
                        now = int(pool[best])
                        cuts.append(frame)
            chosen.append(now)
            went.append(place)
            faced.append(heading)
            # Steps bend a little towards the path, in proportion to their length, so that standing feet stay put.
            step, spin = complex(self.step[now]), complex(self.spin[now])
            place += step * heading
            miss = complex(places[frame + 1]) - place
            place += miss * min(0.25, 0.22 * abs(step) / (abs(miss) + 1e-9))
            ease_in = min(0.2, 1.5 * abs(step) + 1.5 * abs(spin.imag))
            heading *= spin * (complex(headings[frame + 1]) / heading / spin) ** ease_in
            heading /= abs(heading)
            now += 1

        path = np.array(went)
        if mark is not None:
            walked = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))]) + 1e-4 * np.arange(frames)
            miss = places[mark] - path[mark]
            share = 1 if slide else np.minimum(walked / max(walked[mark], 3 * abs(miss), 1e-6), 1)
            path = path + miss * share
        turns = rot.from_yaw(np.angle(faced)).astype(np.float32)
        raw = Motion(self.rotations[chosen], rot.rotate(turns, self.sway[chosen]) + solid(path), FPS)
        raw.rotations[:, 0] = turns @ raw.rotations[:, 0]
        pace = np.abs(np.gradient(flat(raw.root))) * FPS
        widths = [(4, 4) if pace[cut] > 0.5 else (6, 6) for cut in cuts]
        return weld(raw, cuts, self.down[chosen], widths)
