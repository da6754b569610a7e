import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, SetupError } from "@are-sim/core";
import { getRequestListener } from "@hono/node-server";
import { Library } from "../data/library.ts";
import type { Assets } from "../page.ts";
import { type PlayHost, Sessions } from "../play/sessions.ts";
import { createApp } from "./app.ts";

const LOOPBACK = "127.0.0.1";

export interface ViewerOptions {
  folder: string;
  /** By default any that is free. */
  port?: number;
  assets: Assets;
  play: PlayHost;
}

export interface Viewer {
  url: string;
  /** Scenarios that are being played are stored as they stand. */
  close(): Promise<void>;
}

export async function startViewer({ folder, port = 0, assets, play }: ViewerOptions): Promise<Viewer> {
  const token = randomBytes(16).toString("hex");
  const library = new Library(folder);
  const sessions = new Sessions(play, folder);
  const { fetch } = createApp({ token, assets, library, sessions });
  // Scenario files are loaded in this same process, and may need Node's own Request and Response.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, LOOPBACK), "listening").catch((cause) => {
    throw new SetupError(`cannot listen on port ${port}: ${messageOf(cause)}`, { cause });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      server.close();
      await sessions.close();
      server.closeAllConnections();
    },
  };
}
