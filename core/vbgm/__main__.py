"""``python -m vbgm``."""

import sys

from vbgm.cli.main import main

sys.exit(main())
