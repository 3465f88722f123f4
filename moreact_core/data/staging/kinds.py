"""Every kind of scene that is staged by a function of its own or by a row of a table."""

from collections.abc import Callable

from moreact_core.data.staging import attacks, company, contacts, dancing, defence, gestures, lying, touch, travel
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder

# Each kind's maker, and its share of the scenes.
KINDS: dict[str, tuple[Callable[[SceneBuilder], Scene], float]] = (
    {
        "duck": (defence.duck, 3),
        "dodge": (defence.dodge, 3),
        "block": (defence.block, 2),
        "flinch": (defence.flinch, 0.8),
        "cower": (defence.cower, 1),
        "spar": (defence.spar, 1.5),
        "stand_firm": (defence.stand_firm, 1),
        "knock_over": (attacks.knock_over, 0.5),
        "punch": (attacks.punch, 3.5),
        "kick": (attacks.kick, 3),
        "push": (attacks.push, 1),
        "handshake": (touch.handshake, 3),
        "high_five": (touch.high_five, 2.5),
        "low_five": (touch.low_five, 0.8),
        "fist_bump": (touch.fist_bump, 0.8),
        "hug": (touch.hug, 2.5),
        "shoulder": (touch.shoulder, 2),
        "pull": (touch.pull, 1),
        "resist": (touch.resist, 1),
        "refuse": (touch.refuse, 1.3),
        "chase": (travel.chase, 0.6),
        "chased": (travel.chased, 0.4),
        "step": (travel.step, 1.2),
        "turn": (travel.turn_on_the_spot, 1.2),
        "watch": (company.watch, 1),
        "talk": (company.talk, 1),
        "argue": (company.argue, 1),
        "laugh": (company.laugh, 1),
        "cry": (company.cry, 0.6),
        "mirror": (dancing.mirror, 4),
        "dance": (dancing.dance, 1.8),
        "salsa": (dancing.salsa, 1.8),
        "jump": (company.jump, 1.6),
        "catch": (company.catch, 1.2),
        "throw": (company.throw, 1.1),
        "follow": (travel.follow, 1.5),
        "walk_beside": (travel.walk_beside, 2),
        "hold_hands": (travel.hold_hands, 0.8),
        "link_arms": (travel.link_arms, 0.6),
        "approach": (travel.approach, 1.5),
        "step_back": (travel.step_back, 1.2),
        "walk_away": (travel.walk_away, 1.7),
        "run_away": (travel.run_away, 1.6),
        "turn_away": (travel.turn_away, 0.6),
        "circle": (travel.circle, 0.7),
    }
    | lying.KINDS
    | gestures.KINDS
    | contacts.KINDS
)

# What can be done while walking a given path.
ON_THE_WAY = (
    "watch", "talk", "argue", "laugh", "cry", "wave", "salute", "shrug", "nod", "point", "clap", "cheer", "phone",
    "check_watch", "look", "look_back", "raise_hand", "beckon", "hands_behind_back", "shiver",
)  # fmt: skip

# What may answer only one of several blows, where the network is told which.
SELECTIVE = ("duck", "dodge", "block")
