name: Bug
description: A wrong verdict, a crash, lost work or an unclear message.
labels: [bug]
body:
  - type: textarea
    id: steps
    attributes:
      label: What you ran
      description: The command, and the smallest scenario, suite or note that shows the fault.
    validations:
      required: true
  - type: textarea
    id: outcome
    attributes:
      label: What happened, and what should have
      description: Include the output and the exit code. A run folder holds all that the agent read, so look through it before you attach any of it.
    validations:
      required: true
  - type: input
    id: versions
    attributes:
      label: Versions
      description: "`are --version`, `node --version`, the operating system, and the model or `claude --version`."
    validations:
      required: true
