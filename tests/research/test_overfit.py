import numpy as np
import pytest

from moreact_core import MoReactError
from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Prepared
from moreact_core.paper.overfit import overfit, write_few_pairs


@pytest.fixture(autouse=True)
def four_pairs(monkeypatch):
    monkeypatch.setattr("moreact_core.paper.overfit.PAIRS", 4)


def test_the_chosen_pairs_keep_their_motion_and_their_captions_vectors(prepared, tmp_path):
    data = Prepared(prepared)
    write_few_pairs(data, 20, tmp_path)
    few = Prepared(tmp_path)
    assert len(few.entries) == len(few.texts) == 4
    source = [entry.name for entry in data.entries].index(few.entries[3].name)
    whole = data.pair(source)[1].joints
    np.testing.assert_allclose(few.pair(3)[1].joints, whole[(len(whole) - 20) // 2 :][:20], atol=1e-3)
    mine, theirs = (np.load(each.folder / TEXT_FILE)[each.texts.index(few.texts[3])] for each in (few, data))
    np.testing.assert_array_equal(mine, theirs)
    with pytest.raises(MoReactError, match=r"lower recipe\.frames"):
        write_few_pairs(data, 100, tmp_path)


def test_an_untrained_model_fails_the_check(moreact, prepared, tiny, tmp_path):
    with pytest.raises(MoReactError, match="over 5 cm"):
        moreact("overfit", "paper", "--data", prepared, "--out", tmp_path, *(f"--set={change}" for change in tiny))
    with pytest.raises(MoReactError, match="the check is for"):
        overfit("interclip", prepared, tmp_path)
