"""A command run by `serve`, which ends with all its own children when `serve` does, however that ends.

Only `serve` holds the other end of its standard input, so the end of input means that `serve` is gone.
"""

import os
import signal
import threading

from speakscore.cli.main import main


def _follow_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_follow_parent, args=[os.dup(0)], name="lifeline", daemon=True).start()
    main()
