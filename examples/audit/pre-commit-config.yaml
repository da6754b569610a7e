# Copy into .pre-commit-config.yaml. It expects are-sim in package.json.
repos:
  - repo: local
    hooks:
      - id: are-audit
        name: Audit the Claude Code set-up
        entry: npx --no are audit --since HEAD
        language: system
        pass_filenames: false
        # A deleted file can widen what a session may do, and matches no pattern.
        always_run: true
