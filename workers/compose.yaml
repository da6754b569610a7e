# Redis and its workers. See docs/workers.md.
name: are-sim

x-password: &password ${ARE_REDIS_PASSWORD:?choose a long random password}

x-are: &are
  build:
    context: ..
    dockerfile: workers/Dockerfile
    args:
      PACKAGES: ${ARE_WORKER_PACKAGES:-}
  init: true
  depends_on:
    redis:
      condition: service_healthy

services:
  # No port is published: whoever can write to this Redis can use the workers and their keys.
  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, *password]
    environment:
      REDISCLI_AUTH: *password
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30
    volumes:
      - redis:/data
    restart: unless-stopped

  worker:
    <<: *are
    command: [worker, --redis, "redis://redis:6379"]
    environment:
      ARE_REDIS_PASSWORD: *password
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      GEMINI_API_KEY:
      OPENROUTER_API_KEY:
      DEEPSEEK_API_KEY:
      GROQ_API_KEY:
      MISTRAL_API_KEY:
      XAI_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
    volumes:
      - ${ARE_PROJECT:?name the folder that holds your scenarios folder}/scenarios:/project/scenarios:ro
    deploy:
      replicas: 4
    # Long enough for an episode to end.
    stop_grace_period: 32m
    restart: unless-stopped

  # Submits from inside the network, so that no port need be open.
  submit:
    <<: *are
    profiles: [submit]
    environment:
      ARE_REDIS_PASSWORD: *password
    volumes:
      - ${ARE_PROJECT:?name the folder that holds your scenarios folder}:/project

volumes:
  redis:
