"""Run by release.py on any checkout: OUT.bvh REPEATS ACTOR.bvh PROMPT ... Prints the mean of each prompt's median."""

import statistics
import sys
import time

import moreact_core


def main(out: str, repeats: str, *pairs: str) -> None:
    model, medians = moreact_core.load(), []
    for actor, prompt in zip(pairs[::2], pairs[1::2], strict=True):
        times = []
        for seed in range(1 + int(repeats)):
            start = time.perf_counter()
            # A new wording and seed each time, so that no cache answers.
            model.react(moreact_core.read_motion(actor), f"{prompt}{'!' * seed}", seed).save(out)
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times[1:]))
    print(statistics.mean(medians))


if __name__ == "__main__":
    main(*sys.argv[1:])
