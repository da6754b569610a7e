# The context is the root of the repository.
FROM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm run bundle && npm pack --ignore-scripts --pack-destination /tmp

FROM node:22-slim
# With ps, a worker can end a program that a scenario waits for without end.
RUN apt-get update && apt-get install --yes --no-install-recommends procps && rm -r /var/lib/apt/lists
# More npm packages for the workers, such as @anthropic-ai/claude-code.
ARG PACKAGES=""
COPY --from=build /tmp/are-sim-*.tgz /tmp/
RUN npm install --global /tmp/are-sim-*.tgz $PACKAGES && install -d -o node -g node /project
USER node
WORKDIR /project
ENTRYPOINT ["are"]
