"""Train a model or an evaluator, as `moreact train` does.

python train/train.py train/interhuman/moreact.yaml --data data/interhuman --out runs/paper
torchrun --nproc-per-node 2 train/train.py paper --data data/interhuman --out runs/paper --set fit.batch=64
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # this checkout's library, installed or not
    from moreact_core.cli.main import run_script
    from moreact_core.cli.train import train

    run_script(train)
