"""The `facevote` command, as a child of the demo. It ends when the demo does, however that ends."""

import os
import sys
import threading

from facevote.cli.main import main


def _end_with_the_demo() -> None:
    """The demo holds the other end of the standard input, and writes nothing to it."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # a demo door has no lock to shut, and nothing that it stores is kept


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_demo, daemon=True).start()
    main()
