# Copy to .github/workflows/. It expects are-sim in package.json, and a committed baselines/ folder.
name: Agent suite
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    # Pull requests from forks get no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci && npm install --global @anthropic-ai/claude-code
      - run: npx are suite run suite.yaml --repeat 3 --gate --max-cost 5
        env:
          # From `claude setup-token`. To pay by API key instead, set ANTHROPIC_API_KEY and add --billing api.
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
      - if: always()
        run: cat runs/*/report.md >> "$GITHUB_STEP_SUMMARY"
