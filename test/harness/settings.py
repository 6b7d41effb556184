"""How a test process is told where and how to run."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

#: The checkout, or the GPU kit, which has the same layout.
ROOT = Path(__file__).resolve().parents[2]

_VARIABLE = "TILERING_TEST_SETTINGS"


@dataclass(frozen=True)
class Settings:
    """The defaults are those of a run under lit."""

    #: "sim" or "cuda".
    device: str = "sim"
    #: A folder that keeps bundles between processes.
    bundles: str | None = None
    #: Whether a bundle that is not in that folder may be compiled.
    may_compile: bool = True
    #: How often a GPU runs each launch.
    repeat: int = 3
    #: A program, with its arguments, that runs tile-launch.
    wrapper: list[str] = field(default_factory=list)

    @staticmethod
    def current() -> "Settings":
        """Returns the settings of this process."""
        return Settings(**json.loads(os.environ.get(_VARIABLE, "{}")))

    def environment(self, root: Path, bin_folder: Path) -> dict[str, str]:
        """Returns the environment of a test under `root` with these settings."""
        return {
            **os.environ,
            _VARIABLE: json.dumps(asdict(self)),
            "PATH": os.pathsep.join([str(bin_folder), *os.get_exec_path()]),
            "PYTHONPATH": str(root / "test"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
