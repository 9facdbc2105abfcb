import gc
import os


def start() -> None:
    # Most commands are over in a moment, of which these three would take a quarter.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)

    from gate.cli import main

    try:
        main(prog_name="gate")
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
