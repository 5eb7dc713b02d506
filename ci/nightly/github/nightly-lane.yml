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
  plan:
    strategy:
      fail-fast: false
      matrix:
        rig: ${{ fromJSON(inputs.lane).rigs }}
    runs-on: [self-hosted, "doca-hil-rig-${{ matrix.rig }}"]
    timeout-minutes: 15
    env:
      RIG: ${{ matrix.rig }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kit
          path: night/kit
      - run: bash night/kit/plan "$RIG"
      - uses: actions/upload-artifact@v4
        with:
          name: delivery.${{ matrix.rig }}.plan
          path: night/deliveries
          overwrite: true
          retention-days: 7

  run:
    name: run ${{ matrix.job.rig }} ${{ matrix.job.shard }}
    needs: plan
    # One side's failed plan must not cost the other side its night.
    if: ${{ !cancelled() }}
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
      # A cancelled job signals only the step's own process.
      - run: exec bash night/kit/run "$RIG" "$SHARD"
      - id: deliver
        if: always()
        run: bash night/kit/deliver "$RIG" "$SHARD"
      - if: always() && steps.deliver.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: delivery.${{ matrix.job.rig }}.${{ matrix.job.shard }}.${{ github.run_attempt }}
          path: night/deliveries
          retention-days: 7
