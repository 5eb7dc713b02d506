# Copy this file and nightly-lane.yml into .github/workflows/. See docs/nightly.md.
name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Nights never overlap, so no second night waits for a card's lock.
concurrency: doca-hil-nightly

env:
  LAB: lab
  NIGHT_ID: ${{ github.run_id }}

jobs:
  build:
    runs-on: [self-hosted, doca-hil-build]
    timeout-minutes: 90
    outputs:
      lanes: ${{ steps.jobs.outputs.lanes }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/dist --no-images --out target/dist
      - run: ci/nightly/prepare "$LAB" target/dist night
      - id: jobs
        run: DOCA_HIL=night/doca-hil ci/nightly/jobs github "$LAB" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: kit
          path: night/kit
          overwrite: true
          retention-days: 7

  lane:
    name: ${{ matrix.lane.name }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        lane: ${{ fromJSON(needs.build.outputs.lanes) }}
    uses: ./.github/workflows/nightly-lane.yml
    with:
      lane: ${{ toJSON(matrix.lane) }}

  merge:
    needs: [build, lane]
    if: always() && needs.build.result == 'success'
    runs-on: [self-hosted, doca-hil-build]
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v4
        id: kit
        with:
          name: kit
          path: night/kit
      - uses: actions/download-artifact@v4
        # What does not arrive makes the night incomplete.
        continue-on-error: true
        with:
          pattern: delivery.*
          merge-multiple: true
          path: night/deliveries
      - run: bash night/kit/merge
      - if: always() && steps.kit.outcome == 'success'
        run: cat night/report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always() && steps.kit.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: report.${{ github.run_attempt }}
          path: |
            night/report
            !night/report/runs
