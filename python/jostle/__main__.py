"""Starts the `jostle` command."""

import sys

INTERRUPTED = 130


def main() -> int:
    """Ctrl-C may also come while the command's libraries are loading, which takes about a second."""
    try:
        from . import _cli
    except KeyboardInterrupt:
        return interrupted()
    return _cli.main()


def interrupted() -> int:
    print("jostle: interrupted", file=sys.stderr)
    return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
