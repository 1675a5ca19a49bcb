"""Score a saved model: `python evaluate.py data.path=FILE model.path=FOLDER output=FOLDER`."""

from undershare.cli.launch import run

if __name__ == "__main__":
    run("evaluate")
