"""Jostle > Check Installation: tries the module inside a running Maya, and writes a report to send to us."""


def run() -> None:
    """Asks, and then returns at once. The checks go on from Maya's event loop, and a dialog ends them."""
    from .runner import start  # jostle_selftest.py imports this package before Maya has started

    start()
