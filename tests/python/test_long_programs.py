"""Programs that fork, that are interrupted, and that stay open."""

import gc
import os
import signal
import subprocess
import sys
import weakref

import numpy as np
import pytest

import jostle
from jostle._shapes import box, sheet, translation

UNIT_BOX = [[(-1, -1, -1), (1, 1, 1)]]
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

PREAMBLE = """
import os, signal, sys, threading, time, warnings
import numpy as np
import jostle
from jostle._shapes import box, sheet, translation

warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, about forking with threads

def fork():
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    else:
        signal.alarm(100)  # A child that hangs is ended.
    return child

def start_and_hold(call):
    "Starts a call on a daemon thread, and returns when that is inside the callback which the call is given."
    inside = threading.Event()
    def callback(_):
        inside.set()
        while True:
            time.sleep(0.001)
    threading.Thread(target=call, args=[callback], daemon=True).start()
    inside.wait()

def is_refused(call, *arguments):
    try:
        call(*arguments)
    except ValueError as error:
        return "forked" in str(error)
"""


def assert_runs_cleanly(program):
    done = subprocess.run(
        [sys.executable, "-c", PREAMBLE + program], capture_output=True, text=True, timeout=200, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")


@needs_fork
def test_a_child_can_use_and_drop_what_its_parent_has_used():
    assert_runs_cleanly("""
schools = [jostle.School(300, threads=3) for _ in range(3)]
for school in schools:
    school.at(0.5)
wanted = jostle.School(300, threads=1).at(1).positions
if not fork():
    del schools[0]
    assert np.array_equal(schools[0].at(1).positions, wanted)
    if not fork():
        assert np.array_equal(schools[1].at(1).positions, wanted)
    sys.exit()
assert np.array_equal(schools[0].at(1).positions, wanted)
""")


@needs_fork
def test_a_child_is_refused_only_what_another_thread_was_using():
    assert_runs_cleanly("""
scene, other, cube = jostle.Scene(), jostle.Scene(), jostle.Mesh(*box())
drag = scene.grab([scene.add(cube)])
start_and_hold(lambda callback: scene.overlaps(progress=callback))
leader = jostle.School(300, threads=2)
follower = jostle.School(2, yields_to=[leader])
start_and_hold(lambda callback: leader.at(9, callback))
def load(callback):
    other.add_on_demand([[(0, 0, 0), (1, 1, 1)]], [np.eye(4)], callback)
    other.mesh(0).points
start_and_hold(load)
shot = jostle.Shot(jostle.ShotDescription())
start_and_hold(lambda callback: shot.update(jostle.ShotDescription(shapes=([0], [cube])), callback))

if not fork():
    assert is_refused(scene.ids) and is_refused(drag.move, (1, 0, 0))
    assert is_refused(leader.at, 0) and is_refused(follower.at, 0) and is_refused(shot.checksum)
    assert is_refused(other.cast, (0.5, 5, 0.5), (0, -1, 0))
    other.remove(0)
    other.add(cube)
    assert other.cast((0, 5, 0), (0, -1, 0))
    del scene, drag, leader, follower, shot
""")


@needs_fork
def test_a_child_that_is_forked_by_a_callback_leaves_the_call():
    assert_runs_cleanly("""
school, parent = jostle.School(300, threads=2), os.getpid()
def progress(share):
    if share > 0.5:
        return not fork()
try:
    school.at(1, progress)
except jostle.Cancelled:
    assert os.getpid() == parent
except ValueError as error:
    assert os.getpid() != parent and "forked" in str(error)
""")


def test_a_program_may_exit_while_its_daemon_threads_are_in_calls():
    assert_runs_cleanly("""
class Slow:
    def __del__(self, lock=threading.Lock()):  # On Windows, time.sleep no longer works this late.
        lock.acquire()
        lock.acquire(timeout=0.15)  # Each thread asks for the interpreter meanwhile.
sys.modules["slow"] = Slow()
def short_calls(scene=jostle.Scene()):
    while True:
        scene.overlaps()
threading.Thread(target=short_calls, daemon=True).start()
threading.Thread(target=jostle.School(300, threads=2).at, args=[30000], daemon=True).start()
scene = jostle.Scene()
scene.add_on_demand([[(0, 0, 0), (1, 1, 1)]], [np.eye(4)], lambda row: scene)
start_and_hold(lambda callback: jostle.School(9).at(9, callback))
""")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no timer that signals")
def test_a_signal_stops_a_call_that_would_go_on_for_hours(scene):
    scene.put(sheet(9))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            jostle.preview(scene, (0, 1, 1), (0, 0, 0), width=8192, height=512, samples=1024)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


FLOOR = sheet(9, 100)
LONG_CALLS = {
    "Mesh": lambda scene, progress: jostle.Mesh(*FLOOR, progress),
    "add_many": lambda scene, progress: scene.add_many(scene.mesh(0), [np.eye(4)] * 9000, progress),
    "merge": lambda scene, progress: scene.merge([0], progress=progress),
    "preview": lambda scene, progress: jostle.preview(
        scene, (1, 1, 1), (0, 0, 0), width=4, progress=progress
    ),
    "PoseSet": lambda scene, progress: jostle.PoseSet(jostle.FishBody(), 40, progress),
    "set_surface": lambda scene, progress: jostle.School(1).set_surface(
        [0, 1], [FLOOR.points] * 2, FLOOR.triangles, progress
    ),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_a_long_call_reports_rising_shares_and_can_be_cancelled(scene, name):
    scene.put(FLOOR)
    with pytest.raises(jostle.Cancelled):
        LONG_CALLS[name](scene, lambda share: share < 0.3)
    assert scene.ids().tolist() == [0]
    shares = []
    LONG_CALLS[name](scene, shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1


def test_a_large_array_is_converted_in_parts_with_the_same_result():
    points = np.arange(3 * 400_000, dtype=np.float32).reshape(-1, 3)[::-1]
    triangles = np.arange(3 * 400_000.0).reshape(-1, 3) % len(points)
    mesh = jostle.Mesh(points, triangles)
    assert np.array_equal(mesh.points, points)
    assert np.array_equal(mesh.triangles, triangles)
    triangles[399_999, 1] = 0.5
    with pytest.raises(ValueError, match=r"triangles\[399999\]\[1\] is 0.5"):
        jostle.Mesh(points, triangles)


class Owner:
    """Its scene calls it back, and so holds it."""

    def __init__(self):
        self.scene = jostle.Scene()
        self.scene.add_on_demand(UNIT_BOX, [translation(0, -9, 0)], self.load)

    def load(self, _):
        return jostle.Mesh(*box())

    def listen(self, _):
        pass

    def density(self, points):
        return np.ones(len(points))


def in_another_scene(scene):
    other = jostle.Scene()
    other.add(scene.mesh(0))
    return other


HOLDERS = {
    "mesh": (lambda scene: scene.mesh(0), lambda mesh: len(mesh.triangles) == 12),
    "scene": (in_another_scene, lambda scene: scene.cast((0, 5, 0), (0, -1, 0)).distance == 4.5),
    "drag": (
        lambda scene: scene.grab([scene.add(jostle.Mesh(*box()))]),
        lambda drag: drag.move((0, -20, 0)).touched == [0],
    ),
    "school": (lambda scene: jostle.School(1, scene=scene), lambda school: len(school.at(1).ids) == 1),
    "shot": (
        lambda scene: jostle.Shot(
            jostle.ShotDescription(settings={"avoid": False}, obstacles=[(scene.mesh(0), np.eye(4))])
        ),
        lambda shot: shot.checksum(),
    ),
}


@pytest.mark.parametrize("name", HOLDERS)
def test_a_source_lives_as_long_as_it_is_needed_and_no_cycle_keeps_it(name):
    hold, use = HOLDERS[name]
    owner = Owner()
    holder = owner.holder = hold(owner.scene)
    owner = weakref.ref(owner)
    gc.collect()
    assert use(holder)
    del holder
    gc.collect()
    assert owner() is None


def test_a_source_goes_with_its_last_object():
    owner = Owner()
    scene, owner = owner.scene, weakref.ref(owner)
    assert owner() is not None
    scene.remove(0)
    assert owner() is None


def test_a_source_may_give_a_mesh_that_is_itself_on_demand(scene):
    scene.add_on_demand(UNIT_BOX, [np.eye(4)], lambda _: Owner().scene.mesh(0))
    assert scene.cast((0, 5, 0), (0, -1, 0)).distance == 4.5


def test_no_callback_outlives_its_call(scene):
    floor, owner = scene.put(sheet(9)), Owner()
    scene.strew([jostle.Mesh(*box())], [floor], 2, density=owner.density, progress=owner.listen)
    scene.resting_on([floor], owner.listen, owner.listen)
    school = jostle.School(2, scene=scene, progress=owner.listen)
    school.at(1, owner.listen)
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None
