# A night on one runner, which reaches the rack with Ansible. Copy this file into .github/workflows/. See docs/nightly.md.
name: rack

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: doca-hil-rack

jobs:
  rack:
    runs-on: [self-hosted, doca-hil-build]
    timeout-minutes: 720
    env:
      NIGHT_ID: ${{ github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - id: dist
        run: ci/dist --no-images --out target/dist
      # A cancelled job signals only the step's own process.
      - run: exec ci/nightly/rack lab target/dist night
      - if: always() && steps.dist.outcome == 'success'
        run: cat night/report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always() && steps.dist.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: report.${{ github.run_attempt }}
          path: night/report
