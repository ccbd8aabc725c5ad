import sys

from dualgraph.plot.command import main

sys.exit(main())
