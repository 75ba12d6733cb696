"""Tests of naql installed in a new virtual environment, outside this checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from samples import DEMO, ROOT


def run_command(*command, cwd):
    process = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8", check=False
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_package_checks_demo(origin, tmp_path):
    if origin == "wheel":
        run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{ROOT.as_uri()}"
    environment = str(tmp_path / "environment")
    venv.create(environment, with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": environment}))
    run_command(scripts / "pip", "install", "--no-compile", requirement, cwd=tmp_path)
    shutil.copytree(DEMO, tmp_path / "demo")

    check_arguments = [
        "check",
        "demo/essays",
        "--against",
        "demo/sources",
        "--json",
        "--report",
        "report.html",
    ]
    report = json.loads(run_command(scripts / "naql", *check_arguments, cwd=tmp_path))
    reused = {Path(result["path"]).stem for result in report["documents"] if result["coverage"] > 0.25}
    assert reused == {path.stem for path in (DEMO / "essays").iterdir() if "independent" not in path.name}
    assert (tmp_path / "report.html").stat().st_size
    for group in ([], ["train"], ["corpus"], ["index"]):
        assert "Commands:" in run_command(scripts / "naql", *group, "--help", cwd=tmp_path)
