# A night's pipeline. ci/nightly/jobs adds the jobs of each rig.
stages: [build, plan, run, merge]

workflow:
  rules:
    - when: always

variables:
  NIGHT_ID: $CI_PIPELINE_ID

build:
  stage: build
  tags: [doca-hil-build]
  timeout: 90m
  script:
    - ci/dist --no-images --out target/dist
    - ci/nightly/prepare "$LAB" target/dist night
  artifacts:
    paths: [night/kit]
    expire_in: 7 days

.on-a-rig:
  variables:
    GIT_STRATEGY: none
  artifacts:
    when: always
    paths: [night/deliveries]
    expire_in: 7 days

.plan:
  extends: .on-a-rig
  stage: plan
  needs: [build]
  timeout: 15m
  # The rig still runs, and the merge finds the night incomplete.
  allow_failure: true
  script:
    - bash night/kit/plan "$RIG"

.run:
  extends: .on-a-rig
  stage: run
  timeout: 6h
  variables:
    # A job that meets its own timeout delivers nothing.
    RUNNER_SCRIPT_TIMEOUT: 5h45m
  script:
    - bash night/kit/run "$RIG" "$SHARD"
  after_script:
    - bash night/kit/deliver "$RIG" "$SHARD"

merge:
  stage: merge
  when: always
  tags: [doca-hil-build]
  timeout: 30m
  script:
    - bash night/kit/merge
  artifacts:
    when: always
    paths: [night/report]
    # night/report/records has the same, packed.
    exclude: ["night/report/runs/**/*"]
    reports:
      junit: night/report/junit.xml
