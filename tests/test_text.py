import shutil
import subprocess
import sys

import numpy as np
import pytest

from moreact_core import MoReactError
from moreact_core.data.encode_text import TEXT_FILE, encode_captions
from moreact_core.text.encoder import FOLDER_VARIABLE, MAX_PROMPT_LENGTH, NETWORK_FILE, TextEncoder, encoder_files


@pytest.fixture(scope="module")
def encoder():
    return TextEncoder()


def test_vectors_are_unit_and_follow_meaning(encoder):
    vectors = encoder.encode(["runs away", "flees", "shakes hands"])
    assert vectors.shape == (3, 384) and vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_a_vector_does_not_depend_on_its_batch(encoder):
    together = encoder.encode(["waves", "one person throws a punch and the other ducks under it"])
    np.testing.assert_array_equal(together[0], encoder.encode(["waves"])[0])


@pytest.mark.parametrize(
    "typed",
    [
        "HIGH-FIVES the fiancée’s friend!",
        '\ufeff "High fives,\tthe fiancee\'s  friend."\n',
        "high_fives the ﬁancees friend",
    ],
)
def test_case_accents_and_punctuation_change_nothing(encoder, typed):
    np.testing.assert_array_equal(encoder.vector(typed), encoder.vector("high fives the fiancees friend"))


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), (" ?! ", "empty"), ("duck " * 200, "limit")])
def test_bad_prompts_are_refused(encoder, text, cause):
    with pytest.raises(MoReactError, match=cause):
        encoder.encode([text])


def test_the_longest_prompt_fits_the_network(encoder):
    assert np.isfinite(encoder.vector("中" * MAX_PROMPT_LENGTH)).all()


def test_a_named_folder_is_used_and_checked(encoder, tmp_path, monkeypatch):
    files = encoder_files()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(MoReactError, match="lacks"):
        TextEncoder()
    for name, path in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(path, tmp_path / name)
    np.testing.assert_array_equal(TextEncoder().vector("bows"), encoder.vector("bows"))
    (tmp_path / NETWORK_FILE).write_bytes(b"cut short")
    with pytest.raises(MoReactError, match="damaged"):
        TextEncoder()


def run_python(code):
    code = f"import sys; from moreact_core.text.encoder import TextEncoder; {code}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_a_cached_encoder_does_not_import_the_hub(encoder):
    assert run_python("TextEncoder(); print('huggingface_hub' in sys.modules)").stdout.strip() == "False"


def test_no_network_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    last = run_python("TextEncoder()").stderr.splitlines()[-1]
    assert "MoReactError" in last and FOLDER_VARIABLE in last


def test_captions_are_stored_in_sorted_order(encoder, tmp_path):
    encode_captions(tmp_path, {"train": {"wave": ["waves", "bows"]}, "val": {"wave": ["waves"]}})
    stored = np.load(tmp_path / TEXT_FILE)
    np.testing.assert_array_equal(stored, encoder.encode(["bows", "waves"]).astype(np.float16))
