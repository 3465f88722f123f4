import csv
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from moreact_core import MoReactError, Motion, data
from moreact_core.data.captions import caption_table, examples, reworded
from moreact_core.data.captions.expand import expand
from moreact_core.data.encode_text import encode_captions
from moreact_core.data.prepared import Entry, Prepared, Span, pack, write_pairs
from moreact_core.generate.folder import PROMPT_INDEX
from moreact_core.metrics.judges import JUDGES
from moreact_core.text.encoder import TextEncoder, normalise
from moreact_core.text.language import is_foreign
from moreact_core.text.prompt_index import INDEX_ROWS, PromptIndex, Row, build_index
from moreact_core.training.prompt_index import MOST_EXAMPLES, write_prompt_index

TABLE = caption_table()
KINDS = {label.partition("+")[0] for label in TABLE["train"]}
SAMPLES = {
    split: {name: [text.strip() for text in listed.split(";")] for name, listed in lists.items()}
    for split, lists in tomllib.loads(Path(__file__).with_name("prompt_samples.toml").read_text("utf-8")).items()
}


def wordings(split):
    return {text for texts in TABLE[split].values() for text in texts}


def test_splits_share_no_wording():
    train, val, test = ({normalise(text) for text in wordings(split)} for split in ("train", "val", "test"))
    assert len(wordings("train")) > 22_000
    assert not train & val and not train & test and not val & test


def test_the_table_is_repeatable_and_free_of_template_marks():
    assert caption_table() == TABLE
    assert not [text for text in wordings("train") if re.search(r"[()|~@%{}]|  ", text)]


def test_every_kind_has_an_example_a_judge_and_both_styles_of_test():
    assert set(examples()) == KINDS == set(JUDGES)
    free = reworded()
    assert all({text in free for text in texts} == {True, False} for texts in TABLE["test"].values())


def test_details_mix_their_own_wordings_with_general_ones_that_promise_no_side():
    general, left = set(TABLE["train"]["dodge"]), TABLE["train"]["dodge+left"]
    assert general < set(left) and np.mean([text in general for text in left]) == pytest.approx(0.5, abs=0.05)
    for kind in ("dodge", "punch", "kick", "wave", "walk_beside"):
        assert not [text for text in TABLE["train"][kind] if re.search(r"\bleft\b|\bright\b(?! away| back)", text)]


def test_verbs_agree():
    made = expand("test", "(cry|punch) and ~be sad; high five; not move", "", "as it stands")
    assert {"cries and is sad", "punches and is sad", "crying and being sad", "high fives", "does not move"} < set(made)


def test_annotations_cover_both_roles_with_known_labels():
    with (Path(data.__file__).parent / "annotations" / "pairs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    splits = {(row["reactor"], row["actor"]): row["split"] for row in rows}
    assert len(splits) == 2 * 57 and all(splits[actor, reactor] == split for (reactor, actor), split in splits.items())
    assert {row["label"] for row in rows} <= set(TABLE["train"])


@pytest.fixture(scope="module")
def encoder():
    return TextEncoder()


def trained_on(folder, table, base=None):
    """The index and the examples of a model trained on one pair for each label."""
    person = Motion(np.tile(np.eye(3), (1, 22, 1, 1)), np.zeros((1, 3)), 20)
    pairs = [(Entry(label, "train", (Span(0, 1, label),)), pack(person, person)) for label in table]
    write_pairs(folder, pairs, {"train": table}, 20)
    encode_captions(folder, {"train": table})
    return folder / PROMPT_INDEX, write_prompt_index(folder, Prepared(folder), base)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path, shown = trained_on(tmp_path_factory.mktemp("model"), {kind: TABLE["train"][kind][::4] for kind in KINDS})
    assert shown == list(examples().values())[:MOST_EXAMPLES]
    return path


def test_an_unfamiliar_prompt_names_what_the_model_can_do(index, encoder):
    repertoire = PromptIndex(index, encoder)
    notes = [repertoire.note(text, encoder.vector(text)) for text in SAMPLES["val"]["unknown"]]
    assert np.mean([note is not None for note in notes]) > 0.6
    assert all(sum(f'"{example}"' in note for example in examples().values()) == 3 for note in notes if note)
    assert repertoire.note("ducks under the punch", encoder.vector("ducks under the punch")) is None
    assert index.stat().st_size < 1.5e6


@pytest.mark.parametrize("text", SAMPLES["val"]["foreign"])
def test_another_language_is_refused(index, encoder, text):
    with pytest.raises(MoReactError, match="only English"):
        PromptIndex(index, encoder).note(text, encoder.vector(text))


@pytest.mark.parametrize("text", SAMPLES["val"]["doubtful"])
def test_a_prompt_that_may_be_foreign_is_told_so(index, encoder, text):
    try:
        message = PromptIndex(index, encoder).note(text, encoder.vector(text))
    except MoReactError as error:
        message = str(error)
    assert "only English" in message


def test_english_with_names_typos_and_loanwords_is_not(encoder):
    english = [*SAMPLES["val"]["english"], *SAMPLES["test"]["english"], *wordings("val"), *wordings("train")]
    assert not [text for text in english if is_foreign(text, encoder.tokenizer)]


def test_fine_tuning_adds_a_studios_captions_in_their_language(index, encoder, tmp_path):
    texts = ["knits a woollen scarf", "se agacha bajo el golpe"]
    path, shown = trained_on(tmp_path, {f"own+{n}": [text] for n, text in enumerate(texts)}, index.parent)
    repertoire = PromptIndex(path, encoder)
    assert [repertoire.note(text, encoder.vector(text)) for text in (*texts, "shakes hands")] == [None] * 3
    assert shown == (texts + list(examples().values()))[:MOST_EXAMPLES]


def test_the_index_stays_small_with_a_label_for_every_caption():
    labels = [str(number) for number in range(INDEX_ROWS + 500)]
    vectors = np.random.default_rng(0).normal(size=(len(labels), 384))
    assert len(build_index(vectors, [Row(label, label) for label in labels])["vectors"]) == INDEX_ROWS


def test_a_missing_or_newer_index_is_refused(index, encoder, tmp_path):
    with pytest.raises(MoReactError, match="missing or damaged"):
        PromptIndex(tmp_path / "index", encoder)
    save_file(load_file(index) | {"format_version": np.array([99])}, tmp_path / "index")
    with pytest.raises(MoReactError, match="newer"):
        PromptIndex(tmp_path / "index", encoder)
