# The context is the root of the repository.
FROM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm run bundle && npm pack --ignore-scripts --pack-destination /tmp

FROM node:22-slim
# More npm packages for the workers, such as @anthropic-ai/claude-code.
ARG PACKAGES=""
COPY --from=build /tmp/are-sim-*.tgz /tmp/
RUN npm install --global /tmp/are-sim-*.tgz $PACKAGES && install -d -o node -g node /project
USER node
WORKDIR /project
ENTRYPOINT ["are"]
