"""Draw the README's gallery: the shipped model's first take for each prompt, on the project's example actors."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import moreact_core
from moreact_core.files.preview import render, write_gif
from moreact_core.rigs import examples

SCENES = (
    (examples.punches, "ducks under the punch"),
    (examples.punches, "blocks the punches"),
    (examples.punches, "is knocked down"),
    (examples.handshake, "walks up and shakes hands"),
    (examples.wave, "waves back"),
    (examples.wave, "walks over and hugs him"),
)
COLUMNS, TILE, FPS, SECONDS = 3, (280, 210), 12.5, 5.5


def pictures() -> Iterator[Image.Image]:
    model, tiles = moreact_core.load(), []
    for make, text in SCENES:
        actor = make()
        frames = np.minimum(np.arange(SECONDS * FPS) * actor.fps / FPS, len(actor) - 1).astype(int)
        tiles.append(list(render([actor, model.react(actor, text)], frames.tolist(), size=TILE)))
    for row in zip(*tiles, strict=True):
        sheet = Image.new("RGB", (COLUMNS * TILE[0], len(SCENES) // COLUMNS * TILE[1]))
        for index, (tile, (_, text)) in enumerate(zip(row, SCENES, strict=True)):
            ImageDraw.Draw(tile).text((8, 6), text, fill="black", font_size=14)
            sheet.paste(tile, (index % COLUMNS * TILE[0], index // COLUMNS * TILE[1]))
        yield sheet


if __name__ == "__main__":
    write_gif(pictures(), Path(__file__).parents[1] / "docs/images/gallery.gif", FPS)
