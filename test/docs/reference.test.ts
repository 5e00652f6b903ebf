// When one of these fails, `npm run reference` writes the pages again.
import { expect, test } from "vitest";
import { sandbox } from "../support/cli.js";
import { commandsPage, routesPage, settingsPage, toolsPage } from "./reference.js";

async function defaults() {
  const ana = sandbox().person("Ana");
  await ana.ok("init");
  return JSON.parse((await ana.run("config", "--json")).stdout).settings;
}

test.each([
  ["commands.md", commandsPage],
  ["settings.md", async () => settingsPage(await defaults())],
  ["http.md", routesPage],
  ["mcp.md", toolsPage],
])("docs/reference/%s is current", async (name, make) => {
  await expect(await make()).toMatchFileSnapshot(`../../docs/reference/${name}`);
});
