"""python3 -m nsift_dask"""

import sys

from nsift_dask.cli import main

if __name__ == "__main__":
    sys.exit(main())
