# Runs .ci/run, which has all the steps, so that the same checks can be run without GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      # The pinned tools and the description of the ABI are those of Debian 12.
      image: debian:12
      # The sanitizers need `setarch -R`, which Docker's default filter of system calls refuses.
      options: --init --security-opt seccomp=unconfined
    steps:
      - name: Install git, without which the checkout would have no history
        run: |
          apt-get update -qq
          apt-get install -y -qq git ca-certificates
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the checks against the release read its commit
      # The public events may not be redistributed, so the cases on them are listed as skipped.
      - run: .ci/run --without-test-data
