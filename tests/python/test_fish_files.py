"""An artist's fish, read from a file with its air shape and its swim cycle."""

import numpy as np
import pytest
from file_tools import Command
from pxr import Usd, UsdGeom, UsdSkel

import jostle

FISH = jostle.fish_mesh()
#: The fish in fish space: at rest, in the air, and through one beat.
REST = FISH.points
AIR = REST * (1, 1, 3)
BEAT = [REST + REST[:, :1] ** 2 * (0, 0, sway) for sway in (0, 0.5, 0, -0.5)]


def write_fish(path, points=REST, shapes=(), frames=(), up="Z", metres=0.01):
    """The fish is 30 cm long. In a file with Z up it faces along -Y, as Blender's do."""

    def placed(rows):
        return ((rows[:, [2, 0, 1]] * (-1, -1, 1) if up == "Z" else rows) * 0.3 / metres).astype(np.float32)

    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageUpAxis(stage, up)
    UsdGeom.SetStageMetersPerUnit(stage, metres)
    UsdSkel.Root.Define(stage, "/Fish")
    mesh = UsdGeom.Mesh.Define(stage, "/Fish/Body")
    mesh.CreatePointsAttr(placed(points))
    mesh.CreateFaceVertexCountsAttr([3] * len(FISH.triangles))
    mesh.CreateFaceVertexIndicesAttr(FISH.triangles.ravel().tolist())
    for frame, bent in enumerate(frames):
        mesh.GetPointsAttr().Set(placed(bent), frame)
    for name, bent in dict(shapes).items():
        shape = UsdSkel.BlendShape.Define(stage, f"/Fish/Body/{name}")
        shape.CreateOffsetsAttr(placed(bent - points))
        binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
        binding.CreateBlendShapesAttr(list(dict(shapes)))
        binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath())
    stage.Save()
    return path


def assert_has(look, *targets):
    np.testing.assert_allclose(look.parts[0].points, REST, atol=1e-5)
    np.testing.assert_allclose(look.body.morph_targets(), np.reshape(targets, (-1, *REST.shape)), atol=1e-5)


def test_a_fish_stands_on_its_own_up_axis_and_finds_its_air_shape(tmp_path):
    path = write_fish(tmp_path / "fish.usdc", shapes={"Puff": 1.1 * REST, "AIR": AIR})
    assert_has(jostle.read_fish(path), AIR)
    assert_has(jostle.read_fish(path, (0, -1, 0), air="Puff"), 1.1 * REST)
    assert_has(jostle.read_fish(path, air=""))
    belly_up = jostle.read_fish(path, (0, -1, 0), (0, 0, -1)).parts[0].points
    np.testing.assert_allclose(belly_up, REST * (1, -1, -1), atol=1e-5)
    other = write_fish(tmp_path / "air.usdc", REST * (1, 1, 2), up="Y", metres=1)
    plain = write_fish(tmp_path / "plain.usdc", up="Y")
    assert_has(jostle.read_fish(plain, air_file=other), REST * (1, 1, 2))


def test_a_cycle_comes_from_the_animation_or_from_blend_shapes(tmp_path):
    keyed = write_fish(tmp_path / "keyed.usdc", frames=[*BEAT, REST, 2 * REST])
    assert_has(jostle.read_fish(keyed))
    assert_has(jostle.read_fish(keyed, cycle=jostle.Cycle(span=(0, 4), steps=4)), *BEAT)
    shaped = write_fish(tmp_path / "shaped.usdc", shapes={f"Swim{k:02}": BEAT[k] for k in (2, 0, 3, 1)})
    assert_has(jostle.read_fish(shaped), *BEAT)
    assert_has(jostle.read_fish(shaped, cycle=False))


def test_a_settings_file_gives_the_air_shape_and_the_cycle(capfd, tmp_path):
    write_fish(tmp_path / "keyed.usdc", frames=[*BEAT, REST])
    write_fish(tmp_path / "air.usdc", AIR)
    (tmp_path / "school.toml").write_text(
        'count = 1\nframes = [1, 1]\nskinned = true\nsplashes = false\nfish = "keyed.usdc"\n'
        'fish_air_file = "air.usdc"\nfish_cycle_span = [0, 4]\nfish_cycle_steps = 4\n'
    )
    report = Command(capfd)("school", "--settings", tmp_path / "school.toml", "-o", tmp_path / "a.usdc")
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    shapes = [prim.GetAttribute("offsets").Get() for prim in stage.Traverse() if prim.IsA(UsdSkel.BlendShape)]
    np.testing.assert_allclose(REST + shapes, [AIR, *BEAT], atol=1e-5)
    assert not any("scaled" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"air": "Wings"}, "no blend shape called 'Wings'; it has Air"),
        ({"air": "Air", "air_file": "fish.usdc"}, "only one"),
        ({"air_file": "dot.obj"}, f"3 points, but must have the fish's {len(REST)}"),
        ({"air_file": "huge.usdc"}, "same units"),
        ({"cycle": True}, "fish.usdc"),
        ({"cycle": jostle.Cycle(steps=10**9)}, "from 2 to 256"),
        ({"cycle": jostle.Cycle(span=(3, 3))}, "must end after it begins"),
    ],
)
def test_a_fault_is_named(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    write_fish(tmp_path / "huge.usdc", 100 * AIR)
    (tmp_path / "dot.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match=cause):
        jostle.read_fish(write_fish(tmp_path / "fish.usdc", shapes={"Air": AIR}), **options)
