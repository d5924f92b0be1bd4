# Fails a pull request only on a call that passes on its base (docs/pytorch.md). Here the library is
# examples/custom_op: to use this for yours, change the lines that install and name it.
name: pull request

on: pull_request

permissions:
  contents: read

jobs:
  regressions:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git python3 python3-venv
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Make an interpreter for each side, both with one PyTorch
        run: |
          python3 -m venv with-torch
          with-torch/bin/pip install torch numpy
          shared=$(echo "$PWD"/with-torch/lib/*/site-packages)
          for side in . base; do
            python3 -m venv "$side/env"
            site=$(echo "$side"/env/lib/*/site-packages)
            printf '%s\n' "$shared" "$PWD/$side/examples/custom_op" > "$site/library.pth"
          done
      - run: ./dev run --python env/bin/python --baseline base/env/bin/python --import rms_norm --op 'example::*'
      - if: always() && hashFiles('conform-out/summary.md') != ''
        run: cat conform-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: conform-results
          path: conform-out
