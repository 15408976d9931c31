"""Runs the Makefile's packaging targets on the binary under test, without building it again."""

import os
import shutil
import subprocess

from product import PPING, ROOT


def make(scratch, *words):
    """What the targets build goes to scratch/build. Returns make's output."""
    build = scratch / "build"
    if not build.exists():
        build.mkdir()
        shutil.copy(PPING, build / "pping")
    # The variables of a make that runs the tests are not meant for this one.
    env = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
    done = subprocess.run(
        ["make", "-C", ROOT, f"BUILD={build}", f"MAKE=make -o {build}/pping"]
        + ["-o", build / "pping", *words],
        env=env,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
