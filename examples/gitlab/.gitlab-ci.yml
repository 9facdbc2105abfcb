# Set these as masked CI/CD variables:
#   GATE_SECRET         from `openssl rand -hex 32`
#   GATE_PUSH_TOKEN     a project access token with the write_repository scope
#   LABEL_STUDIO_TOKEN  or GATE_SERVER_TOKEN, for the backend in gate.yml
# and GATE_PACKAGE, which tells pip where your copy of human-eval-gate is.
stages: [gate, deploy]

.gate:
  stage: gate
  image: python:3.13
  before_script:
    - pip install "$GATE_PACKAGE"
    - git remote set-url origin "$CI_SERVER_PROTOCOL://gate:$GATE_PUSH_TOKEN@$CI_SERVER_FQDN/$CI_PROJECT_PATH.git"

# Fails while raters are at work. Retry it once they are done: a retry resumes the round.
human-evaluation:
  extends: .gate
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH =~ /^release/
  script:
    - gate run --wait 0

# For a pipeline schedule: hands out tie-breaks and further items, and enforces deadlines.
collect:
  extends: .gate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - gate collect

deploy:
  stage: deploy
  needs: [human-evaluation]
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH =~ /^release/
  script:
    - echo "Replace this with your deploy."
