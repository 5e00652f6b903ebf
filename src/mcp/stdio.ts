import type { ChildProcess } from "node:child_process";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { StdioServerTransport, serveStdio as serve } from "@modelcontextprotocol/server/stdio";
import { startAutoSync } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import { readMessages } from "./messages.js";
import { createServer, type ServerOptions } from "./server.js";

export interface StdioOptions extends Pick<ServerOptions, "readOnly" | "tools"> {
  /** Pulls at start and shares after writes, in the background. */
  sync?: boolean;
  /** Takes lines for stderr: stdout is the protocol's alone. */
  log(line: string): void;
}

/** Serves until the client hangs up or a signal comes, then finishes what is under way and shares what is unsent. */
export async function serveStdio(workspace: Workspace, { sync, log, ...offer }: StdioOptions): Promise<void> {
  // One of these runs beside every agent, all day. Left alone, V8 lets garbage grow to four times what is in use.
  setFlagsFromString("--heap-growing-percent=25");
  const onError = ({ message, hint }: { message: string; hint: string }): void => log(`tmem: ${message} ${hint}`);
  const auto = sync ? startAutoSync(workspace, { onError }) : undefined;
  // A client gives a server that it is closing a second or two, and a push can take longer. So a process outside the
  // client's group waits for the server to end, however it ends, and shares what is left.
  let lastSync: ChildProcess | undefined;
  const arm = (): void => {
    if (auto) lastSync ??= workspace.background().start("last-sync");
  };
  const onWrite = (): void => {
    arm();
    auto?.nudge();
  };
  const ended = new Promise<void>((end) => {
    process.stdin.once("end", end).once("error", () => end());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => end());
  });

  // This stream never ends, since the SDK drops the calls under way when its input does.
  const input = new PassThrough();
  readMessages(
    process.stdin,
    (line) => input.write(line),
    (line) => process.stdout.write(line),
  );
  let idle = (): Promise<unknown> => Promise.resolve();
  // The SDK tells the protocol's revision from the first message. It asks again if the client falls back to an older one.
  const connection = serve(
    () => {
      const made = createServer(workspace, { ...offer, onWrite, firstPull: auto?.first });
      idle = made.idle;
      return made.server;
    },
    { transport: new StdioServerTransport(input, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY }) },
  );
  await ended;
  // An agent may also have written to the folder with tools of its own.
  arm();
  // The last requests may have been read but not yet begun.
  await nextTurn();
  await idle();
  await auto?.stop();
  lastSync?.kill("SIGKILL");
  await nextTurn();
  await connection.close();
  process.stdin.destroy();
}
