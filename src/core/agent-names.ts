/** What the clients call themselves over MCP, where that is not the name under which `tmem setup` connects them. */
const MCP_NAMES = new Map([
  ["codex-mcp-client", "codex"],
  ["gemini-cli-mcp-client", "gemini"],
  ["github-copilot-developer", "copilot"],
  ["copilot-cli", "copilot"],
  ["cursor-vscode", "cursor"],
  ["cursor", "cursor"],
  ["visual studio code", "vscode"],
  ["visual studio code - insiders", "vscode"],
]);

/** A client's one name on the ledger, whether it wrote through its tools or its files. */
export function ledgerName(agent: string): string {
  return MCP_NAMES.get(agent.toLowerCase()) ?? agent;
}

/** Older commits have a client under the name that it gave over MCP. */
export function isSameAgent(one: string | null, other: string): boolean {
  return one !== null && ledgerName(one).toLowerCase() === ledgerName(other).toLowerCase();
}
