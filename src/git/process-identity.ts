import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { errno } from "../core/errors.js";
import { deriveId } from "../model/objects.js";

// Processes belong to the real machine, so this module reads /proc from the real fs even when another is injected.

export type Liveness = "alive" | "dead" | "unknown";

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** What Linux says of a process, from its state on. */
function statOf(pid: number): string[] {
  const stat = orEmpty(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** Whether a process is suspended, as by Ctrl-Z. False where the system does not say. */
export function isStopped(identity: string): boolean {
  return /^t$/i.test(statOf(Number(identity.split("-")[3]))[0] ?? "") && livenessOf(identity) === "alive";
}

/** When a process started, which tells it from a later one with the same pid. Empty where the system does not say. */
function startOf(pid: number): string {
  const fields = statOf(pid);
  return fields[0] === "Z" ? "zombie" : (fields[19] ?? "");
}

let own: string | undefined;

/** `<host>-<boot>-<pid namespace>-<pid>-<start>`, safe as a file name. */
export function ownIdentity(): string {
  own ??= [
    deriveId(hostname()),
    deriveId(orEmpty(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"))),
    deriveId(orEmpty(() => readlinkSync("/proc/self/ns/pid"))),
    process.pid,
    startOf(process.pid) || `t${Math.ceil(performance.timeOrigin / 1000)}`,
  ].join("-");
  return own;
}

/** Whether a process runs, or ran, under this boot of this machine, in whichever container. */
export function sharesKernel(identity: string): boolean {
  const boot = identity.split("-")[1];
  return boot === ownIdentity().split("-")[1] && boot !== deriveId("");
}

/** Without /proc, as on macOS: whether the process that has this pid now was born after `seconds`. */
function startedAfter(pid: number, seconds: number): boolean {
  const env = { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" };
  const start = orEmpty(() => execFileSync("ps", ["-o", "lstart=", "-p", `${pid}`], { env, stdio: "pipe" }).toString());
  return start.trim() !== "" && Date.parse(`${start.trim()} UTC`) / 1000 > seconds + 2;
}

/** "unknown" for a process on another machine or in another container. `seenAt` is its last sign of life. */
export function livenessOf(identity: string, seenAt = 0): Liveness {
  const [host, boot, namespace, pid, start = ""] = identity.split("-");
  const [ownHost, ownBoot, ownNamespace] = ownIdentity().split("-");
  // Two sandboxes can share a host name, so only silence since this boot shows that it was an earlier one.
  if (boot !== ownBoot) return host === ownHost && seenAt < Date.now() - uptime() * 1000 ? "dead" : "unknown";
  if (host !== ownHost || namespace !== ownNamespace) return "unknown";
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (errno(error) !== "EPERM") return "dead";
  }
  if (start.startsWith("t")) {
    return process.platform !== "win32" && startedAfter(Number(pid), Number(start.slice(1))) ? "dead" : "alive";
  }
  return [start, ""].includes(startOf(Number(pid))) ? "alive" : "dead";
}
