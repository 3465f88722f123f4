"""`moreact prepare folder`, with caption lists as spreadsheets save them."""

import numpy as np
import pytest

from moreact_core import MoReactError
from moreact_core.data.own_pairs import prepare_folder
from moreact_core.data.prepared import Prepared
from moreact_core.rigs import examples

ROWS = [
    ["actor", "reactor", "caption", "start", "end"],
    ["a1.bvh", "b1.bvh", "waves back, like at a café", "", ""],
    ["b1.bvh", "a1.bvh", "waves first", "", ""],
    ["a2.bvh", "b2.bvh", "waits", "0", "1.5"],
    ["a2.bvh", "b2.bvh", "waves", "1.5", "3"],
    ["a2.bvh", "b2.bvh", "says hello", "1.5", "3"],
]


def table(rows=ROWS, delimiter=",", newline="\n"):
    return "".join(delimiter.join(f'"{c}"' if delimiter in c else c for c in row) + newline for row in rows)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("our takes")
    actor = examples.wave()[:90].moved(0, (0, 0.5, 0))
    for take in "12":
        actor.save(folder / f"a{take}.bvh")
        actor.moved(np.pi, (0, 0.2, 2)).save(folder / f"b{take}.bvh")
    actor[:30].save(folder / "short.bvh")
    return folder


def prepare(studio, out, content):
    (studio / "captions.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    prepare_folder(studio, out)
    return Prepared(out)


def test_pairs_share_a_floor_and_takes_stay_in_one_split(studio, tmp_path):
    prepared = prepare(studio, tmp_path / "out", table())
    first, reversed_first, second = prepared.entries
    assert first.split == reversed_first.split != second.split and {first.split, second.split} == {"train", "val"}
    spans = [(span.start, span.end, prepared.captions[second.split][span.label]) for span in second.spans]
    assert spans == [(0, 30, ["waits"]), (30, 60, ["waves", "says hello"])]
    actor, reactor = prepared.pair(0)
    assert (actor.fps, len(actor)) == (20, 60)
    assert np.allclose(actor.root[0], examples.wave().root[0], atol=0.002)
    assert reactor.root[0, 1] - actor.root[0, 1] == pytest.approx(0.2, abs=0.002)
    assert len(np.load(tmp_path / "out/text-minilm.npy")) == len(prepared.texts) == 5


@pytest.mark.parametrize(
    "content",
    [
        table(newline="\r\n").encode("utf-8-sig"),
        table(delimiter=";").replace("1.5", "1,5").encode("cp1252"),
        table(delimiter="\t", newline="\r\n").encode("utf-16"),
        "sep=;\nShoot of Monday;;\n\n" + table(delimiter=";") + ";;;;\n;;;;\n",
        table([["Actor file", " Reactor", "CAPTION ", "Start (s)", "End (s)", "Notes"], *ROWS[1:]]),
        table([row[::-1] for row in ROWS]),
        table().replace(".bvh", "").replace("a1", "A1").replace("1.5", "0:01.5"),
    ],
    ids=range(7),
)
def test_a_list_as_saved_gives_the_same_folder(studio, tmp_path, content):
    clean, saved = prepare(studio, tmp_path / "clean", table()), prepare(studio, tmp_path / "saved", content)
    assert (saved.entries, saved.captions) == (clean.entries, clean.captions)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no header"),
        (table(ROWS[1:]), "no header"),
        (table(ROWS[:1]), "no rows"),
        (table() + "a1.bvh,gone.bvh,waves\n", "line 7: .*gone.bvh"),
        (table() + "a1.bvh,b1.bvh,,1,2\n", "line 7: The caption is empty"),
        (table() + "a1.bvh,b1.bvh,waves,30,60\n", "not frames"),
        (table() + "a1.bvh,b1.bvh,waves,2,1\n", "less than"),
        (table() + "a1.bvh,b1.bvh,waves,soon,1\n", "not a time"),
        (table() + "a1.bvh,b1.bvh,waves, smiles,1,2\n", "more cells"),
        (table() + 'a1.bvh,b1.bvh,"waves,1,2\na1.bvh,b1.bvh,waits,1,2\n', "quot"),
        (table() + "a1.bvh,short.bvh,waves\n", "same range"),
        (table() + "a1.bvh,a1.bvh,waves\n", "one file"),
        ("actor,reactor,caption,split\na1,b1,waves,train\nb1,a1,waves,test\n", "another split"),
    ],
    ids=range(13),
)
def test_a_bad_list_names_its_line_and_writes_nothing(studio, tmp_path, content, cause):
    with pytest.raises(MoReactError, match=cause):
        prepare(studio, tmp_path / "out", content)
    assert not list(tmp_path.iterdir())
