"""Threads, signals, pickles, forks and the interpreter's exit."""

import copy
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from itertools import islice

import pytest
import torch
from common import marks, program, run, small

# One worker needs some tenths of a second for a batch of these.
SLOW = {"size": 256, "blur": 8, "dtype": "uint8", "batch_size": 500, "epoch_len": 100_000, "workers": 1}


def test_a_loader_pickles_and_copies_with_its_place():
    loader = small(framework="torch")
    marks(loader), marks(islice(loader, 2))
    for twin in pickle.loads(pickle.dumps(loader)), copy.deepcopy(loader), copy.copy(loader):
        assert twin.state_dict() == loader.state_dict()
        assert marks(twin) == marks(loader.epoch(2))
    loader.load_state_dict(loader.state_dict())
    assert marks(pickle.loads(pickle.dumps(loader))) == marks(loader) == marks(loader.epoch(1))[32:]


def test_a_spawned_process_gets_the_same_batches():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(marks, [small()]).get(120) == marks(small())


def test_a_loader_and_its_pass_go_on_in_both_halves_of_a_fork():
    loader = small(1000, prefetch=2)
    expected = marks(loader.epoch(0))[16:] + marks(loader.epoch(1))
    batches = iter(loader)
    next(batches)

    def go_on():
        assert marks(batches) + marks(loader) == expected
        assert loader.state_dict()["epoch"] == 1

    child = multiprocessing.get_context("fork").Process(target=go_on, daemon=True)
    child.start()
    go_on()
    child.join(120)
    assert child.exitcode == 0


def test_it_runs_beside_a_torch_data_loader_which_forks():
    loader = small(framework="torch")
    theirs = torch.utils.data.DataLoader(range(5), num_workers=2, multiprocessing_context="fork", timeout=120)
    for epoch in range(3):
        pairs = list(zip(loader, theirs, strict=False))
        assert marks(ours for ours, _ in pairs) == marks(small().epoch(epoch))
        assert [int(number) for _, number in pairs] == [0, 1, 2, 3]


def test_ctrl_c_ends_a_wait_and_loses_nothing():
    loader = small(**SLOW)
    batches = iter(loader)
    # This thread can only send the signal if the waiting one has released the GIL.
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    assert (loader.stats().batches, loader.next_epoch) == (0, 0)
    assert next(batches).samples["position"][0] == 0

    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    assert loader.stats().batches == 1
    assert next(batches).samples["position"][0] == 500


def test_ctrl_c_while_a_batch_is_finished_keeps_that_batch():
    # Without workers the signal is always seen only once the batch is made.
    loader = small(**SLOW | {"workers": 0})
    batches = iter(loader)
    next(batches)
    state = loader.state_dict()
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    assert loader.state_dict() == state
    assert [next(batches).samples["position"][0] for _ in range(2)] == [500, 1000]


def test_ctrl_c_ends_an_export_which_leaves_no_set(tmp_path):
    def has_data():
        return any("data.npy" in files for _, _, files in os.walk(tmp_path))

    threading.Thread(target=lambda: eventually(has_data) and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        small(**SLOW | {"batch_size": 2, "epoch_len": 5000}).export(tmp_path)
    assert eventually(lambda: not has_data())


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds()


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_dropping_a_loader_ends_its_threads_without_the_garbage_collector():
    code = """
        import gc, os, time
        gc.disable()
        threads = lambda: len(os.listdir("/proc/self/task"))
        loader = small(workers=30)
        batches = iter(loader)
        kept, before = next(batches), threads()
        del loader, batches
        time.sleep(0.2)
        print(before - threads())
    """
    assert int(run(*program(code))) >= 30


def test_the_interpreter_exits_while_workers_and_a_daemon_thread_are_busy():
    code = f"""
        import threading
        batches = iter(small(**{SLOW | {"batch_size": 50, "prefetch": 20}}))
        kept = next(batches)
        loader, has_begun = small(epoch_len=10**12), threading.Event()
        threading.Thread(target=lambda: any(has_begun.set() for _ in loader), daemon=True).start()
        has_begun.wait()
        print("done")
    """
    assert run(*program(code)) == "done\n"
