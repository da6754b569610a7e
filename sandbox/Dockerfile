# The image in which the task queue runs an agent's code: docker build -t orch-workspace:1 sandbox/
# It must have bash and Python 3.9 or later. A container has no network, so install here whatever tasks need.
FROM docker.io/library/debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git jq python3 \
    && rm -rf /var/lib/apt/lists/*

USER 65534:65534
