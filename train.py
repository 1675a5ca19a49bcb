"""Train a model: `python train.py data.path=FILE output=FOLDER`."""

from undershare.cli.launch import run

if __name__ == "__main__":
    run("train")
