"""Which epoch a pass takes, and resuming one."""

import json
import subprocess
from itertools import islice

import pytest
from common import BACKGROUNDS, DIGITS, PACKAGE, marks, small
from mnist_overlay import Loader

EPOCHS = [marks(small().epoch(epoch)) for epoch in range(4)]


def restored(state, **settings):
    loader = small(**settings)
    loader.load_state_dict(json.loads(json.dumps(state)))
    return loader


def after(batches):
    loader = small()
    marks(islice(loader, batches))
    return loader.state_dict()


def test_each_pass_is_the_next_epoch():
    loader = small()
    assert [marks(loader) for _ in range(4)] == EPOCHS
    assert len({mark for epoch in EPOCHS for mark in epoch}) == 200
    assert (loader.next_epoch, loader.stats().batches) == (4, 16)


def test_a_pass_after_a_break_is_a_whole_new_epoch():
    loader = small()
    for _ in loader:
        break
    assert marks(loader) == EPOCHS[1]


@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize("shard", [None, (0, 3), (2, 3)])
@pytest.mark.parametrize("count", [48, 49, 100])
def test_len_is_the_number_of_batches(count, shard, drop_last):
    loader = small(count, shard=shard, drop_last=drop_last)
    assert len(loader) == sum(1 for _ in loader)
    assert loader.samples_per_epoch == len(marks(loader))


def test_making_an_iterator_or_peeking_uses_no_epoch_up():
    loader = small()
    iter(loader), next(loader.epoch(2)), loader.preview(), len(loader), loader.state_dict()
    assert marks(loader) == EPOCHS[0]


def test_the_epoch_is_chosen_at_the_first_batch():
    loader = small()
    batches = iter(loader)
    loader.sampler.set_epoch(2)
    assert [marks(batches), marks(batches), marks(loader)] == [EPOCHS[2], [], EPOCHS[3]]


def test_two_passes_at_once_take_two_epochs_and_the_state_follows_the_later():
    loader = small()
    first, second = iter(loader), iter(loader)
    assert (
        marks([next(first), next(second), next(first)]) == EPOCHS[0][:16] + EPOCHS[1][:16] + EPOCHS[0][16:32]
    )
    assert marks(restored(loader.state_dict())) == EPOCHS[1][16:]


def test_validation_is_always_epoch_0_unshuffled():
    loader = small()
    validation, expected = loader.validation(), marks(small(shuffle=False))
    for epoch in range(3):
        validation.sampler.set_epoch(epoch)
        assert marks(validation) == expected
    assert sorted(expected) == sorted(marks(loader))


@pytest.mark.parametrize("batches", range(4))
def test_a_state_resumes_after_the_batches_handed_over(batches):
    loader = restored(after(batches), batch_size=7, workers=1)
    assert loader.state_dict() == after(batches)
    assert [marks(loader), marks(loader)] == [EPOCHS[0][16 * batches :], EPOCHS[1]]


@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize("reaches_stop_iteration", [False, True])
def test_a_state_at_an_epochs_end_resumes_with_the_whole_next_one(reaches_stop_iteration, drop_last):
    loader = small(drop_last=drop_last)
    marks(islice(loader, len(loader) + reaches_stop_iteration))
    resumed = restored(loader.state_dict(), drop_last=drop_last)
    assert resumed.next_epoch == 1
    assert marks(resumed) == marks(loader) == EPOCHS[1][: 48 if drop_last else 50]


def test_set_epoch_keeps_a_restored_position_only_within_that_epoch():
    for batches, epoch, expected in (2, 0, EPOCHS[0][32:]), (2, 1, EPOCHS[1]), (4, 0, []), (4, 1, EPOCHS[1]):
        loader = restored(after(batches))
        loader.set_epoch(epoch)
        assert marks(loader) == expected
        loader.set_epoch(epoch)
        assert marks(loader) == EPOCHS[epoch]


def test_a_state_after_set_epoch_is_that_epochs_start():
    loader = small()
    next(iter(loader))
    loader.set_epoch(3)
    assert marks(restored(loader.state_dict())) == EPOCHS[3]


def test_ranks_share_a_state_and_may_resume_as_one():
    ranks = [small(shard=(rank, 2), batch_size=8) for rank in range(2)]
    assert marks(next(iter(rank)) for rank in ranks) == EPOCHS[0][:16]
    assert ranks[0].state_dict() == ranks[1].state_dict() == after(1)


def test_another_streams_state_or_a_damaged_one_is_refused_and_changes_nothing():
    loader = small()
    for state, reason in [
        (small(seed=1).state_dict(), 'seed was "1", and is now "0"'),
        ({**after(1), "position": 3}, "damaged"),
        ({}, "damaged"),
    ]:
        with pytest.raises(ValueError, match=reason):
            loader.load_state_dict(state)
    assert marks(loader) == EPOCHS[0]


def test_a_launcher_without_a_process_group_is_an_error_that_asks_for_shard(monkeypatch):
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    loader = small()
    for use in len, list:
        with pytest.raises(ValueError, match=r"2 ranks.*shard=\(rank, world_size\)"):
            use(loader)
    assert marks(small(shard=(0, 1))) == EPOCHS[0]


def test_the_bytes_equal_rusts_and_a_checkpoint_passes_both_ways():
    aligned = 0.9856906946328695  # a hasty parser reads the number next to it
    recipe = f"seed = {2**63 - 1}\nsigma = [0, 0.1]\nrotate = [-30, 30]\naligned = {aligned}"

    def in_rust(*checkpoint):
        cargo = ["cargo", "run", "--quiet", "--release", "--locked", "--example", "rust_side"]
        output = subprocess.check_output([*cargo, "--", recipe, *checkpoint], cwd=PACKAGE)
        line, pixels = output.split(b"\n", 1)
        return line.decode(), pixels

    settings = {"seed": 2**63 - 1, "sigma": (0, 0.1), "rotate": (-30, 30), "aligned": aligned}
    loader = Loader(DIGITS, BACKGROUNDS, batch_size=100, **settings)
    expected = [batch.images.tobytes() for batch in loader.epoch(3)]
    checkpoint, first = in_rust()
    loader.load_state_dict(checkpoint)
    second = next(iter(loader)).images.tobytes()
    _, third = in_rust(json.dumps(loader.state_dict()))
    assert [first, second, third] == expected[:3]
