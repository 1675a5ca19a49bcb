"""Lightning's TensorBoard logger, for a run that has several stages."""

from pathlib import Path

from pytorch_lightning.loggers import TensorBoardLogger


class StagedTensorBoardLogger(TensorBoardLogger):
    """Keeps each stage's events.

    tensorboardX names an event file after the current second, so a stage that starts within a
    second of the last one would overwrite its file.
    """

    def finalize(self, status: str) -> None:
        super().finalize(status)
        files = list(Path(self.log_dir).glob("events.out.tfevents.*"))
        for file in files:
            if not file.suffix.startswith(".stage"):
                file.rename(f"{file}.stage{len(files)}")
