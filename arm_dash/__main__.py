"""`python -m arm_dash`, for where the `arm-dash` script is not on PATH."""

import sys

from arm_dash.cli import main

if __name__ == "__main__":
    sys.exit(main())
