import type { Command } from "../command.js";
import { AGENTS } from "./agents.js";
import { AUTOMATION } from "./automation.js";
import { CONFIG } from "./config.js";
import { CONFLICTS } from "./conflicts.js";
import { DOCTOR } from "./doctor.js";
import { FACTS } from "./facts.js";
import { GC } from "./gc.js";
import { HOLDS } from "./holds.js";
import { LEDGER } from "./ledger.js";
import { MERGE_FILE } from "./merge-file.js";
import { SERVING } from "./serving.js";
import { START } from "./start.js";
import { SYNC } from "./sync.js";
import { TIDY } from "./tidy.js";
import { TRUST } from "./trust.js";

/** Within a group, the help page keeps this order. Whatever is slow to load, a command imports only when it runs. */
export const COMMANDS: Command[] = [
  SYNC,
  CONFLICTS,
  HOLDS,
  LEDGER,
  START,
  AUTOMATION,
  DOCTOR,
  CONFIG,
  AGENTS,
  SERVING,
  FACTS,
  TIDY,
  TRUST,
  MERGE_FILE,
  GC,
].flat();
