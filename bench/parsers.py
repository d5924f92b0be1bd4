"""Runs libFuzzer on each parser, under ASan and UBSan."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

from _conform import DATA, ROOT

PARSERS = ROOT / "fuzz/parsers"


def fuzz(target: str, seconds: int) -> bool:
    limits = (f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=2048")
    with tempfile.TemporaryDirectory() as corpus:
        folders = (corpus, PARSERS / "seeds", DATA / "formats")
        done = subprocess.run(
            [ROOT / "build-sanitize/bin" / target, *limits, *folders],
            cwd=ROOT / "build-sanitize",
            capture_output=True,
            errors="replace",
        )
    ending = re.search(r"Done \d+ runs in \d+ second", done.stderr)
    print(f"{target}: {ending[0] if ending else done.stderr[-3000:]}", flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    targets = sorted(path.stem for path in PARSERS.glob("*_fuzzer.cpp"))
    for step in (["--preset", "sanitize"], ["--build", "build-sanitize", "--target", *targets]):
        subprocess.run(["cmake", *step], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    with ThreadPoolExecutor(options.jobs) as pool:
        raise SystemExit(not all(list(pool.map(lambda one: fuzz(one, options.seconds), targets))))


if __name__ == "__main__":
    main()
