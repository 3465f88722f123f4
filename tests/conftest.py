"""Reference data lies in ../shared, beside the checkout. Tests that need it are skipped without it."""

import os
import tarfile
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # PyTorch's threads slow each other severalfold when they share cores

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


def _unpacked(archive, config):
    """Unpacked once, into pytest's cache."""
    stamp = archive.stat()
    folder = config.cache.mkdir("shared") / f"{archive.name}-{stamp.st_size}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, tarfile.open(archive) as tar:
                tar.extractall(f"{scratch}/all", filter="data")
                os.rename(f"{scratch}/all", folder)
    return folder


@pytest.fixture(scope="session")
def cmu_folder(shared_data, pytestconfig):
    """Holds takes.csv, pairs/ and solo/."""
    return next(_unpacked(shared_data / "cmu.tar.xz", pytestconfig).rglob("takes.csv")).parent


@pytest.fixture(scope="session")
def rigs_folder(shared_data, pytestconfig):
    """Holds the FBX, glTF and BVH rigs."""
    return next(_unpacked(shared_data / "rigs.tar.xz", pytestconfig).rglob("fox.glb")).parent


@pytest.fixture(scope="session")
def accad_folder(shared_data, pytestconfig):
    """Holds ACCAD's BVH files, in a folder of their own."""
    return _unpacked(shared_data / "accad.tar.xz", pytestconfig)


@pytest.fixture(scope="session")
def captions_folder(shared_data, pytestconfig):
    """Holds HumanML3D's index.csv and texts/, in a folder of their own."""
    return _unpacked(shared_data / "captions.tar.xz", pytestconfig)
