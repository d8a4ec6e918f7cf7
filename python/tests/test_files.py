"""Exports, contact sheets, downloads and the command."""

import functools
import http.server
import io
import os
import signal
import socket
import subprocess
import sysconfig
import threading
from pathlib import Path

import mnist_overlay
import numpy as np
import pytest
from common import BACKGROUNDS, DIGITS, run, small
from mnist_overlay import Digits, Loader, fetch
from PIL import Image

COMMAND = Path(sysconfig.get_path("scripts"), "mnist-overlay")


@pytest.fixture
def mirror(tmp_path):
    """A loopback server of the real MNIST if there is one, or else of nothing."""
    folder = Path(os.environ.get("MNIST_OVERLAY_DATA", tmp_path), "mnist")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


def test_an_export_holds_the_batches_and_the_command_goes_on_with_it(tmp_path):
    loader = Loader(DIGITS, BACKGROUNDS, recipe="meta-set", shuffle=False, dtype="uint8", layout="nhwc")
    reports = []
    assert loader.export(tmp_path, range(1, 3), progress=lambda *report: reports.append(report)) == 2
    assert reports[-1] == (2000, 2000)
    assert np.array_equal(
        np.load(tmp_path / "002/data.npy"), np.concatenate([it.images for it in loader.epoch(2)])
    )
    output = run(
        COMMAND,
        *["export", "--demo", "--split", "test", "--recipe", "meta-set", "--sets", "3", "--out"],
        tmp_path,
    )
    assert "1 written, 2 already there" in output
    with pytest.raises(OSError, match="seed"):
        small(seed=1).export(tmp_path)


def test_an_exception_from_progress_reaches_the_caller(tmp_path):
    with pytest.raises(ZeroDivisionError):
        small().export(tmp_path, progress=lambda done, total: done / 0)


def test_a_sheet_shows_the_first_samples_in_a_notebook_and_saves(tmp_path):
    sheet = small(normalize=(0.5, 0.5), framework="torch").preview(6, columns=3, zoom=1, epoch=2)
    images = next(small(dtype="uint8", layout="nhwc").epoch(2)).images
    expected = np.vstack([np.hstack(images[:3]), np.hstack(images[3:6])])
    assert np.array_equal(Image.open(io.BytesIO(sheet._repr_png_())), expected)
    sheet.save(tmp_path / "sheet.png")
    assert (tmp_path / "sheet.png").read_bytes() == bytes(sheet)
    with pytest.raises(ValueError, match="8192 pixels"):
        small(epoch_len=10**9).preview(10**9)


def test_the_default_sheet_fits_any_canvas():
    for size, expected in (32, (1024, 256)), ((16, 512), (4096, 128)):
        sheet = small(size=size, epoch_len=100).preview()
        assert Image.open(io.BytesIO(bytes(sheet))).size == expected


@pytest.mark.skipif("MNIST_OVERLAY_DATA" not in os.environ, reason="it needs the published files")
def test_a_fetched_dataset_opens(tmp_path, mirror):
    reports = []
    folder = fetch("mnist", tmp_path, mirrors=[mirror], progress=lambda *report: reports.append(report))
    assert folder == tmp_path / "mnist" and reports[-1][0] == reports[-1][1] > 10**7
    assert list(Digits.open(folder, "test").labels[:5]) == [7, 2, 1, 0, 4]


def test_a_failed_download_names_the_mirror(tmp_path, mirror):
    with pytest.raises(ConnectionError, match=f"{mirror}/nothing.*404"):
        fetch("mnist", tmp_path, mirrors=f"{mirror}/nothing")


def test_ctrl_c_ends_a_stalled_download_here_and_in_the_command(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url, connections = f"http://127.0.0.1:{server.getsockname()[1]}", []
        server.settimeout(60)
        with subprocess.Popen([COMMAND, "fetch", "mnist", "--out", tmp_path, "--mirror", url]) as command:
            connections.append(server.accept()[0])
            command.send_signal(signal.SIGINT)
            assert command.wait() == -signal.SIGINT

        def interrupt():
            connections.append(server.accept()[0])
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            fetch("mnist", tmp_path, mirrors=url)
        # The download is still waiting for its answer, so it was the signal that ended the call.
        connections[1].recv(4096)
        with pytest.raises(BlockingIOError):
            connections[1].recv(4096, socket.MSG_DONTWAIT)
    for connection in connections:
        connection.close()


def test_the_command_has_the_packages_version_and_rusts_exit_codes():
    assert run(COMMAND, "--version") == f"mnist-overlay {mnist_overlay.__version__}\n"
    for arguments, code in ("recipe --sigma 25", 2), ("inspect no/such/folder", 1), ("nonsense", 2):
        done = subprocess.run([COMMAND, *arguments.split()], check=False, capture_output=True, text=True)
        assert (done.returncode, done.stderr[:6]) == (code, "error:")
