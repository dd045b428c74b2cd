"""The four joints of a baked fish, and the skin weights that follow the engine's own bending."""

#: In the engine's order: the name, the index of the parent, and the place along X from it, in lengths.
JOINTS = (("Head", 1, 0.25), ("UpperBody", None, 0.0), ("LowerBody", 1, 0.0), ("Tail", 2, -0.25))


def weights(x: float) -> list[float]:
    """For a point this far along a fish of length 1. They blend from the middle of one part to the next."""
    place = min(max(1.5 - 4 * x, 0.0), 3.0)
    return [max(0.0, 1 - abs(place - joint)) for joint in range(len(JOINTS))]
