const folders = (names) => `^src/(${names.join("|")})/`;
const features = (...names) => names.map((name) => `features/${name}`);

const DOORS = ["cli", "mcp", "http", "web", "setup"];
const PURE = [["statements"], ["merge"], ["guards"], ["metadata"], ["model"], ["markdown"]];
/** From the top. A folder imports only from rows below its own, so no two folders can form a cycle. */
const LAYERS = [
  DOORS,
  ["workspace"],
  features("review"),
  features("facts", "conflicts", "proposals", "repair", "tidy"),
  features("entries"),
  features("rot"),
  features("contradictions", "redaction"),
  ["view"],
  ["engine"],
  ["search"],
  ["folder", "remote", "signing"],
  ["git"],
  ...PURE,
  ["core"],
];

module.exports = {
  forbidden: [
    ...LAYERS.slice(1).flatMap((layer, i) =>
      layer.map((folder) => ({
        name: "imports-point-down",
        severity: "error",
        from: { path: folders([folder]) },
        to: { path: folders(LAYERS.slice(0, i + 2).flat()), pathNot: folders([folder]) },
      })),
    ),
    {
      name: "every-folder-has-a-layer",
      severity: "error",
      from: {},
      to: { path: "^src/.+/", pathNot: folders(LAYERS.flat()) },
    },
    {
      name: "doors-use-the-public-api",
      severity: "error",
      from: { path: folders(DOORS) },
      to: {
        path: "^src/",
        pathNot: [folders([...DOORS, "core", "markdown"]), "^src/(index|workspace/(workspace|door-helpers))\\.ts$"],
      },
    },
    {
      name: "decisions-are-pure",
      severity: "error",
      from: { path: folders(PURE.flat()) },
      to: { path: "^(node:)?(fs|child_process|net|https?|os|timers)(/|$)|^src/core/(files|host)" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
