"""Builds a manylinux wheel into dist/, with the notices of all that it holds (`./dev wheel`).

Debian's clang compiles it against the C library and libstdc++ of an older system, which the conda
environment given as the argument holds. Debian's other libraries are headers and archives.
"""

from __future__ import annotations

import importlib.metadata
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORM = f"manylinux_2_28_{platform.machine()}"
#: What the programs hold code of, by Debian package.
LINKED = {
    "CLI11": "libcli11-dev",
    "Eigen": "libeigen3-dev",
    "fmt": "libfmt-dev",
    "GCC-runtime": "libstdc++6",
    "Kainjow-Mustache": "libkainjow-mustache-dev",
    "LLVM-runtime": "libclang-rt-19-dev",
    "nlohmann-json": "nlohmann-json3-dev",
    "pugixml": "libpugixml-dev",
    "RapidCheck": "librapidcheck-dev",
    "utf8proc": "libutf8proc-dev",
}
INTRODUCTION = """\
The programs in this wheel hold code of the projects that these files are named after.
They also hold PyTorch's operator schemas, and calls that were recorded from its OpInfo samples.
Texts that the files look for in /usr/share/common-licenses are in common-licenses here.
"""


def gather_notices(folder: Path, environment: Path) -> None:
    (folder / "common-licenses").mkdir(parents=True)
    (folder / "README").write_text(INTRODUCTION)
    for name, package in LINKED.items():
        notice = Path(shutil.copy(f"/usr/share/doc/{package}/copyright", folder / name))
        for text in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text()):
            shutil.copy(text, folder / "common-licenses")
    (record,) = environment.glob("conda-meta/mimalloc-*.json")
    unpacked = Path(json.loads(record.read_text())["extracted_package_dir"])
    shutil.copy(unpacked / "info/licenses/LICENSE", folder / "mimalloc")
    licence = importlib.metadata.distribution("torch").read_text("licenses/LICENSE")
    if not licence:
        raise SystemExit("this PyTorch has no licence file to take its notice from")
    (folder / "PyTorch").write_text(licence)


def cmake_settings(environment: Path, notices: Path) -> dict[str, object]:
    (sysroot,) = environment.glob("*/sysroot")
    (gcc,) = environment.glob("lib/gcc/*/*")
    (mimalloc,) = environment.glob("lib/cmake/mimalloc*")
    return {
        "CMAKE_CXX_FLAGS": f"--sysroot={sysroot} --gcc-install-dir={gcc} -idirafter /usr/include",
        "CMAKE_EXE_LINKER_FLAGS": "-fuse-ld=lld",
        "CMAKE_LIBRARY_ARCHITECTURE": f"{platform.machine()}-linux-gnu",
        "mimalloc_DIR": mimalloc,
        "CONFORM_NOTICES": notices,
    }


def main() -> None:
    environment = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        notices = Path(scratch, "notices")
        gather_notices(notices, environment)
        settings = cmake_settings(environment, notices)
        flags = [f"-Ccmake.define.{key}={value}" for key, value in settings.items()]
        flags.append(f"-Cbuild-dir={ROOT / 'build-wheel'}")
        pip = [str(environment / "bin/pip"), "wheel", "--quiet", "--no-deps", f"-w{scratch}"]
        subprocess.run([*pip, *flags, ROOT], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        repair: list[str | Path] = [
            environment / "bin/auditwheel",
            "repair",
            f"--plat={PLATFORM}",
            "--only-plat",
        ]
        path = {"PATH": f"{environment}/bin:/usr/bin:/bin", "LD_LIBRARY_PATH": f"{environment}/lib"}
        subprocess.run([*repair, f"-w{ROOT / 'dist'}", wheel], check=True, env=path)


if __name__ == "__main__":
    main()
