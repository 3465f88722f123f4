import io
import re
import sys
import zipfile

import numpy as np
import pytest
from wheel.wheelfile import WheelFile

from moreact_core import MoReactError, wire
from moreact_core.cli import build_addon_zip as zips
from moreact_core.motion.skeleton import REST_JOINTS
from moreact_core.rigs.ground import Z_UP_AXES


def test_every_platform_and_python_that_blender_has():
    found = {(target.platform, target.python) for target in zips.targets(["all"], ["all"])}
    assert len(found) == 7 and ("macos-x64", "3.13") not in found
    with pytest.raises(MoReactError, match="--platform one of"):
        zips.targets(["amiga"], [])


def test_the_core_wheels_version_follows_its_content(tmp_path, monkeypatch):
    core = tmp_path / "moreact_core"
    core.mkdir()
    monkeypatch.setattr(zips, "CORE", core)
    for text in ("old", "old", "new"):
        (core / "__init__.py").write_text(text)
        zips._core_wheel(tmp_path, "0.1.0")
    contents = [zipfile.ZipFile(wheel).read("moreact_core/__init__.py") for wheel in tmp_path.glob("*.whl")]
    assert sorted(contents) == [b"new", b"old"]


def test_the_bundled_core_imports_only_what_the_zip_carries(tmp_path):
    zips._core_wheel(tmp_path, "0.1.0")
    with WheelFile(next(tmp_path.iterdir())) as wheel:
        wheel.extractall(tmp_path)  # which checks each file against the RECORD
    bundled = [pin.partition("==")[0].removesuffix("-core") for pin in zips.Platform("linux-x64", "3.11").requirements]
    known = {"numpy", *sys.stdlib_module_names, *(name.replace("-", "_") for name in bundled)}
    for path in set(tmp_path.rglob("*.py")) - {tmp_path / "moreact_core/files/preview.py"}:  # the add-on draws none
        for module in re.findall(r"(?m)^(?:from|import) ([\w.]+)", path.read_text(encoding="utf-8")):
            ours = tmp_path / module.replace(".", "/")
            assert module.partition(".")[0] in known or ours.is_dir() or ours.with_suffix(".py").is_file(), path


def test_a_failed_download_leaves_no_zip(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(MoReactError, match="pip could not fetch"):
        zips.build(zips.Platform("windows-x64", "3.11"), tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_body_is_fitted_to_the_rest_skeleton():
    assert np.allclose(np.load(zips.ADDON / "assets" / "body.npz")["joints"], REST_JOINTS @ Z_UP_AXES)


def test_messages_round_trip_and_a_cut_or_newer_one_is_noticed():
    stream, matrices = io.BytesIO(), np.arange(32, dtype=np.float32).reshape(2, 4, 4).swapaxes(1, 2)
    wire.send(stream, {"name": "骨\n", "deep": [{"poses": matrices}, np.zeros((0, 3))], "size": np.float32(2)})
    sent = stream.getvalue()
    message = wire.receive(io.BytesIO(b"hello from sitecustomize\n" + sent))
    assert (message["name"], message["size"], message["deep"][1].shape) == ("骨\n", 2, (0, 3))
    assert np.array_equal(message["deep"][0]["poses"], matrices)
    with pytest.raises(EOFError):
        wire.receive(io.BytesIO(sent[:-1]))
    with pytest.raises(MoReactError, match="different versions"):
        wire.receive(io.BytesIO(b'{"format_version": 2}\n'))
