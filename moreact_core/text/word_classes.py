"""Classes of verbs and nouns that the grammar depends on. They decide how words group, never which motion is made."""

from moreact_core.text.grammar import word_set

TRAVEL = word_set(
    "walk run jog sprint dash rush hurry race dart bolt flee escape leave exit depart retreat withdraw advance "
    "approach charge chase follow circle orbit pace march stroll stride strut saunter amble wander roam trudge plod "
    "limp hobble shuffle shamble waddle sneak creep tiptoe prowl slink skulk crawl skip gallop trot prance scurry "
    "scamper scuttle storm stalk swagger sidle edge inch back backpedal sidestep strafe step move go come head travel "
    "stagger stumble lumber moonwalk zigzag skate slide glide scoot proceed"
)
# Each posture that lasts, and the words for being in it.
POSTURES = {
    "sit": "sitting",
    "kneel": "kneeling",
    "crouch": "crouching",
    "squat": "squatting",
    "lie": "lying down",
    "lay": "lying down",
}
YIELDING = word_set(
    "fall collapse crumple topple tumble drop slump stagger stumble reel recoil lurch totter teeter wobble double "
    "buckle sprawl crash keel die faint"
)
DEFENCES = word_set("duck dodge block parry deflect evade avoid weave slip sidestep flinch fend")
ATTACKS = word_set(
    "punch kick jab uppercut strike hit slap smack push shove swing attack stab slash lunge elbow knee headbutt whack "
    "counter knock tackle"
)
LEAPS = word_set("jump hop leap bounce bound spring dive lunge roll somersault cartwheel flip")
LEANS = word_set("lean bend sway tilt tip rock arch bow stoop shift")
TURNS = word_set("turn spin twirl whirl pivot swivel rotate twist pirouette veer curve look glance face peer gaze peek")
WHOLE_BODY = TRAVEL | YIELDING | LEAPS | LEANS | POSTURES.keys() | word_set("dance spin twirl turn rise duck dodge")
# Done with the arms or head alone, so that the legs are free for something else.
GESTURES = word_set(
    "wave clap applaud point salute shrug nod beckon gesture gesticulate signal cheer talk chat shout yell argue rant "
    "laugh giggle cry sob weep cough sneeze yawn drink sip eat smoke read text type write look glance stare scratch "
    "wipe rub pray beg plead punch jab block juggle flail flex conduct drum strum sing phone dial surrender"
)
TOUCHES = word_set(
    "hug embrace kiss pat tap touch comfort console grab grasp grip clasp take hold pull tug drag help lift shake "
    "high-five five bump give hand put place rest lay push shove squeeze whisper massage rub link greet wrap catch "
    "accept slap"
)
# Each time that one is done, it has a single peak.
COUNTABLE = ATTACKS | DEFENCES | word_set("jump hop leap bow")
BRIEF = COUNTABLE | word_set("nod shrug turn spin stop halt pause hesitate freeze look glance point step stamp stomp")
LOOKING_ON = word_set("watch wait stare listen observe look pause rest relax")
# A skeleton cannot show these.
UNSEEN = word_set(
    "smile grin smirk frown scowl grimace blink wink blush say sigh gasp grunt groan mutter notice see hear"
)

FISTS = word_set("punch jab hook cross uppercut haymaker fist slap swing")
FEET = word_set("kick roundhouse")
BLOWS = FISTS | FEET | word_set("blow strike hit attack push shove stab slash")
ARMS = word_set("hand hands arm arms fist fists wrist elbow forearm palm palms finger fingers thumb thumbs")
LEGS = word_set("leg legs foot feet knee knees heel ankle toe")
OTHER_PERSON = word_set("him her them me us actor attacker opponent partner friend person man woman other someone b")
NUMBERS = {
    word: number
    for number, words in enumerate(["one a an", "two couple", "three few several", "four", "five", "six"], 1)
    for word in words.split()
} | {"seven": 7, "eight": 8, "nine": 9, "ten": 10}
