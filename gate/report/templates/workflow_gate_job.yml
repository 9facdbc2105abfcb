    runs-on: ubuntu-latest
    permissions:
      actions: read # to see that a rating page can still be downloaded
      contents: write # for the ref that holds the rounds
      issues: write # for the round's issue
      pull-requests: write # for the report
      statuses: write # for the commit status
    steps:
      - uses: {{ checkout }}
        with:
          persist-credentials: false

      # Unless the outputs file is committed, write it here:
      # - run: python generate_outputs.py

      - uses: {{ action }}
        with:
          config: {{ config }}
          secret: {{ expression("secrets.GATE_SECRET") }}
