"""A shot that is saved as settings gives the same take on the command line, to the bit."""

import dataclasses
import struct

import numpy as np
import pytest
from file_tools import Command
from pxr import Usd, UsdGeom

import jostle
from jostle import _shapes as shapes
from jostle._cli import school_settings, school_species, schooling

FPS = 24000 / 1001
#: Far from the origin, where floats would lose the most.
HOME = np.array([30_000.3, -20_000.7, 0.1])


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


@pytest.fixture
def baked(command, monkeypatch):
    """Bakes a settings file, and returns the command's own schools, since a bake holds only floats."""
    made = []

    def make_schools(*arguments):
        made[:] = school_species.make_schools(*arguments)
        return made

    def run(path, *words):
        monkeypatch.setattr(schooling, "make_schools", make_schools)
        command(
            "school",
            "--settings",
            path,
            "--threads",
            1,
            "--no-splashes",
            "--alone",
            "--poses",
            31,
            *words,
            "-o",
            "out.usdc",
        )
        return [one.school for one in made]

    return run


def placed(offset, turn=0):
    matrix = shapes.rotation((0.1, 0.2, 1), turn)
    matrix[:3, 3] = HOME + offset
    return matrix


def everything(**changes):
    """Uses each part of a description once, with numbers that no decimal holds."""
    random = np.random.default_rng(5)
    box, sheet = jostle.Mesh(*shapes.box()), shapes.sheet(30, 5)
    waves = HOME + sheet.points[:, [0, 2, 1]] + random.normal(0, 0.03, (3, len(sheet.points), 3))
    hero = {"size": 4 / 3, "speed": 7.1, "leaps": [31.5], "marks": ([70], [np.add(HOME, (1, 1, -0.7))])}
    description = jostle.ShotDescription(
        settings={"count": 14, "seed": 2**60 + 1, "length": 1 / 3, "leap_rate": 0.9, "circling": "clockwise"}
        | {"up": (0, 0, 1), "start": HOME - (0, 0, 0.7), "start_time": -3, "water_level": 0.1, "threads": 1},
        swell_angle=0.3,
        keys={"speed": ([0, 41], [5.1, 8.3]), "height": ([7], [1.7]), "leap_rate": ([0, 60], [0.9, -0.1])},
        target=([0, 100], HOME + random.normal((0, 0, -1), 0.4, (2, 3))),
        repellers=[jostle.Repeller([0, 50], HOME + random.normal(0, 1, (2, 3)), 0.7, False)],
        overrides={2: hero, 3: {"hidden": True, "target": ([0], [HOME - 1])}, 99: {"size": 2}},
        obstacles=[(box, placed((1.5, 0, -1), 20)), (box, placed((-1.5, 1, -1), 50))],
        moving_obstacles=[jostle.MovingObstacle(box, [0, 70], [placed((0, -4, -1)), placed((0, 4, -1), 70)])],
        surface=jostle.WaterSurface([0, 33, 90], waves, sheet.triangles),
        shapes=([20, 40], ["ball", (box, placed(0, 30) * (3, 2, 1, 1))]),
        bursts=[55],
        burst_spread=1 / 3,
        fps=FPS,
        in_body_lengths=True,
        lenient=True,
    )
    return dataclasses.replace(description, **changes)


def assert_same_take(ours, theirs):
    for name in ("positions", "orientations", "joints", "lengths", "visible"):
        assert np.array_equal(getattr(ours.at(3.5), name), getattr(theirs.at(3.5), name)), name


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"take": (np.sqrt(np.arange(9.0)), HOME + np.linspace((0, 0, -1), (3, 1, -1), 9))},
        {"path": np.add(HOME, [(0, 0, -1), (3, 0.1, -1), (1, 3, -1)]), "closed": True, "surface": None},
    ],
    ids=["locator", "live take", "path"],
)
def test_a_shot_that_uses_everything_comes_back_to_the_bit(baked, changes):
    shot = jostle.Shot(everything(**changes))
    files = jostle.save_settings("shot.toml", shot, frames=(1, 1), fps=FPS, metres_per_unit=0.3048)
    assert list(map(str, files)) == ["shot.toml", "shot.geometry"]
    assert_same_take(baked("shot.toml")[0], shot.school)
    stage = Usd.Stage.Open("out.usdc")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 0.3048)
    assert (stage.GetTimeCodesPerSecond(), stage.GetEndTimeCode()) == (FPS, 1)


def test_a_saved_obstacle_is_named_by_its_file(command):
    jostle.save_settings("shot.toml", everything(), frames=(1, 1), fps=FPS)
    report = command("school", "--settings", "shot.toml", "--poses", 31, "-o", "out.usdc")
    assert report["moving_obstacles"] == ["number 1 in shot.geometry"]


def test_times_in_seconds_are_saved_as_frames_where_that_is_exact(tmp_path):
    times = [k / 24 for k in range(200)]
    description = jostle.ShotDescription(target=(times, np.zeros((200, 3))))
    (path,) = jostle.save_settings(tmp_path / "a.toml", description, fps=24)
    assert [row[0] for row in school_settings.read(path)["target"]] == list(range(200))


def test_other_species_come_along_whatever_they_are_called(baked, tmp_path):
    names = ['thon "é"\n\\ {{x}}\x7f', "A/b", "a:B"]
    leaders = [jostle.Shot(everything(target=([0], [HOME - k - 1]))) for k in range(len(names))]
    shot = jostle.Shot(everything(yields_to=[one.school for one in leaders]))
    others = list(map(jostle.SchoolToSave, leaders, names))
    with pytest.raises(ValueError, match="yields to a school that is not among"):
        jostle.save_settings("it's #1.toml", shot, others=others[1:])
    assert not list(tmp_path.iterdir())
    files = jostle.save_settings("it's #1.toml", shot, frames=(1, 1), fps=FPS, others=others)
    assert len({file.name.lower() for file in files}) == 8
    assert [school_settings.read(file)["name"] for file in files[2::2]] == names
    for ours, theirs in zip(baked(files[0]), [*leaders, shot], strict=True):
        assert_same_take(ours, theirs.school)


def test_a_scene_adds_no_obstacle_and_must_have_the_same_space(baked, command, tmp_path):
    shot = jostle.Shot(jostle.ShotDescription(settings={"count": 9, "up": (0, 0, 1)}))
    jostle.save_settings("a.toml", shot, frames=(1, 1))

    def scene(header):
        rock = 'def Sphere "Rock" {\ndouble3 xformOp:translate = (6, 0, -2)\ndouble radius = 2\n'
        order = 'uniform token[] xformOpOrder = ["xformOp:translate"]\n}'
        (path := tmp_path / f"set{len(header)}.usda").write_text(f"#usda 1.0\n({header})\n{rock}{order}")
        return "--scene", path

    assert_same_take(baked("a.toml", *scene(""))[0], shot.school)
    among_rocks = baked("a.toml", *scene(""), "--scene-obstacles")[0]
    assert not np.allclose(among_rocks.at(3).positions, shot.school.at(3).positions)
    words = "school", "--settings", "a.toml", "-o", "b.usdc"
    assert "are for z up, but the scene" in command.refuses(*words, *scene('upAxis = "Y"'))
    assert "the scene's is 0.01" in command.refuses(*words, *scene("metersPerUnit = 0.01"))


def test_a_damaged_or_foreign_geometry_file_is_refused(command, tmp_path):
    _, geometry = jostle.save_settings("a.toml", everything())
    _, other = jostle.save_settings("b.toml", everything(obstacles=[]))
    good = geometry.read_bytes()
    version = good.index(b"\n") + 1
    for data, cause in (
        (good[:-1], "cut short"),
        (b"", "cut short"),
        (good[:500] + bytes([good[500] ^ 1]) + good[501:], "damaged"),
        (good.replace(b"\r\n", b"\n"), "damaged"),
        (good[:version] + b"\2" + good[version + 1 :], "newer Jostle"),
        (other.read_bytes(), "was not saved with these settings"),
    ):
        geometry.write_bytes(data)
        refusal = command.refuses("school", "--settings", "a.toml", "-o", "out.usdc")
        assert "a.geometry" in refusal
        assert cause in refusal
    assert not (tmp_path / "out.usdc").exists()


def test_a_geometry_file_of_version_1_means_what_it_did(baked, tmp_path):
    """The file is put together here, so that a change to the writer cannot hide a change of form."""
    box, matrix = shapes.box(), np.diag([3.0, 3, 3, 1])
    matrix[:3, 3] = 6, -2, 0
    data = b"\x89JOSTLE GEOMETRY\r\n" + struct.pack("<IQQ", 1, 1, 0)
    for array in (box.points.astype("<f8"), box.triangles.astype("<u4")):
        data += struct.pack("<Q", len(array)) + array.tobytes()
    data += matrix.tobytes() + struct.pack("<QQQ", 0, 0, 0)
    checksum = 0xCBF29CE484222325
    for byte in data:
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    (tmp_path / "a.geometry").write_bytes(data + b"%016x" % checksum)
    (tmp_path / "a.toml").write_text('count = 9\nframes = [1, 1]\ngeometry = "a.geometry"')
    description = jostle.ShotDescription(settings={"count": 9}, obstacles=[(jostle.Mesh(*box), matrix)])
    assert_same_take(baked("a.toml")[0], jostle.Shot(description).school)


def test_a_failed_save_leaves_the_earlier_one_whole(tmp_path):
    (tmp_path / "herring.glb").write_bytes(b"fish")
    school = jostle.SchoolToSave(
        everything(), settings={"fish_forward": (0, 0, 1)}, files={"fish": tmp_path / "herring.glb"}
    )
    path = jostle.save_settings(tmp_path / "a.toml", school)[0]
    settings = school_settings.read(path)
    assert (settings["fish"].read_bytes(), settings["fish_forward"]) == (b"fish", [0, 0, 1])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for changes, cause in (
        ({"files": {"fish": tmp_path / "lost.glb"}}, "cannot be read"),
        ({"settings": {"count": 3}}, "count is given twice"),
        ({"settings": {"a = 1\nb": 3}}, "no setting called"),
        ({"shot": jostle.ShotDescription(settings={"up": (1, 0, 0)})}, "up must be 0 1 0 or 0 0 1"),
    ):
        with pytest.raises(ValueError, match=cause):
            jostle.save_settings(
                path, dataclasses.replace(school, **{"shot": everything(obstacles=[])} | changes)
            )
    with pytest.raises(ValueError, match="folder is missing"):
        jostle.save_settings(tmp_path / "no" / "a.toml", school)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
