# RUN: %python %s
"""Runs the set-up scripts on a PATH where every installer is a mock."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
REAL_PROGRAMS = "bash cat cp dirname env grep ln mkdir rm sha256sum"

# Its environment holds a Python that can make a virtual environment.
CONDA = """
mkdir -p .toolchain/bin .toolchain/conda-meta
: >.toolchain/conda-meta/history
for program in mlir-tblgen python3; do cp mocks/python .toolchain/bin/$program; done
"""
PYTHON = """
[[ -e pip-fails && $2 == pip ]] && exit 1
[[ $2 == venv ]] || exit 0
mkdir -p .venv/bin
for program in python pip; do cp mocks/python .venv/bin/$program; done
"""


class SetupTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="check out é")
        self.checkout = Path(self.enterContext(folder))
        shutil.copytree(ROOT / "utils/setup", self.checkout / "utils/setup")
        for name in ("pyproject.toml", "requirements.txt"):
            shutil.copy(ROOT / name, self.checkout)
        self.mocks = self.checkout / "mocks"
        self.mocks.mkdir()
        for program in REAL_PROGRAMS.split():
            (self.mocks / program).symlink_to(shutil.which(program))
        self.mock("python", PYTHON)
        self.mock("id", "echo 1000")

    def mock(self, name, body=""):
        path = self.mocks / name
        path.write_text(f'#!/usr/bin/env bash\necho "${{0##*/}} $*" >>calls\n{body}\n')
        path.chmod(0o755)

    def run_script(self, name, status=0, **environment):
        """Returns the calls that the mocks received, and keeps the output."""
        calls = self.checkout / "calls"
        calls.write_text("")
        result = subprocess.run(
            ["bash", f"utils/setup/{name}.sh"],
            cwd=self.checkout,
            env={"PATH": str(self.mocks), **environment},
            capture_output=True,
            text=True,
        )
        self.output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, self.output)
        return calls.read_text()

    def test_root_installs_with_apt(self):
        self.mock("id", "echo 0")
        self.mock("apt-get")
        self.mock("micromamba")
        calls = self.run_script("toolchain")
        self.assertRegex(calls, "apt-get -qq install .* libmlir-22-dev")
        self.assertNotIn("micromamba", calls)
        self.assertTrue((self.checkout / ".toolchain").is_symlink())

    def test_sudo_never_asks_for_a_password(self):
        self.mock("sudo")
        self.mock("apt-get")
        calls = self.run_script("toolchain")
        self.assertRegex(calls, "sudo --non-interactive .*apt-get -qq install")

    def test_installed_packages_need_no_root(self):
        self.mock("dpkg-query", "echo installed")
        self.mock("apt-get")
        self.assertNotIn("apt-get", self.run_script("toolchain"))

    def test_removed_package_is_not_installed(self):
        self.mock("dpkg-query", "echo installed; echo config-files")
        self.run_script("toolchain", status=1)

    def test_conda_without_root(self):
        self.mock("apt-get")
        self.mock("sudo", "exit 1")
        self.mock("conda")
        calls = self.run_script("toolchain")
        self.assertNotIn("apt-get", calls)
        self.assertIn(f"conda create --yes --prefix {self.checkout}/.toolchain", calls)

    def test_conda_when_apt_lacks_mlir(self):
        self.mock("id", "echo 0")
        self.mock("apt-get", "[[ $1 != --simulate ]]")
        self.mock("mamba")
        calls = self.run_script("toolchain")
        self.assertNotIn("apt-get -qq install", calls)
        self.assertRegex(calls, "mamba create .* mlir=22")

    def test_conda_on_request(self):
        self.mock("dpkg-query", "echo installed")
        self.mock("micromamba")
        calls = self.run_script("toolchain", TILERING_USE_CONDA="1")
        self.assertIn("micromamba create", calls)

    def test_no_installer_gives_advice(self):
        self.run_script("setup", status=1)
        self.assertIn("Put micromamba, mamba or conda on PATH", self.output)
        self.assertRegex(self.output, "apt-get install .*libmlir-22-dev")
        self.assertFalse((self.checkout / ".venv").exists())

    def test_runs_again_only_when_requirements_change(self):
        self.mock("micromamba", CONDA)
        self.assertIn("python -m pip install", self.run_script("setup"))
        self.assertEqual(self.run_script("setup"), "")
        self.assertEqual(self.output, "")

        (self.checkout / "requirements.txt").write_text("numpy\n")
        calls = self.run_script("setup")
        self.assertIn("micromamba install", calls)
        self.assertIn("python -m pip install", calls)
        self.assertNotIn("-m venv", calls)

    def test_failed_install_is_retried(self):
        self.mock("micromamba", CONDA)
        (self.checkout / "pip-fails").touch()
        self.run_script("setup", status=1)
        (self.checkout / "pip-fails").unlink()
        self.assertIn("python -m pip install", self.run_script("setup"))


if __name__ == "__main__":
    unittest.main()
