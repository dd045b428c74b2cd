"""Threads, memory, and input beyond the limits. What could hang or exhaust memory runs in a child process."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jostle._shapes import box, rock, sheet, translation

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")

PRELUDE = """
import numpy as np, jostle
from jostle._shapes import box, rock, sheet, translation
scene, cube = jostle.Scene(), jostle.Mesh(*box())
"""


def output_of(program):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_one_thread_drags_while_another_edits_and_reads(scene):
    scene.put(sheet(40, 30))
    prop = scene.put(rock(0.5, 16), 0, 2, 0)
    points = scene.mesh(prop).points

    def drag():
        lowest = np.inf
        for gesture in range(40):
            with scene.grab(prop) as held:
                for k in range(10):
                    held.move((np.sin(gesture + k), -3, np.cos(k)))
                    lowest = min(lowest, scene.position(prop)[1] + points[:, 1].min())
                held.cancel()
        return lowest

    def edit():
        for k in range(400):
            item = scene.put(box(), 10, 0.5, 0)
            scene.set_matrix(item, translation(12, 0.5, k % 5))
            assert scene.position(prop)[1] > 0
            scene.remove(item)

    with ThreadPoolExecutor(2) as pool:
        dragging, editing = pool.submit(drag), pool.submit(edit)
        assert 0 < dragging.result() < 1e-3
        editing.result()
    assert list(scene.ids()) == [0, prop]
    scene.assert_at(prop, 0, 2, 0, within=0)


def test_two_threads_share_one_drag_and_one_new_mesh(scene):
    scene.put(sheet(40, 100))
    cube = scene.put(box(), 0, 2, 0)
    with scene.grab(cube, time_budget=1e-5) as drag, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda k: drag.move((k % 7, -5, k % 3)), range(300)))
        drag.set_time_budget(None)
        drag.move((1, -5, 1))
    scene.assert_at(cube, 1, 0.5, 1)


def test_dropping_a_drag_does_not_freeze_a_thread_that_needs_python():
    assert output_of("""
        import threading, time
        inside = threading.Event()
        def source(k):
            inside.set()
            time.sleep(0.2)
            return cube
        scene.add_on_demand([[(-1, -1, -1), (1, 1, 1)]] * 2, [np.eye(4)] * 2, source)
        forgotten = scene.grab(scene.add(cube, translation(9, 0, 0)))
        thread = threading.Thread(target=scene.overlaps)
        thread.start()
        inside.wait()
        del forgotten
        thread.join()
        print(scene.grab(0).is_open)
    """) == ["True"]


def test_a_callback_that_calls_its_scene_is_refused_and_the_drag_goes_on():
    assert output_of("""
        asked = []
        def source(k):
            asked.append(k)
            return scene.mesh(mover) if len(asked) == 1 else cube
        scene.add_on_demand([[(-1, -1, -1), (1, 1, 1)]], [np.eye(4)], source)
        mover = scene.add(cube, translation(5, 0, 0))
        with scene.grab(mover) as drag:
            try:
                drag.move((-9, 0, 0))
            except ValueError as error:
                print(error)
            print(drag.move((-9, 0, 0)).status, round(scene.matrix(mover)[0, 3], 3))
    """) == ["a callback must not call the scene that is calling it", "blocked 1.0"]


@pytest.mark.parametrize("budget", [None, 0.008])
def test_a_source_that_reads_its_own_mesh_is_refused_and_the_drag_goes_on(budget):
    assert output_of(f"""
        def source(k):
            return own.pop().points if own else cube
        (wall,) = scene.add_on_demand([[(-1, -1, -1), (1, 1, 1)]], [np.eye(4)], source)
        own = [scene.mesh(wall)]
        with scene.grab(scene.add(cube, translation(5, 0, 0)), time_budget={budget}) as drag:
            for _ in range(2):
                try:
                    while (status := drag.move((-9, 0, 0)).status) == "unfinished":
                        pass
                    print(status)
                except ValueError as error:
                    print(error)
    """) == ["a callback must not call the mesh that is calling it", "blocked"]


@linux_only
def test_ten_thousand_gestures_leak_nothing():
    (growth,) = output_of("""
        import ctypes, gc, sys
        class Heap(ctypes.Structure):
            _fields_ = [("counts", ctypes.c_size_t * 10)]
        heap = ctypes.CDLL(None).mallinfo2
        heap.restype = Heap
        def used():
            gc.collect()
            counts = heap().counts
            return counts[4] + counts[7] + 16 * sys.getallocatedblocks()
        scene.add(jostle.Mesh(*sheet(20)))
        prop, loose = scene.add(cube, translation(0, 0.5, 0)), scene.add(cube, translation(1.2, 0.5, 0))
        def gestures(count):
            for k in range(count):
                budget = 1e-12 if k % 3 == 0 else None  # these are abandoned in mid-solve
                with scene.grab(prop, push=[loose], record=k % 2, time_budget=budget) as drag:
                    drag.move((0.3, -1, 0))
                    drag.rotate((0, 1, 0), 0.01) if k % 5 == 0 else drag.scale(0.9)
                    drag.cancel()
                if k % 100 == 1:
                    jostle.replay(drag.recording())
        gestures(500)
        before = used()
        gestures(10000)
        print(used() - before)
    """)
    assert int(growth) < 40000  # half of the least that one lost allocation a gesture would give


@linux_only
def test_input_beyond_the_limits_is_refused_under_a_memory_cap():
    assert output_of("""
        import resource
        pages = int(open("/proc/self/statm").read().split()[0])
        cap = pages * resource.getpagesize() + 2**28
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        def many(row, count):
            return np.broadcast_to(row, (count, *np.shape(row)))
        with scene.grab(scene.add(cube), record=True) as drag:
            data = drag.recording()
        for call in [
            lambda: jostle.Mesh(many([0, 0, 0], 10**10), []),
            lambda: jostle.Mesh([[0, 0, 0]], many([0, 0, 0], 2**28)),
            lambda: scene.add_many(cube, many(np.eye(4), 10**9)),
            lambda: scene.grab(range(10**12)),
            lambda: jostle.replay(data[:37] + b"\\xff" * 4 + data[41:]),
            lambda: scene.add_many(cube, many(np.eye(4), 10**6)),
        ]:
            try:
                call()
            except ValueError as error:
                print(str(error).split(":")[0])
            except MemoryError:
                print("out of memory, with", len(scene.ids()), "object")
    """) == [
        "points has 10000000000 rows; the limit is 805306365",
        "triangles has 268435456 rows; the limit is 268435455",
        "matrices has 1000000000 rows; the limit is 536870912",
        "ids has 1000000000000 rows; the limit is 536870912",
        "the recording is cut short",
        "out of memory, with 1 object",
    ]
