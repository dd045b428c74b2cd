import sys

from .._cli import main

raise SystemExit(main(["demo", *sys.argv[1:]]))
