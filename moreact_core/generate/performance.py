"""From the user's words to the actions of a take."""

from moreact_core.generate.conditioning import Action
from moreact_core.generate.controls import Controls
from moreact_core.generate.networks import Networks
from moreact_core.generate.take import Options, make_take
from moreact_core.motion.motion import Motion


def perform(networks: Networks, actor: Motion, text: str, controls: Controls, options: Options) -> Motion:
    actions = [Action(words) for words in (text, *(prompt.text for prompt in controls.prompts))]
    return make_take(networks, actor, actions, controls, options)
