import numpy as np
import pytest

import jostle
from jostle import _shapes as shapes


class Set(jostle.Scene):
    """A scene that takes generated shapes, and reads back positions."""

    def put(self, shape, *position, turn=None):
        matrix = shapes.translation(*position or (0, 0, 0))
        return self.add(jostle.Mesh(*shape), matrix if turn is None else matrix @ turn)

    def position(self, id):
        return self.matrix(id)[:3, 3]

    def soup(self, id):
        """The object's triangles in the world, as the judges in tests.support.heaps take them."""
        mesh, matrix = self.mesh(id), self.matrix(id)
        return (mesh.points @ matrix[:3, :3].T + matrix[:3, 3])[mesh.triangles]

    def assert_at(self, id, *position, within=6e-4):
        np.testing.assert_allclose(self.position(id), position, rtol=0, atol=within)


@pytest.fixture
def scene():
    return Set()
