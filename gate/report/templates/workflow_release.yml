# The gate job opens a round and fails, so nothing is deployed. Once raters pass the release,
# the collector re-runs the failed jobs, and the deploy goes ahead.
name: Release{{ suffix }}

on:
  push:
    branches: [release, "release/**"]
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      reason:
        description: Why source files that raters blocked get a new round
        required: false

permissions: {}

jobs:
  gate:
    name: Human evaluation
    concurrency:
      group: {{ expression("github.workflow") }}-gate-{{ expression("github.ref") }}
{% include "workflow_gate_job.yml" %}
          reason: {{ expression("inputs.reason") }}

  deploy:
    name: Deploy
    needs: gate
    runs-on: ubuntu-latest
    steps:
      - run: echo "Deploying $GITHUB_SHA. Replace this step with your own."
