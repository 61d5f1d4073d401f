"""Start DAR Explorer. This is `dar app`, and takes the same options."""

import sys

from dar_core.cli import main

if __name__ == "__main__":
    main(["app", *sys.argv[1:]])
