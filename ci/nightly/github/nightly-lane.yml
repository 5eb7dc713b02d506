# The jobs of one card, or of one rig that has none. nightly.yml calls this.
name: nightly lane

on:
  workflow_call:
    inputs:
      lane:
        description: One of the lanes that ci/nightly/jobs prints
        type: string
        required: true

env:
  NIGHT_ID: ${{ github.run_id }}

jobs:
  run:
    name: run ${{ matrix.job.rig }} ${{ matrix.job.shard }}
    strategy:
      fail-fast: false
      max-parallel: ${{ fromJSON(inputs.lane).width }}
      matrix:
        job: ${{ fromJSON(inputs.lane).jobs }}
    concurrency: ${{ matrix.job.lock }}
    runs-on: [self-hosted, "doca-hil-rig-${{ matrix.job.rig }}"]
    timeout-minutes: 360
    env:
      RIG: ${{ matrix.job.rig }}
      SHARD: ${{ matrix.job.shard }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kit
          path: night/kit
      # The plan is no job of its own, which would wait in an offline runner's queue a second time.
      - id: plan
        if: matrix.job.shard == 1
        # The rig still runs, and the merge finds the night incomplete.
        continue-on-error: true
        run: bash night/kit/plan "$RIG"
      - if: steps.plan.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: delivery.${{ matrix.job.rig }}.plan
          path: night/deliveries/*.plan.json
          overwrite: true
          retention-days: 7
      # A cancelled job signals only the step's own process.
      - run: exec bash night/kit/run "$RIG" "$SHARD"
      - id: deliver
        if: always()
        run: bash night/kit/deliver "$RIG" "$SHARD"
      - if: always() && steps.deliver.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: delivery.${{ matrix.job.rig }}.${{ matrix.job.shard }}.${{ github.run_attempt }}
          path: night/deliveries/*.tar.gz
          retention-days: 7
