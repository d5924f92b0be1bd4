# Fuzzes every night, and fails only on a call that passed the night before (docs/nightly.md).
name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two nights at once would each save a corpus that lacks the other's cases.
concurrency: nightly

jobs:
  nightly:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 350
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git python3 python3-venv zstd
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: conform-corpus
          key: conform-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: conform-corpus-
      # GitHub ends a job after six hours.
      - run: ./dev run nightly --only-regressions --time 5h --corpus conform-corpus
      - if: always() && hashFiles('conform-out/summary.md') != ''
        run: cat conform-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      # A night with regressions fails, and its corpus is the one most worth keeping.
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: conform-corpus
          key: conform-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: conform-results
          path: conform-out

  sanitize:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: ./dev sanitize
