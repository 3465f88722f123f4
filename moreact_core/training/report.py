"""Progress on the terminal, curves and previews in TensorBoard, and the same figures as JSON lines."""

import json
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress
from torch.utils.tensorboard import SummaryWriter

from moreact_core.files.preview import contact_sheet
from moreact_core.motion.motion import Motion


class Report:
    def __init__(self, folder: Path, step: int) -> None:
        """Anything logged after `step`, by a run that was killed, is dropped."""
        self.name, self.log = folder.name, folder / "log.jsonl"
        lines = self.log.read_text(encoding="utf-8").splitlines(keepends=True) if self.log.exists() else []
        kept = [line for line in lines if line.endswith("\n") and json.loads(line)["step"] <= step]
        self.log.write_text("".join(kept), encoding="utf-8")
        self.board = SummaryWriter(folder, purge_step=step + 1)
        self.console = Console(markup=False, highlight=False, soft_wrap=True)
        self.bar = Progress(console=self.console, disable=not self.console.is_terminal, transient=True)
        self.task = self.bar.add_task(self.name, total=1)
        self.bar.start()

    def figures(self, split: str, step: int, done: float, values: dict[str, float]) -> None:
        for name, value in values.items():
            self.board.add_scalar(f"{split}/{name}", value, step)
        with self.log.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"split": split, "step": step, **values}) + "\n")
        self.bar.update(self.task, completed=done, description=f"{self.name}, step {step}, loss {values['loss']:.4g}")
        if split != "train" or not self.console.is_terminal:
            listed = "  ".join(f"{name} {value:.4g}" for name, value in values.items())
            self.console.print(f"{self.name} {split} step {step} ({min(done, 1):.0%})  {listed}")

    def preview(self, step: int, actor: Motion, reactor: Motion) -> None:
        sheet = contact_sheet([(f"step {step}", [actor, reactor])])
        self.board.add_image("sample", np.asarray(sheet), step, dataformats="HWC")

    def close(self) -> None:
        if self.console.is_terminal:
            self.bar.stop()
        self.board.close()
