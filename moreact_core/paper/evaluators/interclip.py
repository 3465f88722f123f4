"""InterCLIP, InterGen's evaluator. Attributes are named as in its released checkpoint."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from moreact_core.errors import MoReactError
from moreact_core.features import intergen_layout as layout
from moreact_core.models.blocks import FeedForward, with_positions
from moreact_core.models.settings import Sizes
from moreact_core.paper.baselines.intergen_frame import InterGenFrame
from moreact_core.paper.datasets.batches import Cut
from moreact_core.paper.datasets.text_tables import TextTable
from moreact_core.paper.networks import clip_text
from moreact_core.paper.networks.pairs import Pairs, coins, exchanged

RELEASED_FPS = 30
_TEMPERATURE = 0.07  # CLIP's, to start from


@dataclass(frozen=True)
class Settings(Sizes):
    """The defaults are the released checkpoint's."""

    token_width: int = clip_text.WIDTH
    embedding: int = 512


def stages(settings: Settings) -> tuple[str, ...]:
    return ("evaluator",)


def _stack(settings: Settings, width: int) -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(
        width, settings.heads, settings.hidden, settings.dropout, "gelu", batch_first=True
    )
    return nn.TransformerEncoder(layer, settings.blocks, enable_nested_tensor=False)


def motion_input(pairs: Pairs) -> tuple[Tensor, Tensor]:
    """(B, T − 1, 516) unstandardised features and their mask. Who is at the origin, and in which slot, is random."""
    count, device = len(pairs.mask), pairs.mask.device
    features = InterGenFrame(pairs.swapped(coins(count, device))).features()[:, :, :-1, : layout.CONTACTS.start]
    return exchanged(features, coins(count, device)).transpose(1, 2).flatten(2), pairs.mask[:, 1:]


def text_input(cut: Cut, table: TextTable, settings: Settings) -> Tensor:
    """CLIP's token ids, or else one vector for each text."""
    return cut.text(table, settings.text).pooled if table.ids is None else table.ids[cut.caption]


class MotionEncoder(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.query_token = nn.Parameter(torch.randn(1, settings.width))
        self.embed_motion = nn.Linear(2 * layout.CONTACTS.start, settings.width)
        self.transformer = _stack(settings, settings.width)
        self.out_ln = nn.LayerNorm(settings.width)
        self.out = nn.Linear(settings.width, settings.embedding)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        x = with_positions(torch.cat([self.query_token.expand(len(mask), 1, -1), self.embed_motion(features)], dim=1))
        return self.out(self.out_ln(self.transformer(x, src_key_padding_mask=F.pad(~mask, (1, 0)))[:, 0]))


class Network(nn.Module):
    def __init__(self, settings: Settings, stage: str, text_width: int) -> None:
        super().__init__()
        self.reads_tokens = settings.text == "clip"
        self.latent_scale = nn.Parameter(torch.full((1,), _TEMPERATURE**-0.5))
        self.motion_encoder = MotionEncoder(settings)
        width = settings.token_width if self.reads_tokens else text_width
        if self.reads_tokens:
            self.token_embedding = nn.Embedding(clip_text.VOCABULARY, width)
            self.positional_embedding = nn.Parameter(torch.randn(clip_text.CONTEXT, width))
            self.textTransEncoder = _stack(settings, width)
            self.text_ln = nn.LayerNorm(width)
        else:
            self.sentence = FeedForward(width, settings.hidden, settings.dropout)
        self.out = nn.Linear(width, settings.embedding)

    def embed_motion(self, features: Tensor, mask: Tensor) -> Tensor:
        return F.normalize(self.motion_encoder(features, mask).float(), dim=-1) * self.latent_scale

    def embed_text(self, text: Tensor) -> Tensor:
        if self.reads_tokens:  # no mask: the padding is part of what the released weights expect
            tokens = self.text_ln(self.textTransEncoder(self.token_embedding(text) + self.positional_embedding))
            vector = tokens.take_along_dim(text.argmax(-1)[:, None, None], 1)[:, 0]
        else:
            vector = text + self.sentence(text)
        return F.normalize(self.out(vector).float(), dim=-1) * self.latent_scale


class _Ignored:
    """Stands in for any class that a checkpoint's training state names."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def read_released(path: Path, settings: Settings | None = None) -> Network:
    """InterGen's `interclip.ckpt`. No code from the file is run."""
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        with torch.serialization.safe_globals([(type("Ignored", (_Ignored,), {}), name) for name in names]):
            stored = torch.load(path, map_location="cpu", weights_only=True)["state_dict"]
        weights = {name.removeprefix("model."): tensor.float() for name, tensor in stored.items()}
        del weights["motion_encoder.sequence_pos_encoder.pe"]  # plain sinusoids
        with torch.device("meta"):
            network = Network(settings or Settings(), "evaluator", clip_text.WIDTH)
        network.load_state_dict(weights, assign=True)
    except (pickle.UnpicklingError, RuntimeError, ValueError, KeyError, TypeError, AttributeError, EOFError) as error:
        raise MoReactError(
            f"{path} is not InterGen's interclip.ckpt ({type(error).__name__}); download it again, "
            "or name a folder made by `moreact train interclip`."
        ) from error
    return network.eval().requires_grad_(False)
