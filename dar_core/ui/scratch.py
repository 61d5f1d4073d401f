"""A folder for uploads and downloads that clears itself. Gradio's own clearing leaves a file behind for each upload."""

import atexit
import os
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path


def use_scratch_folder(keep_s: float) -> None:
    """Call this before any component is made."""
    folder = Path(tempfile.mkdtemp(prefix="dar-")).resolve()
    os.environ["GRADIO_TEMP_DIR"] = str(folder)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)

    def sweep() -> None:
        while True:
            time.sleep(keep_s / 4)
            clear(folder, time.time() - keep_s)

    threading.Thread(target=sweep, daemon=True).start()


def clear(folder: Path, before: float) -> None:
    """Remove each entry in which nothing has changed since `before`."""
    for entry in folder.glob("*"):
        with suppress(OSError):
            if max(path.stat().st_mtime for path in (entry, *entry.glob("*"))) < before:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
