"""An installed judgefix has no checkout beside it, so the wheel must hold all that it reads."""

import os
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.service.cli.running import COMMAND, SLIPS, SOUND

ROOT = Path(__file__).parents[1]
PACKAGES = "domains", "prompts", "workers", "lab", "service"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "installed")
    return folder / "installed"


def files_in(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


def test_it_holds_every_file_of_the_packages_and_no_other_package(installed):
    assert files_in(installed) == files_in(ROOT)
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == set(PACKAGES)


def test_it_repairs_a_document_with_neither_the_checkout_nor_the_extras(installed, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nsys.path = [each for each in sys.path if each != {str(ROOT)!r}]\n"
        "sys.modules.update(dict.fromkeys(['matplotlib', 'psycopg', 'scipy']))\n"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (installed, tmp_path)))}
    subprocess.run([*COMMAND, "repair", SLIPS, "--out", "mended.md"], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "mended.md").read_bytes() == SOUND.read_bytes()
