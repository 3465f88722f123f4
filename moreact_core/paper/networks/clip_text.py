"""Frozen CLIP ViT-L/14, through `open_clip_torch`: its tokens, and its features for each of them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from moreact_core.errors import MoReactError
from moreact_core.models.devices import pick_device

# OpenAI trained it with QuickGELU; plain "ViT-L-14" would run the same weights through another activation.
MODEL, WEIGHTS = "ViT-L-14-quickgelu", "openai"
CONTEXT, VOCABULARY, WIDTH = 77, 49408, 768


def token_mask(ids: Tensor) -> Tensor:
    """Up to and with the end token, which has the highest id."""
    return torch.arange(CONTEXT, device=ids.device) <= ids.argmax(-1, keepdim=True)


class ClipText:
    def __init__(self, device: torch.device | None = None) -> None:
        import open_clip

        device = device or pick_device()
        try:
            self.model = open_clip.create_model(MODEL, WEIGHTS, device=device).eval()
        except (OSError, RuntimeError) as error:
            raise MoReactError(
                f"CLIP ViT-L/14 (1.7 GB) could not be loaded ({type(error).__name__}); connect to the internet once."
            ) from error
        self.model.visual, self.device = None, device
        self.tokenizer = open_clip.get_tokenizer(MODEL)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """(N, 77) token ids, padded with 0, and their (N, 77, 768) features after the last layer norm."""
        ids = self.tokenizer(list(texts)).to(self.device)
        layers = self.model.forward_intermediates(
            text=ids, text_indices=1, normalize_intermediates=True, intermediates_only=True
        )
        return ids, layers["text_intermediates"][0]
