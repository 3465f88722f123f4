"""Training the default model: two denoisers that learn to fill in around whatever is already known."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.generate.diffusion import NOISE, SIGNAL, shifted_steps
from moreact_core.generate.folder import Sampling
from moreact_core.models.default import Network, Prompts, Shape
from moreact_core.models.masking import masked_mean, moving, velocities
from moreact_core.motion import skeleton as sk
from moreact_core.training.critic_stage import CriticStage
from moreact_core.training.default_windows import CUT_DICE, SHORTEST, TEXT_DICE, TEXTS, Windows, WindowSource
from moreact_core.training.distillation import DISTIL_DICE, Teacher
from moreact_core.training.model_folder import read_network, write_stage
from moreact_core.training.recipe import Batch, Stage
from moreact_core.training.rehearsal import Rehearsal, kept_prompts

# Kinds whose movements are small or quick.
_HARD = ("dodge", "hit", "nod", "shake_head", "mirror", "clap", "cheer", "wave", "punch", "throw", "catch", "shrug")
_ACTOR_BLUR = {"joints": 0.03, "speeds": 0.15}  # metres and m/s, on what the trajectory sees
_TRAJECTORY_BLUR = {"velocity": 0.045, "spin": 0.12, "height": 0.008}  # m/s, rad/s and metres, on what the body sees
_VARIANTS = 64  # of a block that may be compiled: with and without words, for each length and mode
_DIP = 0.25  # metres of a crouch whose depth the body is not told exactly


@dataclass(frozen=True)
class Weights:
    """Beside 1 for the reconstruction of any other channel.

    No loss goes through forward kinematics. Its gradients swamp the rest and slow learning many times over, so the
    network is asked for wrist and ankle places, foot contacts and distances to the actor as channels of their own.
    """

    steadiness: float = 4.0  # the error of each channel's change from frame to frame
    places: float = 3.0  # of the pelvis, wrists and ankles
    legs: float = 2.0  # rotations of the pelvis, hips and knees
    head: float = 4.0  # rotations of the neck and head, which are small but are all there is to a nod
    touch: float = 4.0  # a further factor for the place of a wrist that is on the actor
    rehearsal: float = 4.0  # of any change in what the --init model computed


@dataclass(frozen=True)
class Settings:
    trajectory: Shape = field(default_factory=lambda: Shape(256, 8, heads=4, patch=4, words=4, dropout=0.1))
    body: Shape = field(default_factory=lambda: Shape(384, 8, heads=6, patch=2, clock=True, words=3))
    critic: Shape | None = None  # with none, the --init model's is kept
    frames: int = ft.WINDOW
    # The share of each batch that is cut to each length. Short windows hold the same reaction for far less work.
    trajectory_lengths: dict[int, float] = field(default_factory=lambda: {56: 0.3, 104: 0.4, ft.WINDOW: 0.3})
    body_lengths: dict[int, float] = field(default_factory=lambda: {36: 0.62, 72: 0.3, ft.WINDOW: 0.08})
    body_repeats: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_HARD, 3))  # draws of a kind's pairs
    text_dropout: float = 0.1
    rehearsed_takes: int = 0  # of each kind that the --init model knows, so that it is not forgotten
    compile_blocks: bool = False  # on CUDA; it takes seconds, where compiling the whole step takes minutes
    weights: Weights = field(default_factory=Weights)
    sampling: Sampling = field(default_factory=Sampling)

    def __post_init__(self) -> None:
        for shape, lengths in ((self.trajectory, self.trajectory_lengths), (self.body, self.body_lengths)):
            if not lengths or any(n < SHORTEST or n % shape.patch or share <= 0 for n, share in lengths.items()):
                raise ValueError(f"a window needs {SHORTEST} frames or more, in whole patches, and a share above 0")
        if self.rehearsed_takes < 0:
            raise ValueError("rehearsed_takes cannot be negative")


def stages(settings: Settings) -> tuple[str, ...]:
    return ("trajectory", "body", "critic") if settings.critic else ("trajectory", "body")


def _stretch(dice: Tensor, w: Windows) -> Tensor:
    """A random range of each window's frames, (B, T)."""
    time, length = torch.arange(w.mask.shape[1], device=dice.device), w.mask.sum(1, keepdim=True)
    start = dice[:, :1] * length
    return (time >= start) & (time < start + 4 + 70 * dice[:, 1:2])


def _given_frames(dice: Tensor, w: Windows) -> tuple[Tensor, Tensor, Tensor]:
    """Frames that are kept whole (B, T), frames with a pinned pose (B, T), and held wrists (B, T, 2)."""
    time, length = torch.arange(w.mask.shape[1], device=dice.device), w.mask.sum(1, keepdim=True)
    ending = (dice[:, :1] < 0.04 + 0.25 * w.history[:, :1]) & (
        time >= length - 2 - dice[:, 1:2] * (length / 3).clamp(max=30)
    )
    pins = (time[:, None] == (dice[:, None, 2:6] * length[..., None]).long()) & (dice[:, None, 6:10] < 0.05)
    held = [_stretch(dice[:, at : at + 2], w) & (dice[:, at + 2, None] < 0.1) for at in (10, 13)]
    return w.history | ending, pins.any(-1), torch.stack(held, dim=-1)


def _blurred(values: Any, amount: Tensor, most: dict[str, float]) -> Any:
    """With slow noise on some fields, by `amount` (B,) of the `most`. Their exact values would name a real take."""

    def noisy(like: Tensor, spread: float) -> Tensor:
        knots = torch.randn(len(like), like[0, 0].numel(), 2 + like.shape[1] // 16, device=like.device)
        slow = spread * amount[:, None, None] * F.interpolate(knots, like.shape[1], mode="linear")
        return like + slow.mT.reshape(like.shape)

    return replace(values, **{name: noisy(getattr(values, name), spread) for name, spread in most.items()})


class DefaultStage(Stage):
    def __init__(self, settings: Settings, name: str, data: Prepared, device: torch.device) -> None:
        super().__init__()
        self.settings, self.name, self.data, self.device = settings, name, data, device
        self.teacher: Teacher | None = None
        self.base: Path | None = None  # the model that is being fine-tuned
        self.rehearsal: Rehearsal | None = None
        self.network = self._compiled(Network(getattr(settings, name), name))
        self.source = WindowSource(data, device, whole_body=name == "body")
        self.samples = len(self.source.pairs["train"])
        repeats = settings.body_repeats if name == "body" else {}
        drawn = [i for i in data.split("train") for _ in range(repeats.get(data.entries[i].spans[0].kind, 1))]
        self.pairs = self.source.pairs | {"train": torch.tensor(drawn, device=device)}
        self.signal, self.noise = (
            torch.tensor(values, dtype=torch.float32, device=device) for values in (SIGNAL, NOISE)
        )
        self.importance = torch.ones(ft.CHANNELS[name], device=device)
        if name == "body":
            self.importance[ft.SWAY.start : ft.REACH.stop] = settings.weights.places**0.5
            self.importance[ft.POSE].view(-1, 6)[[sk.PELVIS, *sk.HIPS, *sk.KNEES]] = settings.weights.legs**0.5
            self.importance[ft.POSE].view(-1, 6)[[sk.NECK, sk.HEAD]] = settings.weights.head**0.5

    def _compiled(self, network: Network) -> Network:
        if self.settings.compile_blocks and self.device.type == "cuda":
            torch._dynamo.config.recompile_limit = _VARIANTS
            for block in network.denoiser.blocks:
                block.compile(dynamic=False)
        return network

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        pairs = self.pairs[split]
        shapes = {
            "cut": (CUT_DICE,),
            "text": (TEXTS, TEXT_DICE),
            "given": (16,),
            "other": (9,),
            "distil": (DISTIL_DICE,),
        }
        batch = {name: torch.rand(size, *shape, device=pairs.device) for name, shape in shapes.items()}
        return batch | {
            "pairs": self.source.by_length(pairs[torch.randint(len(pairs), (size,), device=pairs.device)]),
            "jitter": torch.randn(size, 1, 6, device=pairs.device),
        }

    def _trajectory(self, w: Windows, batch: Batch) -> tuple[Tensor, Tensor]:
        dice, (kept, pinned, held) = batch["other"][:, None], _given_frames(batch["given"], w)
        angle = torch.where(dice[..., 2] < 0.3, 3 * batch["jitter"][..., 3], 0.1 * batch["jitter"][..., 3])
        view = ft.turned(w.actor.heading[:, :1], torch.stack([angle.sin(), angle.cos()], dim=-1))
        clean = ft.trajectory_channels(w.trajectory, w.actor, view, w.timing)
        wrists, gaps = w.body[..., :6].unflatten(-1, (2, 3)), w.body[..., 6:]
        first = torch.arange(kept.shape[1], device=kept.device) == 0
        start, route = first & ((dice[..., 3] < 0.12) | w.given[:, :1]), (dice[..., 4] < 0.1) | w.given[:, 1:2]
        posed = kept | pinned
        groups = [posed | start | route, kept | route, posed | (start & (dice[..., 5] < 0.8)), posed]
        groups += [kept | (dice[..., 6] < 0.15) | w.given[:, 2:], w.history]
        known = torch.cat([torch.stack(groups, dim=-1), held & (gaps < 0.3)], dim=-1).float()
        due = w.due * (dice[..., 7:8] < 0.75)
        seen = _blurred(w.actor, dice[:, 0, 8], _ACTOR_BLUR) if self.training else w.actor
        return clean, ft.trajectory_inputs(seen, view, clean, ft.around_actor(wrists, w.actor, view), known, due)

    def _body(self, w: Windows, batch: Batch) -> tuple[Tensor, Tensor]:
        kept, pinned, held = _given_frames(batch["given"], w)
        posed = (kept | pinned)[..., None]
        known = torch.cat([posed, posed | held], dim=-1).float()
        # A generated trajectory's height and peaks are less exact than these.
        dip = (sk.REST_JOINTS[sk.PELVIS, 1] - w.trajectory.height).clamp(0, _DIP)
        height = w.trajectory.height + 0.008 * batch["jitter"][..., 4:5] + 0.15 * dip * batch["jitter"][..., 3:4]
        trajectory = replace(
            w.trajectory, height=height, tilt=w.trajectory.tilt * (1 + 0.1 * batch["jitter"][..., 1:3])
        )
        if self.training:
            trajectory = _blurred(trajectory, batch["other"][:, 8], _TRAJECTORY_BLUR)
        peak = w.timing[..., :1] * (1 + 0.15 * batch["jitter"][..., 5:6])
        return w.body, ft.body_inputs(trajectory, w.actor, peak, w.body, known)

    def _importance(self, clean: Tensor) -> Tensor:
        if self.name != "body":
            return self.importance[: self.network.channels]
        nearness = (clean[..., ft.GAP] / (ft.REACH_SCALE * ft.TOUCH_RANGE / 2)).clamp(max=1).repeat_interleave(3, -1)
        extra = F.pad(nearness, (ft.WRIST_REACH.start, ft.BODY - ft.WRIST_REACH.stop))
        return self.importance * (1 + (self.settings.weights.touch**0.5 - 1) * extra)

    def _noised(self, clean: Tensor, dice: Tensor) -> tuple[Tensor, Tensor]:
        step = shifted_steps(dice, ft.SHIFT[self.name]).long()
        return self.signal[step, None, None] * clean + self.noise[step, None, None] * torch.randn_like(clean), step

    def _group(self, batch: Batch, frames: int) -> tuple[Tensor, Tensor]:
        """The error of each window of one length, and that of its changes from frame to frame."""
        exact, network = torch.autocast(self.device.type, enabled=False), self.network
        with torch.no_grad(), exact:
            w = self.source.windows(batch["pairs"], batch["cut"], batch["text"], frames, self.training)
            # Rigs disagree on where the head's joint is.
            w.actor.joints[:, :, ft.SEEN.index(sk.HEAD)] += 0.025 * batch["jitter"][..., :3]
            clean, context = (self._body if self.name == "body" else self._trajectory)(w, batch)
            clean, context = clean[..., : network.channels], context[..., : network.context_channels]
            noisy, step = self._noised(clean, batch["other"][:, 0])
            spans = w.prompts.spans * (batch["other"][:, 1, None, None] > self.settings.text_dropout)
            importance, mask = self._importance(clean), w.mask[:, :: network.shape.patch].contiguous()
            distilled = clean.new_zeros(len(clean), 3)
        if self.teacher:  # every other window is a lesson, and the rest keep plain denoising alive
            taught = slice(None, None, 2)
            prompts = Prompts(*(part[taught] for part in w.prompts))
            lesson = self.teacher.lesson(clean[taught], context[taught], prompts, mask[taught], batch["distil"][taught])
            noisy[taught], step[taught], distilled[taught] = lesson.noisy, lesson.step, lesson.distilled
            clean[taught], spans[taught] = lesson.target, prompts.spans
        conditions = network.conditions(context, *w.prompts._replace(spans=spans))
        predicted = network.denoiser(noisy, step, *conditions, distilled=distilled, mask=mask)
        with exact:
            error = (predicted - clean) * importance
            # Errors at low noise are small, but they are the ones left in the result.
            emphasis = 1.3 / (self.noise[step].square() + 0.3)
            changes = masked_mean(velocities(error).square(), moving(w.mask))
            squares = masked_mean(error.square(), w.mask)
            return emphasis * squares, emphasis * changes

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        if self.settings.sampling.distilled and not self.teacher:
            raise MoReactError("Distilling needs a trained model to learn from; name it with --init.")
        lengths = dict(sorted(getattr(self.settings, f"{self.name}_lengths").items()))
        ends = [round(len(batch["pairs"]) * share / sum(lengths.values())) for share in accumulate(lengths.values())]
        groups = [
            self._group({name: values[start:end] for name, values in batch.items()}, min(frames, self.settings.frames))
            for frames, (start, end) in zip(lengths, pairwise([0, *ends]), strict=True)
            if end > start
        ]
        squares, changes = map(torch.cat, zip(*groups, strict=True))
        weights = self.settings.weights
        terms = {"reconstruction": squares.mean(), "steadiness": weights.steadiness * changes.mean()}
        if self.rehearsal:
            size = max(len(batch["pairs"]) // 2, 1)
            terms["rehearsal"] = weights.rehearsal * self.rehearsal.drift(self.network, size, self._noised)
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}

    def export(self, folder: Path) -> None:
        keeps_critic = self.settings.critic is None
        write_stage(folder, self.network, self.settings.sampling, self.data, self.base, keeps_critic)

    def initialise(self, folder: Path) -> None:
        network, self.base = read_network(folder, self.name, self.network.shape).to(self.device), folder
        if (takes := self.settings.rehearsed_takes) and (kinds := kept_prompts(folder, self.data)):
            self.rehearsal = Rehearsal(folder, network, self.data, kinds, takes)
        if self.settings.sampling.distilled:
            if not network.shape.words:
                raise MoReactError(f"The networks in {folder} read no words, so train them with `grow` first.")
            former = self._compiled(deepcopy(network))
            self.teacher = Teacher(former, self.name, self.settings.sampling, self.signal, self.noise)
        self.network = self._compiled(network).train(self.training)


def build(settings: Settings, stage: str, data: Prepared, device: torch.device) -> Stage:
    if stage == "critic" and settings.critic:
        return CriticStage(settings.critic, data, device)
    return DefaultStage(settings, stage, data, device)
