import sys

from sketchsql.cli import main

sys.exit(main())
