"""Times default runs in whichever release of the package is on the path, a line in and a line out for each."""

import sys
import time

from dar_core import Reasoner, SemanticMap, Settings


def main() -> None:
    """A line is a map's file, a target and a precision, with tabs between. The answer is seconds."""
    reasoners = {"bfloat16": Reasoner.load(), "float32": Reasoner.load()}
    reasoners["float32"].network.float()
    for line in sys.stdin:
        path, target, precision = line.rstrip("\n").split("\t")
        reasoner = reasoners[precision]
        seen = reasoner.padded(SemanticMap.load(path), Settings())[0]
        start = time.perf_counter()
        reasoner.reason(seen, target)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
