name: Feature
description: A job that are-sim cannot do yet.
labels: [enhancement]
body:
  - type: textarea
    id: job
    attributes:
      label: The job
      description: What you want to find out about an agent, and what you do about it today.
    validations:
      required: true
  - type: textarea
    id: proposal
    attributes:
      label: How it might look
      description: A command or a few lines of a scenario.
