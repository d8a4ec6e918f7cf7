"""Lightning, torchrun and Accelerate, for real."""

import json
import os
import socket
import sys
from itertools import chain

import pytest
import torch
from common import PACKAGE, marks, run, small
from lightning.pytorch.callbacks import ModelCheckpoint
from recorder import Recorder, trainer

EPOCHS = [marks(small().epoch(epoch)) for epoch in range(3)]
VALIDATION = marks(small(shuffle=False))
# It meets through a file, and so opens no port.
TORCHRUN = """-m torch.distributed.run --nproc-per-node 2 --local-addr 127.0.0.1
    --rdzv-backend c10d --rdzv-conf store_type=file --rdzv-endpoint"""


def fit(folder, checkpoint=None, **options):
    model, loader = Recorder(), small(framework="torch")
    trainer(folder, **options).fit(model, loader, loader.validation(), ckpt_path=checkpoint)
    return model


def test_lightning_loses_no_epoch_and_always_validates_on_the_same_pictures(tmp_path):
    model = fit(tmp_path)
    assert model.epochs == EPOCHS
    assert model.validations == [VALIDATION[:32]] + 3 * [VALIDATION]


@pytest.mark.parametrize("limit", [4, 3])
@pytest.mark.parametrize(
    "when",
    [{"every_n_train_steps": 1}, {"save_on_train_epoch_end": True}, {"save_on_train_epoch_end": False}],
)
def test_lightning_resumes_exactly_from_each_of_its_checkpoints(tmp_path, when, limit):
    saver = ModelCheckpoint(tmp_path / "saved", "{step}", save_top_k=-1, **when)
    epochs = fit(tmp_path, callbacks=[saver], limit_train_batches=limit).epochs
    assert epochs == [epoch[: 16 * limit] for epoch in EPOCHS]
    checkpoints = list((tmp_path / "saved").iterdir())
    assert len(checkpoints) >= 3
    for checkpoint in checkpoints:
        epoch, step = divmod(torch.load(checkpoint, weights_only=True)["global_step"], limit)
        resumed = fit(tmp_path, checkpoint, limit_train_batches=limit, enable_checkpointing=False)
        assert [*chain(*resumed.epochs)] == [*chain(*epochs[epoch:])][16 * step :], checkpoint.name


def test_lightning_predicts_in_its_own_precision_with_the_samples_kept(tmp_path):
    outputs = trainer(tmp_path, precision="64-true").predict(
        Recorder(), small(framework="torch").validation()
    )
    assert outputs[1] == (torch.float64, list(range(16, 32)))


@pytest.mark.parametrize("tool", ["ddp", "ddp_spawn", "torch", "accelerate"])
def test_every_rank_gets_its_own_share_and_every_epoch_is_new(tmp_path, tool):
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = torch.distributed.TCPStore("127.0.0.1", port, is_master=True, master_listen_fd=listener.detach())
    variables = {"STORE_PORT": str(store.port), "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [PACKAGE / "tests/ranks.py", tool, tmp_path]
    if not tool.startswith("ddp"):
        command = [*TORCHRUN.split(), tmp_path / "meeting", *command]
        variables["TORCH_DISABLE_SHARE_RDZV_TCP_STORE"] = "1"
    run(sys.executable, *command, env=os.environ | variables, cwd=tmp_path)

    ranks = [json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2)]
    for epoch, whole in enumerate(EPOCHS):
        shares = [rank["epochs"][epoch] for rank in ranks]
        assert len(shares[0]) == len(shares[1]) and sorted(shares[0] + shares[1]) == sorted(whole)
    if tool.startswith("ddp"):
        assert sorted(ranks[0]["validations"][-1] + ranks[1]["validations"][-1]) == sorted(VALIDATION)
