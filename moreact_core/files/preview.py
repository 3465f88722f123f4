"""Pictures and films of people on a floor, seen by a camera that follows them."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from moreact_core.errors import MoReactError
from moreact_core.files import mannequin
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import smooth
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

SIZE = (640, 400)
GIF_FPS, FILM_FPS = 20, 30  # GIF delays are whole hundredths of a second
MAX_GIF_SECONDS = 120  # a GIF is assembled in memory
_COLOURS = ((132, 152, 182), (244, 140, 60), (104, 184, 124), (184, 124, 200))  # the actor's first
_FLOOR, _GRID, _SHADOW, _VISOR = (240, 240, 237), (219, 219, 215), (205, 205, 204), (52, 56, 66)
_LAYERS = ((1.0, 0.58), (0.9, 0.78), (0.72, 0.92), (0.48, 1.03), (0.22, 1.12))  # share of the radius, brightness
_TO_LIGHT = np.array([-0.45, -0.55])  # on the screen
_SHADOW_SLANT = np.array([0.3, -0.18])  # metres over the floor for each metre of height, as the camera sees it
_OVERSAMPLING = 2
_PITCH, _ASIDE = np.radians(17), np.radians(20)
_FOCAL = 2.1  # in picture heights; long enough to keep the horizon out of view
_GRID_STEP, _GRID_LINES = 0.5, 14
_CIRCLE = np.stack([np.cos(np.arange(32) * np.pi / 16), np.sin(np.arange(32) * np.pi / 16)], axis=-1)


def _hulls(centres: Array, radii: Array) -> Array:
    """The outlines (..., 32, 2) around groups of circles with centres (..., 4, 2)."""
    outermost = (centres @ _CIRCLE.T + radii[..., None]).argmax(-2)
    return (
        np.take_along_axis(centres, outermost[..., None], -2)
        + np.take_along_axis(radii, outermost, -1)[..., None] * _CIRCLE
    )


class _Camera:
    """Looks across the line between the first two people, and keeps everybody in view."""

    def __init__(self, people: Sequence[Motion], size: tuple[int, int], yaw: float | None) -> None:
        if yaw is None:
            lines = (people[min(1, len(people) - 1)].root - people[0].root) @ (1, 0, -1j)
            yaw = np.angle((lines**2).sum()) / 2
            yaw += np.pi * ((lines.sum() * np.exp(-1j * yaw)).real < 0) + _ASIDE
        self.turn = rot.from_yaw(np.array(yaw))
        self.axes = self.turn @ rot.from_rotvec(np.array([-_PITCH, 0, 0]))
        self.centre, self.focal = np.array(size) / 2, _FOCAL * size[1]
        tall = max(person.size for person in people)
        joints = np.concatenate([person.joints for person in people], axis=1)
        self.targets = (joints.min(1) + joints.max(1)) / 2
        self.targets[:, 1] = np.maximum(self.targets[:, 1], 0.88 * tall)
        lag = min(0.5 * people[0].fps, len(joints) / 3)
        self.targets = smooth(self.targets, lag)
        seen = (joints - self.targets[:, None]) @ self.axes
        needed = ((np.abs(seen[..., :2]) + 0.3 * tall) * self.focal / self.centre).max(-1) + seen[..., 2]
        self.distances = smooth(np.maximum(needed.max(1), 4.7 * tall), lag)

    def view(self, points: Array, frame: int) -> tuple[Array, Array]:
        """Pixel positions, and pixels per metre at each point."""
        seen = (points - self.targets[frame]) @ self.axes
        scale = self.focal / np.maximum(self.distances[frame] - seen[..., 2], 0.1)
        return self.centre + seen[..., :2] * (1, -1) * scale[..., None], scale

    def grid(self, frame: int) -> Array:
        """The ends (lines, 2, 2) of the floor's lines, cut where they pass behind the camera."""
        steps = np.arange(-_GRID_LINES, _GRID_LINES + 1)
        along = np.stack(np.broadcast_arrays(steps[:, None], 0, steps[[0, -1]]), axis=-1)
        ends = np.concatenate([along, along[..., ::-1]]) + (self.targets[frame] / _GRID_STEP).round() * (1, 0, 1)
        ends *= _GRID_STEP
        ahead = self.distances[frame] - (ends - self.targets[frame]) @ self.axes[:, 2] - 0.5
        ends, ahead = ends[ahead.max(1) > 0], ahead[ahead.max(1) > 0]
        cut = np.maximum(-ahead, 0) / np.maximum(ahead[:, ::-1] - ahead, 1e-6)
        return self.view(ends + (ends[:, ::-1] - ends) * cut[..., None], frame)[0]


def _pictures(
    people: Sequence[Motion], frames: Sequence[int], size: tuple[int, int], yaw: float | None = None
) -> Iterator[Image.Image]:
    large = (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING)
    camera = _Camera(people, large, yaw)
    bodies = [mannequin.spheres(person[np.asarray(frames)]) for person in people]
    radii = np.concatenate([radii for _, radii in bodies])
    colours = [
        _VISOR if part == mannequin.VISOR else _COLOURS[person % len(_COLOURS)]
        for person, (_, parts) in enumerate(bodies)
        for part in range(len(parts))
    ]
    shares, brightness = np.array(_LAYERS).T
    shades = np.minimum(np.array(colours)[:, None] * brightness[:, None], 255).astype(int).tolist()
    slant = camera.turn[::2, ::2] @ _SHADOW_SLANT
    for index, frame in enumerate(frames):
        picture = Image.new("RGB", large, _FLOOR)
        draw = ImageDraw.Draw(picture)
        for line in camera.grid(frame).reshape(-1, 4).tolist():
            draw.line(line, _GRID, _OVERSAMPLING)
        centres = np.concatenate([centres[index] for centres, _ in bodies])
        shadows = np.insert(_hulls(centres[..., ::2] + centres[..., 1:2] * slant, radii), 1, 0, axis=-1)
        for outline in camera.view(shadows, frame)[0].reshape(len(radii), -1).tolist():
            draw.polygon(outline, _SHADOW)
        places, scale = camera.view(centres, frame)
        layered = (radii * scale)[:, None] * shares[:, None]
        lit = places[:, None] + ((radii * scale)[:, None] - layered)[..., None] * _TO_LIGHT
        outlines = _hulls(lit, layered).reshape(len(radii), len(_LAYERS), -1).tolist()
        for part in scale.mean(1).argsort():
            for outline, shade in zip(outlines[part], shades[part], strict=True):
                draw.polygon(outline, tuple(shade))
        yield picture.reduce(_OVERSAMPLING)


def render(
    people: Sequence[Motion], frames: Sequence[int], size: tuple[int, int] = SIZE, yaw: float | None = None
) -> list[Image.Image]:
    """The chosen frames. The actor comes first and is blue; the reactor is orange. A `yaw` of 0 looks from +Z."""
    return list(_pictures(people, frames, size, yaw))


def contact_sheet(
    rows: Sequence[tuple[str, Sequence[Motion]]], columns: int = 8, size: tuple[int, int] = (240, 200)
) -> Image.Image:
    """One row of evenly spaced frames for each titled group of people."""
    sheet = Image.new("RGB", (size[0] * columns, size[1] * len(rows)))
    for row, (title, people) in enumerate(rows):
        frames = np.linspace(0, len(people[0]) - 1, columns).round().astype(int).tolist()
        for column, picture in enumerate(_pictures(people, frames, size)):
            sheet.paste(picture, (column * size[0], row * size[1]))
        ImageDraw.Draw(sheet).text((4, row * size[1] + 2), title, _VISOR, font_size=14)
    return sheet


def write_gif(pictures: Iterator[Image.Image], path: Path, fps: float = GIF_FPS) -> None:
    """All frames share the first one's palette, so that colours do not flicker."""
    first = next(pictures).quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    rest = (picture.quantize(palette=first, dither=Image.Dither.NONE) for picture in pictures)
    first.save(path, save_all=True, append_images=rest, duration=1000 / fps, loop=0, optimize=False)


def _write_film(pictures: Iterator[Image.Image], path: Path, size: tuple[int, int]) -> None:
    """FFmpeg is run here because imageio's own writer never looks at how it ended."""
    import imageio_ffmpeg

    source = f"-f rawvideo -pixel_format rgb24 -video_size {size[0]}x{size[1]} -framerate {FILM_FPS} -i -"
    options = f"-loglevel error -xerror {source} -codec:v libx264 -pix_fmt yuv420p -crf 20 -preset veryfast -y"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), *options.split(), str(path.absolute())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin
        with suppress(OSError):  # it has stopped, and its status says so
            for picture in pictures:
                encoder.stdin.write(picture.tobytes())
        complaint = encoder.communicate()[1].decode(errors="replace").strip().rpartition(": ")[2]
    if encoder.returncode or complaint:
        raise OSError(f"FFmpeg failed: {complaint or f'exit status {encoder.returncode}'}")


def write_preview(people: Sequence[Motion], path: Path, size: tuple[int, int] = SIZE) -> None:
    """A .gif or an .mp4."""
    is_gif = path.suffix.lower() == ".gif"
    if is_gif and people[0].seconds > MAX_GIF_SECONDS:
        raise MoReactError(f"A .gif holds at most {MAX_GIF_SECONDS} s; save this take as .mp4.")
    fps = GIF_FPS if is_gif else FILM_FPS
    frames = max(round(people[0].seconds * fps), 1)
    pictures = _pictures([person.resampled(fps, frames) for person in people], range(frames), size)
    if is_gif:
        write_gif(pictures, path)
    else:
        _write_film(pictures, path, size)
