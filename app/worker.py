"""A worker of a run, where processes cannot be forked. It scores what it is sent, until its input closes."""

import os
import signal
import sys
from contextlib import suppress

from summlens import startup


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the answers
    with startup.uncollected():
        from summlens.pipeline.running.forks import serve
        from summlens.pipeline.running.spawns import Pipe

    with suppress(EOFError, OSError):
        pipe = Pipe(sys.stdin.buffer, answers)
        settings = pipe.recv()
        if not settings.spacy_model:  # a trained pipeline may run on torch
            startup.import_lightly()
        from summlens.pipeline.scoring.scorer import Scorer

        score = Scorer.from_settings(settings).tables
        pipe.send("ready")
        serve(score, pipe)
    os._exit(0)  # nobody is left to read an answer that is still buffered


if __name__ == "__main__":
    main()
