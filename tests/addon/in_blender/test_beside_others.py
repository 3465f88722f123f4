"""Extensions share one folder of wheels, so another's NumPy takes the place of Blender's in the worker."""

import subprocess
import sys
import zipfile
from pathlib import Path

import bpy
import pytest

MANIFEST = """
schema_version = "1.0.0"
id = "neighbour"
version = "1.0.0"
name = "Neighbour"
tagline = "Brings NumPy 2"
maintainer = "Tests"
type = "add-on"
blender_version_min = "4.2.0"
license = ["SPDX:GPL-3.0-or-later"]
"""


@pytest.mark.skipif(sys.version_info >= (3, 12) or sys.platform == "win32", reason="needs pip, and Blender on NumPy 1")
def test_the_worker_starts_beside_an_extension_with_numpy_2(addon, actor, tmp_path):
    import moreact_core

    subprocess.run([sys.executable, "-m", "pip", "download", "-q", f"--dest={tmp_path}", "numpy==2.2.6"], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    with zipfile.ZipFile(tmp_path / "neighbour.zip", "w") as archive:
        archive.writestr("blender_manifest.toml", f'{MANIFEST}wheels = ["./wheels/{wheel.name}"]')
        archive.writestr("__init__.py", "register = unregister = lambda: None")
        archive.write(wheel, f"wheels/{wheel.name}")
    bpy.ops.extensions.package_install_files(filepath=archive.filename, repo="user_default", enable_on_install=True)
    try:
        assert (Path(moreact_core.__file__).parents[1] / "numpy").is_dir()
        addon.client.stop()
        assert bpy.ops.moreact.generate() == {"FINISHED"}
    finally:
        addon.client.stop()
        bpy.ops.preferences.addon_disable(module="bl_ext.user_default.neighbour")
