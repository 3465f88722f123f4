"""The paper's trajectory and full-body denoisers (section 3.2 and appendix D)."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from torch import Tensor, nn

from moreact_core.features import humanml3d as features
from moreact_core.models.blocks import (
    AdaptiveNorm,
    Attention,
    FeedForward,
    KeysValues,
    TimestepEmbedding,
    with_positions,
    zeroed,
)
from moreact_core.models.settings import Diffusion
from moreact_core.paper.networks.method import Encoder, in_float32
from moreact_core.paper.networks.pairs import Scaler, Text


@dataclass(frozen=True)
class Losses:
    """The weights of appendix D, and the ablations."""

    reconstruction: float = 7.0
    kinematic: float = 1.0
    interaction: float = 1.0
    foot: float = 300.0
    velocity: float = 110.0
    rotation: float = 1.5
    trajectory: float = 10.0
    interaction_position: float = 5.0
    interaction_velocity: float = 25.0
    threshold: int = 700  # the last diffusion step at which the kinematic and interaction losses apply
    within: float = 1.0  # c, in metres
    softmax_sign: Literal[1, -1] = 1
    interaction_kind: Literal["weighted", "intergen", "remos"] = "weighted"


@dataclass(frozen=True)
class Settings(Diffusion):
    actor_blocks: int = 2
    two_stage: bool = True
    trajectory_predicts: Literal["noise", "clean"] = "noise"
    guided: tuple[Literal["text", "actor", "trajectory"], ...] = ("text",)  # what guidance's second pass goes without
    losses: Losses = field(default_factory=Losses)


def stages(settings: Settings) -> tuple[str, ...]:
    return ("trajectory", "body") if settings.two_stage else ("body",)


class Memory(NamedTuple):
    """One condition, as every block attends to it. It may have fewer rows than the batch; the rest go without it."""

    keys_values: list[KeysValues]
    mask: Tensor
    present: Tensor | None = None  # (B,), false where training drops the condition


class Context(NamedTuple):
    """All that does not change between denoising steps."""

    pooled: Tensor  # (B, width)
    memories: dict[str, Memory]


class Block(nn.Module):
    def __init__(self, settings: Settings, conditions: list[str]) -> None:
        super().__init__()
        width = settings.width
        self.norms = nn.ModuleDict({name: AdaptiveNorm(width) for name in ("self", *conditions, "feed_forward")})
        self.attention = nn.ModuleDict(
            {name: Attention(width, settings.heads, dropout=settings.dropout) for name in ("self", *conditions)}
        )
        self.feed_forward = FeedForward(width, settings.hidden, settings.dropout)
        zeroed(self.feed_forward[-1])  # type: ignore[arg-type]

    def forward(self, x: Tensor, style: Tensor, mask: Tensor, memories: dict[str, Memory], index: int) -> Tensor:
        x = x + self.attention["self"](self.norms["self"](x, style), mask=mask)
        for name, memory in memories.items():
            rows = len(memory.mask)
            change = self.attention[name](
                self.norms[name](x[:rows], style[:rows]), memory.keys_values[index], memory.mask
            )
            if memory.present is None:
                x[:rows] += change
            else:
                x = x + change * memory.present[:, None, None]
        return x + self.feed_forward(self.norms["feed_forward"](x, style))


class Network(nn.Module):
    """Denoises standardised features: the first 4 for the stage "trajectory", and all 263 for "body"."""

    def __init__(self, settings: Settings, stage: str, text_width: int) -> None:
        super().__init__()
        width = settings.width
        self.channels = features.WIDTH if stage == "body" else features.TRAJECTORY.stop
        self.predicts_noise = stage == "trajectory" and settings.trajectory_predicts == "noise"
        self.scaler, self.actor_scaler = Scaler(features.GROUPS), Scaler(features.GROUPS)
        inputs = {"text": text_width, "actor": features.WIDTH, "trajectory": features.TRAJECTORY.stop}
        if settings.text == "label":  # `pooled` on a one-hot label is the learned action embedding
            del inputs["text"]
        if stage == "trajectory" or not settings.two_stage:
            del inputs["trajectory"]
        self.conditions = nn.ModuleDict({name: nn.Linear(size, width) for name, size in inputs.items()})
        self.actor_encoder = Encoder(settings, settings.actor_blocks)
        self.pooled = nn.Linear(text_width, width, bias=False)
        self.timestep = TimestepEmbedding(width)
        self.enter = nn.Linear(self.channels, width)
        self.blocks = nn.ModuleList(Block(settings, list(inputs)) for _ in range(settings.blocks))
        self.leave = zeroed(nn.Linear(width, self.channels))

    def encode(
        self,
        text: Text,
        actor: Tensor,
        trajectory: Tensor | None,
        mask: Tensor,
        present: dict[str, Tensor] | None = None,
    ) -> Context:
        """`actor` (B, T, 263) and `trajectory` (B, T, 4) are in their own units."""
        given = {"text": text.tokens, "actor": self.actor_scaler(actor)}
        if trajectory is not None:
            given["trajectory"] = self.scaler(trajectory)
        memories = {}
        for name, layer in self.conditions.items():
            tokens = in_float32(layer, given[name])
            if name != "text":
                tokens = with_positions(tokens)
            if name == "actor":
                tokens = self.actor_encoder(tokens, mask)
            tokens = nn.functional.layer_norm(tokens, tokens.shape[-1:])
            keys_values = [block.attention[name].keys_values(tokens) for block in self.blocks]  # type: ignore[index,union-attr]
            memories[name] = Memory(
                keys_values, text.mask if name == "text" else mask, present[name] if present else None
            )
        pooled = self.pooled(text.pooled)
        return Context(pooled * present["text"][:, None] if present else pooled, memories)

    def forward(self, noisy: Tensor, steps: Tensor, mask: Tensor, context: Context) -> Tensor:
        style = (self.timestep(steps) + context.pooled)[:, None]
        x = with_positions(in_float32(self.enter, noisy))
        for index, block in enumerate(self.blocks):
            x = block(x, style, mask, context.memories, index)
        return in_float32(self.leave, x)
