// Stands in for node:zlib in the soak's schedules, where setting up zlib for each tiny object would be a quarter of the
// time. It writes valid streams that are not compressed. The schedules in `npm test` use the real one.
const zlib = process.getBuiltinModule("node:zlib");

export const { constants, crc32 } = zlib;

const LARGEST_BLOCK = 0xffff;
/** The stream's header, and the mark of a last block that is stored as it is. */
const START = [0x78, 0x01, 0x01];

function adler32(bytes) {
  let [a, b] = [1, 0];
  for (let at = 0; at < bytes.length; at++) {
    a += bytes[at];
    b += a;
  }
  return (b % 65521) * 65536 + (a % 65521);
}

export function deflateSync(bytes, options) {
  if (bytes.length > LARGEST_BLOCK) return zlib.deflateSync(bytes, options);
  const stream = Buffer.allocUnsafe(bytes.length + 11);
  stream.set(START);
  stream.writeUInt16LE(bytes.length, 3);
  stream.writeUInt16LE(bytes.length ^ 0xffff, 5);
  stream.set(bytes, 7);
  stream.writeUInt32BE(adler32(bytes), bytes.length + 7);
  return stream;
}

/** Whatever is cut short or otherwise odd goes to zlib, and fails as it would there. */
export function inflateSync(stream, options) {
  const isStored = stream.length >= 11 && START.every((byte, at) => stream[at] === byte);
  const end = isStored ? 7 + stream.readUInt16LE(3) : Number.POSITIVE_INFINITY;
  return end + 4 <= stream.length ? stream.subarray(7, end) : zlib.inflateSync(stream, options);
}
