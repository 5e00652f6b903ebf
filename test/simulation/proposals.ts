// Steps in which some members propose, and others take or decline what waits.
import assert from "node:assert/strict";
import { marksIn } from "./accounts.js";
import { remove, tolerating } from "./steps.js";

const proposes = async ({ tmem }) => (await tmem.getSetting("share.mode")) === "propose";

async function review(team, member, { nth, verdict, entry }) {
  const { tmem } = member;
  const { proposals } = await tmem.proposals();
  const proposal = proposals.filter(({ mine }) => !mine).at(nth % proposals.length);
  if (!proposal) return;
  await tmem.pull();
  const { branch, commit: at, entries } = proposal;
  const only = entry === null ? undefined : [entries[entry % entries.length].path];
  const changed = only ?? entries.map(({ path }) => path);
  const before = member.files();
  const decide = verdict === "take" ? tmem.mergeProposal : tmem.declineProposal;
  const report = await decide.call(tmem, branch, { at, only }).catch(tolerating(["not-found", "bad-usage"]));
  const touched = new Set(verdict === "take" ? [...changed, ...(report?.entries ?? []).map(({ path }) => path)] : []);
  const texts = [...Object.values(member.files())];
  for (const { ours, theirs } of (await tmem.conflicts()).conflicts) texts.push(ours.text, theirs.text);
  const after = marksIn(...texts);
  for (const [path, text] of Object.entries(before)) {
    const lost = [...marksIn(text)].filter(
      (mark) => !after.has(mark) && !(touched.has(path) && team.accounts.replaced.has(mark)),
    );
    assert((verdict === "take" && changed.includes(path)) || lost.length === 0, `Edits are lost in a review: ${lost}`);
  }
}

export const PROPOSAL_STEPS = {
  /** The first member always reviews. */
  async "share-mode"(team, member, { mode }) {
    team.hasProposers = true;
    if (member !== team.members[0]) await member.tmem.setSetting("share.mode", mode);
  },
  async review(team, member, step) {
    const reviewer = (await proposes(member)) ? team.members[0] : member;
    await team.online(reviewer, () => review(team, reviewer, step));
  },
};

/** Everyone goes back to pushing, and gives up what was declined. */
export async function endReviews(team) {
  if (!team.hasProposers) return;
  for (const member of team.members) await member.tmem.sync({ allowDeletes: true });
  for (const member of team.members) {
    await member.tmem.setSetting("share.mode", "direct");
    const { declined = [] } = await member.tmem.sync({ allowDeletes: true });
    for (const { path } of declined) {
      const [own, shared] = [member.files()[path], team.remote.files()[path]];
      team.accounts.replace(own, shared);
      if (shared !== undefined) member.write({ [path]: shared });
      else if (own !== undefined) remove(member, path);
    }
  }
}
