import type { Manifest } from "../../fleet/manifest.ts";
import type { Setup } from "../../setup/setup.ts";
import type { Finding } from "../finding.ts";

export function* checkSetup(_manifests: readonly Manifest[], _setup: Setup | undefined): Generator<Finding> {}
