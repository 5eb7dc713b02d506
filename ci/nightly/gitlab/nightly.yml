# Include this file in .gitlab-ci.yml, and add a pipeline schedule. See docs/nightly.md.
variables:
  LAB: lab

.at-night:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"

list the jobs:
  extends: .at-night
  stage: build
  tags: [doca-hil-build]
  script:
    - ci/nightly/jobs gitlab "$LAB" >night.yml
  artifacts:
    paths: [night.yml]

night:
  extends: .at-night
  stage: test
  needs: [list the jobs]
  trigger:
    include:
      - artifact: night.yml
        job: list the jobs
    strategy: depend
