# Copy to .github/workflows/ in a repository that holds rbacledger.yaml.
name: RBAC audit

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: rbacledger

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install github.com/rbacledger/rbacledger/cmd/rbacledger@latest # pin a version here

      # If GitHub evicts this cache, the next run is a new baseline. Workflows of pull requests can read
      # the cache too, so audit private repositories only from a private one.
      - uses: actions/cache/restore@v4
        with:
          path: state
          key: rbacledger-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: rbacledger-
      - name: Audit
        shell: bash
        run: |
          mkdir -p state
          rbacledger run --db state/rbacledger.db | tee digest.txt
        env:
          XDG_CACHE_HOME: ${{ github.workspace }}/state/cache
          # The variables that rbacledger.yaml names, if any.
          GIT_TOKEN: ${{ secrets.GIT_TOKEN }}
          WEBHOOK_URL: ${{ secrets.WEBHOOK_URL }}
      # Also after a failure, or the other components' news would be reported again.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: state
          key: rbacledger-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: rbacledger
          path: |
            digest.txt
            state/rbacledger.db*
