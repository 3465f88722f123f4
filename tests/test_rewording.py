import pytest
from hypothesis import given
from hypothesis import strategies as st

from moreact_core.text.grammar import word_set
from moreact_core.text.rewording import clauses, command, mirrored, reactor_voice


@pytest.mark.parametrize(
    ("caption", "voice", "order"),
    [
        (
            "a man is walking forward slowly and then sat down.",
            "walks forward slowly and then sits down",
            "walk forward slowly and then sit down",
        ),
        ("The figure appears to be swimming.", "swims", "swim"),
        ("a person pretends to carry a box", "carries a box", "carry a box"),
        ("a person raises both arms and hands", "raises both arms and hands", "raise both arms and hands"),
        ("someone walks while waving and smiling", "walks while waving and smiling", "walk while waving and smiling"),
        ("a person was pushed and stumbled", "is pushed and stumbles", "get pushed and stumble"),
        ("a seated man claps", "claps while seated", "clap while seated"),
        ("a person side steps left", "side steps left", "side step left"),
        ("playground - climb, go under", "climbs, goes under", "climb, go under"),
        ("RunningWideLeft   CleanedGRS", "runs wide left", "run wide left"),
        ("bear (human subject)", "acts like a bear", "act like a bear"),
    ],
)
def test_captions_are_reworded_as_a_user_types(caption, voice, order):
    assert (reactor_voice(caption), command(caption)) == (voice, order)


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Left hand up, steps rightwards", "Right hand up, steps leftwards"),
        ("circles counter-clockwise then clockwise", "circles clockwise then counterclockwise"),
        ("stands upright right away", "stands upright right away"),
        ("makes a right angle and is left alone", "makes a right angle and is left alone"),
        ("steps to the right before bowing", "steps to the left before bowing"),
        ("turns right before bowing", "turns left before bowing"),
    ],
)
def test_mirroring_exchanges_only_sides(text, other):
    assert mirrored(text) == other


def test_clauses_come_in_the_order_of_the_motion():
    assert clauses("a man bows after walking up, then jumps up and down while waving.") == [
        "walks up",
        "bows",
        "jumps up and down while waving",
    ]
    assert clauses("he runs before turning left and stopping") == ["runs", "turns left", "stops"]


@given(
    st.lists(st.sampled_from(sorted(word_set("a man is to appears who then and , . while walking left sat be back"))))
)
def test_any_jumble_of_words_is_reworded(words):
    for text in (reactor_voice(" ".join(words)), command(" ".join(words)), *clauses(" ".join(words))):
        assert text == text.strip()
