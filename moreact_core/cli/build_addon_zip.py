"""What goes into the Blender extension's zip."""

import hashlib
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from wheel.wheelfile import WheelFile

from moreact_core.errors import MoReactError
from moreact_core.files.atomic import atomic
from moreact_core.text.encoder import encoder_files

CORE = Path(__file__).parents[1]
ADDON = CORE.parent / "blender_addon"
MANIFEST = "blender_manifest.toml"
WINDOWS_RUNTIME = "windows_runtime"  # the zip's folder for Microsoft's C++ runtime, which the add-on gives the worker
# Of the core: what needs PyTorch or the command line's packages.
_LEFT_OUT = re.compile(r"(data|metrics|models|paper|training)/|cli/(?!worker/|__init__)")
_RUNTIME_FILES = re.compile(r"/(Scripts/(msvcp140|vcruntime140)\w*\.dll|LICENSE)$")

# Blender's name for each platform, and the wheel tags that it can load.
PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
    "macos-x64": ["macosx_13_0_x86_64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
}
_HOSTS = {("win", "amd64"): "windows-x64", ("macosx", "arm64"): "macos-arm64", ("macosx", "x86_64"): "macos-x64"}
_HOSTS |= {("macosx", "universal2"): "macos-arm64", ("linux", "x86_64"): "linux-x64"}
# The first Blender release on each Python, and the first that is not.
PYTHONS = {"3.11": ("4.2.0", "5.1.0"), "3.13": ("5.1.0", None), "3.14": ("5.1.0", None)}
OFFICIAL_PYTHONS = ["3.11", "3.13"]
_MUJOCO = {"mujoco-core": "4.2.0"}
_INTEL_MAC_MUJOCO = {"mujoco": "3.10.0", "typing-extensions": "4.15.0"}  # the last release for it
_MSVC_RUNTIME = "msvc-runtime==14.44.35112"


@dataclass(frozen=True)
class Platform:
    platform: str
    python: str

    @property
    def audience(self) -> str:
        return {"3.11": "blender-4.2-to-5.0", "3.13": "blender-5.1-and-later"}.get(self.python, f"python-{self.python}")

    @property
    def exists(self) -> bool:
        """Blender left Intel Macs with 5.0, and only Linux distributions pair it with Python 3.14."""
        return (
            self.platform == "linux-x64" or self.python in OFFICIAL_PYTHONS[: 1 if self.platform == "macos-x64" else 2]
        )

    @property
    def requirements(self) -> list[str]:
        """Blender brings NumPy. Each of these runs on both 1.24 and 2, which another extension may put in its place."""
        runtime = "1.24.4" if self.python == "3.14" else "1.23.2"  # the last for macOS 13
        # Blender 4.3.0 skips wheels tagged abi3, as all later releases of these two are.
        tokenizers, safetensors = ("0.20.3", "0.4.5") if self.python == "3.11" else ("0.22.2", "0.7.0")
        pins = {"onnxruntime": runtime, "tokenizers": tokenizers, "safetensors": safetensors}
        pins |= {"array-api-compat": "1.12.0"} | (_INTEL_MAC_MUJOCO if self.platform == "macos-x64" else _MUJOCO)
        return [f"{name}=={version}" for name, version in pins.items()]


def targets(platforms: list[str], pythons: list[str]) -> list[Platform]:
    host = sysconfig.get_platform().split("-")
    platforms = platforms or [_HOSTS.get((host[0], host[-1]), "-".join(host))]
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    pythons = pythons or ([running] if running in PYTHONS else OFFICIAL_PYTHONS)
    for option, chosen, known in (("--platform", platforms, PLATFORMS), ("--python", pythons, PYTHONS)):
        if unknown := set(chosen) - {*known, "all"}:
            raise MoReactError(f"Cannot build for {unknown.pop()}; give {option} one of {', '.join(known)} or all.")
    wanted = product(PLATFORMS if "all" in platforms else platforms, OFFICIAL_PYTHONS if "all" in pythons else pythons)
    found = [target for target in (Platform(*pair) for pair in wanted) if target.exists]
    if not found:
        raise MoReactError("No Blender has that Python on that platform; choose another --python.")
    return found


def target_of(interpreter: str) -> Platform:
    """For a Blender on this machine that runs on `interpreter`."""
    version = subprocess.check_output(
        [interpreter, "-c", "import sys; print(*sys.version_info[:2], sep='.')"], text=True
    )
    return targets([], [version.strip()])[0]


def _files(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if "__pycache__" not in name and not path.name.startswith(".")}


def _core_wheel(folder: Path, version: str) -> None:
    """Its version holds a hash of its content, or Blender would keep the old code when the add-on is upgraded."""
    kept = {name: path for name, path in _files(CORE).items() if not _LEFT_OUT.match(name)}
    files = {f"{CORE.name}/{name}": path.read_bytes() for name, path in kept.items()}
    version += "+" + hashlib.sha256(b"".join(name.encode() + data for name, data in files.items())).hexdigest()[:12]
    info = f"moreact-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: moreact\nVersion: {version}\nLicense: MIT\n".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: moreact\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    with WheelFile(folder / f"moreact-{version}-py3-none-any.whl", "w", zipfile.ZIP_STORED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)


def _download(target: Platform, requirements: list[str], folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    command += [f"--python-version={target.python}", *(f"--platform={tag}" for tag in PLATFORMS[target.platform])]
    done = subprocess.run([*command, *requirements], capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise MoReactError(f"pip could not fetch the wheels ({cause}); check that pip is installed and online.")


def _windows_runtime(target: Platform) -> dict[str, bytes]:
    """ONNX Runtime and MuJoCo need a newer one than Blender 4 carries, and a clean Windows has none."""
    with tempfile.TemporaryDirectory() as folder:
        _download(target, [_MSVC_RUNTIME], Path(folder))
        with zipfile.ZipFile(next(Path(folder).iterdir())) as wheel:
            names = filter(_RUNTIME_FILES.search, wheel.namelist())
            return {f"{WINDOWS_RUNTIME}/{name.rpartition('/')[2]}": wheel.read(name) for name in names}


def build(target: Platform, out: Path) -> Path:
    manifest = (ADDON / MANIFEST).read_text(encoding="utf-8")
    version = tomllib.loads(manifest)["version"]
    path = out.expanduser() / f"moreact-{version}-{target.platform}-{target.audience}.zip"
    files = _files(ADDON) | {f"text_encoder/{name}": file for name, file in encoder_files().items()}
    del files[MANIFEST], files["assets/make_body.py"]
    with atomic(path) as scratch, tempfile.TemporaryDirectory() as folder:
        _download(target, target.requirements, Path(folder))
        _core_wheel(Path(folder), version)
        wheels = {f"wheels/{name}": file for name, file in _files(Path(folder)).items()}
        oldest, too_new = PYTHONS[target.python]
        fields = {"blender_version_min": oldest, "blender_version_max": too_new}
        fields_and_lists = fields | {"platforms": [target.platform], "wheels": [f"./{name}" for name in wheels]}
        head = "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields_and_lists.items() if value)
        with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, head + manifest)
            for name, file in (files | wheels).items():
                archive.write(file, name)
            for name, data in (_windows_runtime(target) if target.platform == "windows-x64" else {}).items():
                archive.writestr(name, data)
    return path
