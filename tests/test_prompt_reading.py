"""From words to steps, actions and manners. No network is run."""

import pytest

from moreact_core.motion.manner import Manner
from moreact_core.text.actions import WATCHING, action_and_gesture
from moreact_core.text.beats import read_steps
from moreact_core.text.cues import Time
from moreact_core.text.manner_words import read_manner


def texts(prompt):
    return " | ".join(step.text for step in read_steps(prompt))


@pytest.mark.parametrize(
    ("prompt", "steps"),
    [
        ("Nods, then runs off.", "nods | runs off"),
        ("shakes head, crosses arms and turns away", "shakes head | crosses arms | turns away"),
        ("bows before leaving", "bows | leaves"),
        ("after bowing, walks away", "bows | walks away"),
        ("before sitting down, looks around", "looks around | sits down"),
        ("jumps once, then waves", "jumps once | waves"),
        ("steps left, then right", "steps left | steps right"),
        ("raises the left hand, then the right", "raises the left hand | raises the right hand"),
        ("ducks the first punch, blocks the second", "ducks the first punch | blocks the second punch"),
        ("catches the ball and throws it back", "catches the ball | throws the ball back"),
        ("sits on the floor, then claps", "sits on the floor | claps while sitting on the floor"),
        ("walks up, shakes hands, then leaves", "walks up and shakes hands | leaves"),
        ("refuses to shake hands and walks away", "walks away"),
        ("waves but doesn't bow", "waves"),
        ("takes the punch without flinching", "takes the punch"),
        ("blocks instead of ducking", "blocks"),
        ("he throws a punch and she ducks", "ducks"),
        ("she ducks and the attacker misses", "ducks"),
        ("he punches her in the jaw and she falls", "is punched in the jaw and falls"),
        ("the attacker kicks him in the stomach", "is kicked in the stomach"),
        ("one person offers a hand and the other shakes it", "shakes their hand"),
        ("a man is walking. He sits down.", "walks | sits down"),
        ("waves, then she leaves", "waves | leaves"),
        ("with her left hand, waves", "waves with her left hand"),
        ("scared, he steps back", "steps back scared"),
        ("checks watch, sighs, and walks off", "checks watch and sighs | walks off"),
        ("covers her face as she cries", "covers her face while crying"),
        ("won't sit until he sits", "sit"),
        ("she waves as she walks away", "waves while walking away"),
    ],
)
def test_steps(prompt, steps):
    assert texts(prompt) == steps


@pytest.mark.parametrize(
    "prompt",
    [
        "walks up and shakes hands",
        "is pushed and stumbles back",
        "is punched in the jaw",
        "Jumps up and down!",
        "paces back and forth",
        "takes the hand and gets up",
        "dodges the punches and kicks",
        "crawls on hands and knees",
        "hit reaction",
        "A punches B",
        "नमस्ते करता है",
    ],
)
def test_one_action_stays_as_typed(prompt):
    assert texts(prompt) == prompt
    assert action_and_gesture(prompt) == (prompt, None)


@pytest.mark.parametrize(
    ("text", "action", "gesture"),
    [
        ("claps while backing away", "backs away", "claps"),
        ("walks away, waving", "walks away", "waves"),
        ("walks and talks", "walks", "talks"),
        ("crosses arms while sitting", "sits", "crosses arms"),
        ("holds hands while walking", "holds hands while walking", None),
        ("Doesn’t duck.", WATCHING, None),
        ("won't take the hand", WATCHING, None),
        ("does not duck or block", WATCHING, None),
        ("rejects the hug", WATCHING, None),
        ("refuses to stand up", "stays seated", None),
        ("can't stop laughing", "keeps laughing", None),
        ("doesn't know", "doesn't know", None),
    ],
)
def test_actions_and_gestures(text, action, gesture):
    assert action_and_gesture(text) == (action, gesture)


def test_words_for_time_leave_the_text():
    waves, sits = read_steps("when he turns, waves for two seconds, and sits after 10 frames")
    assert (waves.text, waves.cue.event, waves.duration) == ("waves", "turn", Time(2))
    assert (sits.text, sits.delay) == ("sits", Time(10, "frames"))


@pytest.mark.parametrize(
    ("text", "manner"),
    [
        ("points with her left hand", {"hand": 1}),
        ("throws a right hook", {"hand": -1}),
        ("blocks the left hook", {}),
        ("pats his left shoulder", {}),
        ("grabs his left arm with the right hand", {"hand": -1}),
        ("kicks with the right leg", {"foot": -1}),
        ("hops on the left foot", {"foot": -1}),
        ("leans to the right", {"sideways": -1}),
        ("walks from left to right", {"sideways": -1}),
        ("looks left and right", {}),
        ("looks over the left shoulder", {"turn": 1}),
        ("spins counter-clockwise", {"turn": 1}),
        ("waves right away", {}),
        ("waves back", {}),
        ("rocks back and forth", {}),
        ("swings the arms forward", {}),
        ("backs away", {"forward": -1, "away": 1}),
        ("turns away", {}),
        ("creeps towards him", {"away": -1}),
        ("skips round them", {"around": 1}),
        ("sits down slowly", {"tempo": 0.7}),
        ("a quick bow", {"tempo": 1.4}),
        ("ducks the quick jab", {}),
        ("gives a small wave", {"size": 0.7}),
        ("takes a big step back", {"forward": -1, "size": 1.25}),
        ("picks up a big box", {}),
        ("gives a high five", {}),
    ],
)
def test_manner(text, manner):
    assert read_manner(text) == Manner(**manner)


def test_very_goes_further():
    assert read_manner("walks very slowly").tempo < read_manner("walks slowly").tempo
