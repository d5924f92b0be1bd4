"""Sets our two halves against each other and against eager PyTorch."""

from __future__ import annotations

import argparse

from _conform import conform, op_flags

PAIRS = (("metaops", "oracle"), ("metaops", "torch-cpu"), ("torch-cpu", "oracle"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", nargs="+", default=["core"])
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for subject, reference in PAIRS:
        pair = ("--subject", subject, "--reference", reference)
        summary = conform(
            *op_flags(options.op), *pair, "--cases", options.cases, "--seed", options.seed
        )
        ops, findings = summary["ops"], summary["findings"]
        cases, valid = (sum(op[key] for op in ops) for key in ("cases", "valid"))
        print(
            f"{subject}/{reference}: {sum(op['compared'] > 0 for op in ops)} of {len(ops)} "
            f"overloads compared; {cases} cases, {valid / cases:.0%} valid; "
            f"{len(findings)} findings in {len({finding['op'] for finding in findings})} overloads"
        )
        for finding in findings:
            known = "known" if finding["known"] else "NEW  "
            print(f"  {known} {finding['op']} {finding['cause']}")


if __name__ == "__main__":
    main()
