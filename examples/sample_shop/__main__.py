"""Fills a server with the sample shop, and runs its console: RECO REDIS_PORT LISTEN."""

import subprocess
import sys
from contextlib import suppress

from .filling import fill
from .pictures import serving_pictures

reco, port, listen = sys.argv[1:]
with suppress(KeyboardInterrupt), serving_pictures() as pictures:
    fill(reco, int(port), pictures)
    sys.exit(subprocess.call([reco, "--redis-port", port, "ui", "--listen", listen]))
