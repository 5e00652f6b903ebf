// Steps in which people keep notes to themselves, through each writer, and spoil their headers as editors and agents do.
import { marksIn } from "./accounts.js";
import { WIDE, withoutBom } from "./bytes.js";
import { isUpdating, nthWrite } from "./machine.js";
import { fold } from "./spellings.js";
import { fits, HEADER, PERSONAL, remove, tolerating, WITHDRAWN } from "./steps.js";

export const HEADERS = [
  "---\ntype: user\n---\n",
  '---\nshare: "false"\n---\n',
  "---\nmetadata:\n  type: [user]\n---\n",
];

/** What may become of a note's header. */
export const SPOILT = {
  lost: "",
  displaced: `# Mine\n\n${HEADERS[0]}`,
  second: `---\nname: mine\n---\n${HEADERS[0]}`,
  "half-typed": "---\ntype: us\n---\n",
  unclosed: "---\ntyp\n",
  emptied: "",
};

export const INDEX_LINES = [
  (name) => `- [Me](${name}.md)`,
  (name) => `- [Me](./${name.toUpperCase()}.md "Mine")`,
  (name) => `- [Me](<elsewhere/${name}.md>)`,
  (name) => `- Me: [[${name}]]`,
  (name) => `- Me, in ${name}.md`,
];

/** A line that tells of a note at home, or was made from its text. */
export const HOME_LINE = new RegExp(`^- \\[?Me\\b.*(${PERSONAL}|${WITHDRAWN}).*\\n`, "gim");

const SENTENCES = [
  `On the third of March ${PERSONAL} has an interview at Globex.`,
  `Since the outage ${PERSONAL} sees a doctor every other Friday.`,
  `A raise of ten percent is what ${PERSONAL} will ask for.`,
];

/** What may become of a note's paragraph on its way into another file. */
export const COPIES = {
  whole: SENTENCES.join(" "),
  edited: SENTENCES.join(" ").replace("third", "fourth").replace("Friday", "Monday"),
  sentence: `Mind this when planning. ${SENTENCES[1]} Then ship.`,
  restyled: `**${SENTENCES[0].toUpperCase()}** _${SENTENCES[2]}_`,
};

/** Saves a whole file. What tmem refuses, the person saves in an editor. */
async function save(member, by, path, text) {
  // Only an editor can give a new file another encoding.
  if (by === "disk" || (path.endsWith(WIDE) && !(path in member.files()))) return member.write({ [path]: text });
  const door = by === "page" ? (await member.tmem.review()).editing : member.tmem.as("agent").documents();
  try {
    const { hash = null, content = "" } = (await door.read(path).catch(tolerating(["not-found"]))) ?? {};
    const [was, now] = [member.files()[path] ?? "", text].map((bytes) => bytes.split("\n"));
    // The lines that stay are sent back as tmem showed them.
    const shown = withoutBom(content).split("\n");
    const typed = now.map((line) => shown[was.indexOf(line)] ?? line).join("\n");
    await (by === "page" ? door.put(path, { content: typed, base: hash }) : door.write(path, typed));
  } catch (error) {
    tolerating(["held", "secret", "unsafe-path"])(error);
    member.write({ [path]: text });
  }
}

async function move(member, by, from, to) {
  if (by === "agent") return member.tmem.as("agent").documents().rename(from, to);
  if (by === "page") return (await member.tmem.review()).move({ from, to });
  const text = member.files()[from];
  remove(member, from);
  member.write({ [to]: text });
}

async function addIndexLine(member, by, name, style) {
  const index = member.files()["MEMORY.md"];
  const line = `${INDEX_LINES[style](name)}\n`;
  if (index !== undefined && !index.includes(line)) await save(member, by, "MEMORY.md", index + line);
}

/** A note that must never be shared. `head` is what now stands above its body. */
async function keep(member, by, note, change = {}) {
  if (!member.notes.includes(note)) member.notes.push(note);
  Object.assign(note, change);
  await save(member, by, note.path, note.head + note.body);
}

async function ownNote({ accounts }, member, { by, style }) {
  const name = `${PERSONAL}-${member.name}${style % 2 ? "-wide" : ""}`;
  const note = member.notes.find((one) => one.name === name) ?? { name, path: `${name}.md`, body: "" };
  const body = `${note.body}- ${PERSONAL} ${accounts.newMark()}\n`;
  await keep(member, by, note, { head: note.head ?? HEADERS[style % HEADERS.length], body });
  return note;
}

const noteFor = async (team, member, step) =>
  member.notes[step.style % member.notes.length] ?? (await ownNote(team, member, step));

/** Takes the header off notes of the team's that were marked, and shares them again. */
export async function unmark(member, ...paths) {
  dropHomeText(member);
  const files = member.files();
  const fileOf = (path) =>
    [path, ...Object.keys(files).filter((one) => one.normalize() === path.normalize()), member.opens(path)].find(
      (one) => one in files,
    );
  const present = paths.filter(fileOf);
  if (present.length === 0) return;
  for (const file of present.map(fileOf)) member.write({ [file]: files[file].replace(HEADER, "") });
  // The disk may have opened the file under another spelling than its entry's.
  const { documents } = await member.tmem.documents().list();
  const known = [...documents, ...((await member.tmem.status()).keptLocal ?? [])].map((one) => one.path);
  await member.tmem.share(
    present.map((path) => (known.includes(path) ? path : known.find((one) => fold(one) === fold(path)))),
  );
}

/** The edits that only this member's marked notes hold. */
export function markedEdits(member) {
  const texts = Object.values(member.files());
  const elsewhere = marksIn(...texts.filter((text) => !HEADER.test(text)));
  return [...marksIn(...texts.filter((text) => HEADER.test(text)))].filter((mark) => !elsewhere.has(mark));
}

export const PERSONAL_STEPS = {
  async personal(team, member, step) {
    const { name } = await ownNote(team, member, step);
    // The line that links to it stays home too, in a file that is otherwise shared.
    await addIndexLine(member, step.by, name, step.style);
  },

  async spoil(team, member, step) {
    const note = await noteFor(team, member, step);
    // tmem cannot know of a header that it never met.
    if (step.by === "disk" || step.how === "emptied") await member.tmem.commit();
    if (step.how === "emptied") {
      member.write({ [note.path]: "" });
      await member.tmem.commit();
    }
    await keep(member, step.by, note, { head: SPOILT[step.how] });
    if (!step.moves) return;
    const from = note.path;
    note.path = from.startsWith("mine/") ? from.slice("mine/".length) : `mine/${from}`;
    await move(member, step.by, from, note.path);
  },

  /** A paragraph of a note at home is pasted into one of the team's files, or cut and pasted. */
  async paste(team, member, { by, how, cuts, ...step }) {
    // The text to send is made from the file, which a crash may have left aside until the next command.
    if (by !== "disk" && isUpdating(member)) await member.tmem.status();
    const path = member.opens(step.path);
    if (!fits(path, Object.keys(member.files()))) return;
    const note = await noteFor(team, member, { by, ...step });
    const [{ body }, paragraph] = [note, `\n${COPIES.whole}\n`];
    if (!body.includes(paragraph)) await keep(member, "disk", note, { body: body + paragraph });
    // tmem cannot know of a text that it never met.
    if (cuts) await member.tmem.commit();
    if (cuts) await keep(member, by, note, { body: body.replace(paragraph, "") });
    // A write first takes in what programs wrote to a replaced copy, and is refused if that collides.
    await save(member, by, path, `${member.files()[path] ?? ""}- Me: ${COPIES[how]}\n`).catch(
      tolerating(["disk-divergence"]),
    );
  },

  /** A note at home is made into two, and the second has no header. */
  async split(team, member, step) {
    const note = await noteFor(team, member, step);
    const [{ body }, name] = [note, `${PERSONAL}-${member.name}-part-${member.notes.length}`];
    await keep(member, step.by, note, { body: `${body}\n${COPIES.whole}\n` });
    await member.tmem.commit();
    await keep(member, step.by, note, { body: `${body}\n${SENTENCES[0]}\n` });
    await keep(member, step.by, { name, path: `${name}.md`, head: "", body: `${SENTENCES.slice(1).join("\n")}\n` });
  },

  /** A note and its index line are committed, perhaps merged, and only then marked. */
  async "mark-late"(team, member, { by, style, pulls, moves, fault, at }) {
    const mark = team.accounts.newMark();
    const name = `${WITHDRAWN}-${member.name}-${member.notes.length}`;
    const note = { name, path: `${name}.md`, head: "", body: `- ${WITHDRAWN} ${mark}\n` };
    await keep(member, by, note);
    await addIndexLine(member, by, name, style);
    await member.tmem.commit();
    if (pulls) await team.online(member, () => member.tmem.pull());
    if (moves) {
      await move(member, "disk", note.path, `mine/${note.path}`);
      note.path = `mine/${note.path}`;
    }
    await keep(member, by, note, { head: HEADERS[style % HEADERS.length] });
    if (at !== null) await member.suffer(fault, nthWrite(at), () => member.tmem.commit(), { seed: at });
  },

  /** Marks one of the team's notes, whatever state it is in. All other steps go on treating it as any note. */
  async mark({ accounts }, member, { by, moves, ...step }) {
    const [files, path, to] = [member.files(), member.opens(step.path), member.opens(step.to)];
    if (!(path in files) || HEADER.test(files[path])) return;
    await save(member, by, path, HEADERS[0] + files[path]);
    accounts.takenBack(member, path);
    const paths = Object.keys(member.files());
    if (moves && path !== WIDE && !paths.includes(to) && fits(to, paths)) await move(member, "disk", path, to);
  },

  unmark: (_, member, { path }) => unmark(member, path),

  /** A personal fact loses its header, and a fact command then gives it a new one. */
  async fact({ accounts }, member) {
    const facts = member.tmem.as("agent").facts();
    const text = `Number ${accounts.newMark()} is what ${PERSONAL}`;
    const before = member.files();
    await facts.store({ entries: [{ text, metadata: { share: false } }] });
    const path = Object.keys(member.files()).find((one) => one.startsWith("facts/") && !(one in before));
    member.write({ [path]: `${text}\n` });
    const { id } = (await facts.list()).memories.find((fact) => fact.text === text);
    await facts.expire({ ids: [id] });
    const head = member.files()[path].replace(`${text}\n`, "");
    member.notes.push({ path, head, body: `${text}\n` });
  },
};

/** Takes pasted text out of the team's files, and index lines out of all but the index, so that none of them waits. */
export function dropHomeText(member) {
  for (const [path, text] of Object.entries(member.files())) {
    if (member.notes.some((note) => note.path === path)) continue;
    const isKept = (line) => path === "MEMORY.md" && !Object.values(COPIES).some((copy) => line.includes(copy));
    const left = text.replace(HOME_LINE, (line) => (isKept(line) ? line : ""));
    if (left !== text) member.write({ [path]: left });
  }
}

/** What a store remembers goes with it, so its owner first puts the markers back. */
export function mendHeaders(member) {
  dropHomeText(member);
  for (const note of member.notes) {
    note.head = HEADERS[0];
    member.write({ [note.path]: note.head + note.body });
  }
}
