"""Compiles the extension with CMake, or installs the package without it if that fails."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKOUT = Path(__file__).resolve().parents[2]


def compile_extension(folder: Path) -> str | None:
    """Returns the output of the step that failed, if one did."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(min(cores, 8))
    options = ["-DDUALGRAPH_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    for words in (
        ["cmake", "-S", str(CHECKOUT), "-B", str(folder), *options],
        ["cmake", "--build", str(folder), "--parallel", jobs, "--target", "dualgraph_extension"],
    ):
        print(shlex.join(words), flush=True)
        try:
            subprocess.run(words, check=True, capture_output=True, text=True, errors="replace")
        except OSError as error:
            return str(error)
        except subprocess.CalledProcessError as error:
            return error.stdout + error.stderr
    return None


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        # pip hides warnings, so the package keeps the cause and names it when it is needed.
        log = target.with_name("engine-build.log")
        folder = Path(self.build_temp).resolve()
        # An earlier attempt may have left these, for other libraries. ccache spares the work.
        shutil.rmtree(folder, ignore_errors=True)
        target.unlink(missing_ok=True)
        log.unlink(missing_ok=True)
        if failure := compile_extension(folder):
            log.write_text(failure, encoding="utf-8")
            self.warn(f"dualgraph is installed without its extension:\n{failure}")
        else:
            self.copy_file(str(folder / "python" / target.name), str(target))


setup(
    ext_modules=[Extension("dualgraph._engine", sources=[], optional=True)],
    cmdclass={"build_ext": BuildWithCMake},
)
