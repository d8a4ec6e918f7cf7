"""Trains for three epochs on two CPU processes, and records what each rank saw.

ranks.py TOOL FOLDER
"""

import json
import os
import sys
from pathlib import Path

import torch

# The optimizer imports this. If there is a process group by then, that keeps its threads alive after
# `destroy_process_group`, and into the interpreter's exit.
import torch._dynamo
from common import marks, small

tool, folder = sys.argv[1], Path(sys.argv[2])
# The ranks meet at the test's store. One of their own would listen on every address.
os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=os.environ["STORE_PORT"])
os.environ.update(TORCHELASTIC_USE_AGENT_STORE="True")


def record(rank, epochs):
    (folder / f"{rank}.json").write_text(json.dumps({"epochs": epochs}))


def fit(model, optimizer, loader, backward):
    for batch in loader:
        optimizer.zero_grad()
        backward(torch.nn.functional.cross_entropy(model(batch.images.flatten(1)), batch.labels))
        optimizer.step()
        yield batch


def with_torch(loader):
    torch.distributed.init_process_group("gloo")
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3072, 10))
    optimizer = torch.optim.SGD(model.parameters())
    epochs = [marks(fit(model, optimizer, loader, torch.Tensor.backward)) for _ in range(3)]
    record(torch.distributed.get_rank(), epochs)
    torch.distributed.destroy_process_group()


def with_accelerate(loader):
    from accelerate import Accelerator

    accelerator, model = Accelerator(cpu=True), torch.nn.Linear(3072, 10)
    model, optimizer, loader = accelerator.prepare(model, torch.optim.SGD(model.parameters()), loader)
    accelerator.register_for_checkpointing(loader)

    def one_pass():
        return fit(model, optimizer, (it.to(accelerator.device) for it in loader), accelerator.backward)

    # Each epoch is saved after one batch, run to its end, and then finished anew from what was saved.
    epochs = []
    for _ in range(3):
        batches = one_pass()
        first = marks([next(batches)])
        accelerator.save_state(folder / "state")
        accelerator.wait_for_everyone()
        marks(batches)
        accelerator.load_state(folder / "state")
        epochs.append(first + marks(one_pass()))
    record(accelerator.process_index, epochs)
    accelerator.end_training()


def with_lightning(loader):
    from recorder import Recorder, trainer

    trainer(folder, devices=2, strategy=tool).fit(Recorder(folder), loader, loader.validation())


if __name__ == "__main__":
    # Before there is a process group.
    loader = small(framework="torch", batch_size=8)
    {"torch": with_torch, "accelerate": with_accelerate}.get(tool, with_lightning)(loader)
