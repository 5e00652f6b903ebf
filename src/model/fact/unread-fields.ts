import { storedTime } from "../../core/times.js";
import type { Warning } from "../../core/types.generated.js";
import { findFrontmatter } from "../../markdown/frontmatter.js";
import { parseYaml } from "../../markdown/yaml.js";
import { fieldOf, split, textOfField } from "./fields.js";
import { isFactPath } from "./paths.js";

const FACT_KEYS = /^(?:id|source|tags|metadata|created_at|expires_at|expired_at|superseded_by)$/;
const NOTE_KEYS = /^(?:expires_at|expired_at|superseded_by)$/;

/** What a person typed in a header that tmem takes for missing, or may take for something else. */
function unreadFields(isFact: boolean, file: string): string[] {
  const { opening, closing } = findFrontmatter(file);
  if (isFact && opening && !closing) return ["its frontmatter has no closing ---"];
  const parts = split(file);
  return parts.fields.flatMap(({ key, text }) => {
    if (!key || !(isFact ? FACT_KEYS : NOTE_KEYS).test(key)) return [];
    if (fieldOf(parts, key) === undefined && !parseYaml(text)) return [`${key} is not valid YAML`];
    const isTime = /^(?:created|expires)_at$/.test(key);
    return isTime && isUnreadTime(textOfField(parts, key))
      ? [`${key} is not like 2027-03-01 or 2027-03-01T09:30:00Z`]
      : [];
  });
}

export function isUnreadTime(time: string | undefined): boolean {
  return time !== undefined && Number.isNaN(storedTime(time));
}

export function unreadWarnings(path: string, file: string): Warning[] {
  const unread = unreadFields(isFactPath(path), file).join("; ");
  return unread ? [{ code: "unread-field", message: `${path} may be misread: ${unread}. Correct that.`, path }] : [];
}
