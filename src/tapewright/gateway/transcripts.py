"""Where a workspace keeps the transcripts of its agents."""

import os
import time
from pathlib import Path

_FOLDER = "transcripts"


def new_transcript(workspace: Path) -> Path:
    return workspace / _FOLDER / f"{time.strftime('%y%m%d-%H%M%S')}-{os.getpid()}.jsonl"


def newest_transcript(workspace: Path) -> Path | None:
    files = (workspace / _FOLDER).glob("*.jsonl")
    return max(files, key=lambda file: file.stat().st_mtime_ns, default=None)
