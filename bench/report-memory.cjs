// Preloaded into a measured process, which passes it on to its children.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeSync(2, `\n{"rss_mb": ${process.resourceUsage().maxRSS / 1024}}\n`));
