"""Starts the `jostle` command."""

import sys

from ._stopping import ending_at_once


def main() -> int:
    """Ctrl-C may also come while the command's libraries are loading, which takes about a second."""
    with ending_at_once():
        from . import _cli
    return _cli.main()


if __name__ == "__main__":
    sys.exit(main())
