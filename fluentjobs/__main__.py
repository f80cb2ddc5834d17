"""`python -m fluentjobs`."""

import sys

from fluentjobs.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
