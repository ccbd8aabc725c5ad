import sys

from dualgraph.experiment.command import main

sys.exit(main())
