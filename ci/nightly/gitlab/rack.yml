# A night on one runner, which reaches the rack with Ansible. Include this file in .gitlab-ci.yml. See docs/nightly.md.
rack:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  tags: [doca-hil-build]
  resource_group: doca-hil-rack
  timeout: 12h
  variables:
    NIGHT_ID: $CI_PIPELINE_ID
    # A job that meets its own timeout delivers nothing.
    RUNNER_SCRIPT_TIMEOUT: 11h45m
  script:
    - ci/dist --no-images --out target/dist
    - ci/nightly/rack lab target/dist night
  artifacts:
    when: always
    paths: [night/report]
    reports:
      junit: night/report/junit.xml
