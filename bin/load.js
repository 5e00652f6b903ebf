// An `import` of a built-in module runs all its getters, which load several more.
const { readFileSync, statSync, writeFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { Script } = process.getBuiltinModule("node:vm");

const BUNDLE = new URL("../dist/cli/main.cjs", import.meta.url);
const CODE_CACHE = new URL("../dist/cli/main.cache", import.meta.url);
const require = createRequire(BUNDLE);

/**
 * V8 checks little of a code cache: it takes one from another patch release of Node, from another script of the same
 * length, or with damaged bytes, and then crashes or runs the wrong code. So the file ends with a checksum of all three.
 */
function checksum(bundle, code) {
  const { crc32 } = require("node:zlib");
  // The size tells apart two builds of one release, such as a distribution's and the official one.
  const node = JSON.stringify([process.versions, process.platform, process.arch, statSync(process.execPath).size]);
  return crc32(code, crc32(bundle, crc32(node)));
}

function readCache(bundle) {
  try {
    const file = readFileSync(CODE_CACHE);
    const code = file.subarray(0, -4);
    return file.readUInt32BE(code.length) === checksum(bundle, code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(bundle, code) {
  const trailer = Buffer.alloc(4);
  trailer.writeUInt32BE(checksum(bundle, code));
  writeFileSync(CODE_CACHE, Buffer.concat([code, trailer]));
}

/** Loads the command, with the compiled code that the build saved if it fits: parsing would be much of a short run. */
export function load() {
  const bundle = readFileSync(BUNDLE);
  // The bundle is ASCII, and Latin-1 is the quickest to decode.
  const script = new Script(bundle.toString("latin1"), {
    filename: fileURLToPath(BUNDLE),
    cachedData: readCache(bundle),
  });
  const module = { exports: {} };
  script.runInThisContext()(module, require, BUNDLE.href);
  return {
    main: module.exports.main,
    usedCache: script.cachedDataRejected === false,
    saveCache: () => writeCache(bundle, script.createCachedData()),
  };
}
