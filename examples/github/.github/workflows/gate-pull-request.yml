# Require the commit status "human-eval-gate/support-bot", not this job: the job succeeds
# while raters are at work, and an edit of the title skips it, which GitHub counts as a success.
# Add no path filter, or other pull requests wait for a status for ever.
name: Gate pull request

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
      group: ${{ github.workflow }}-${{ github.ref }}
    runs-on: ubuntu-latest
    permissions:
      actions: read # to see that a rating page can still be downloaded
      contents: write # for the ref that holds the rounds
      issues: write # for the round's issue
      pull-requests: write # for the report
      statuses: write # for the commit status
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Unless the outputs file is committed, write it here:
      # - run: python generate_outputs.py

      - uses: YOUR-ORG/human-eval-gate@0000000000000000000000000000000000000000
        with:
          config: gate.yml
          secret: ${{ secrets.GATE_SECRET }}
          block-with: status
