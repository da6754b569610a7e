# Copy to .github/workflows/. It expects are-sim in package.json, and needs no key.
name: Claude Code set-up
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment
  security-events: write # for code scanning
jobs:
  audit:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
      # A pull request from a fork may not write, so it gets only the annotations and the summary.
      MAY_WRITE: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The history tells where the branch began.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - name: Write the reports
        # Exit 1 is left to the last step.
        run: |
          npx --no are audit --since "$BASE" --format markdown > "$RUNNER_TEMP/audit.md" || [ $? = 1 ]
          npx --no are audit --format sarif > "$RUNNER_TEMP/audit.sarif" || [ $? = 1 ]
          cat "$RUNNER_TEMP/audit.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: env.MAY_WRITE == 'true'
        continue-on-error: true
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/audit.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - name: Upload to code scanning
        if: env.MAY_WRITE == 'true'
        # It fails in a repository that has code scanning off.
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: ${{ runner.temp }}/audit.sarif
      - name: Annotate, and fail on what the change makes worse
        run: npx --no are audit --since "$BASE" --format github
