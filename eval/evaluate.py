"""Measure a model on held-out pairs, as `moreact eval` does. `moreact table` runs the YAML files beside this one.

python eval/evaluate.py --data data/cmu
python eval/evaluate.py --data data/interhuman --evaluator interclip.ckpt --model runs/paper
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # this checkout's library, installed or not
    from moreact_core.cli.eval import evaluate
    from moreact_core.cli.main import run_script

    run_script(evaluate)
