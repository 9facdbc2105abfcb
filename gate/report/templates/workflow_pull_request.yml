# Require the commit status "{{ context }}", not this job: the job succeeds
# while raters are at work, and an edit of the title skips it, which GitHub counts as a success.
# Add no path filter, or other pull requests wait for a status for ever.
name: Gate pull request{{ suffix }}

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions: {}

jobs:
  gate:
    name: Ask raters
    # An edit matters only if it changes the base branch.
    if: github.event.action != 'edited' || github.event.changes.base
    concurrency:
      group: {{ expression("github.workflow") }}-{{ expression("github.ref") }}
{% include "workflow_gate_job.yml" %}
          block-with: status
