import gc
import os


def start() -> None:
    # Most commands are over in a moment, of which idle BLAS threads and the collector took a fifth.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)

    from gate.cli import main

    try:
        main(prog_name="gate")
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
