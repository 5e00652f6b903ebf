import { expect, test } from "vitest";
import { isSameRepository, parseRemote, redactUrl } from "../../src/remote/url.js";

test.each([
  ["../memory.git", { kind: "path", url: "/home/memory.git", path: "/home/memory.git" }],
  ["./a:b", { kind: "path", url: "/home/ana/a:b", path: "/home/ana/a:b" }],
  ["file:///srv/a%20b.git", { kind: "path", url: "file:///srv/a%20b.git", path: "/srv/a b.git" }],
  ["HTTPS://example.com/M.git", { kind: "http", url: "https://example.com/M.git" }],
  ["git@example.com:team/m.git", { kind: "ssh", url: "git@example.com:team/m.git" }],
  ["ssh://git@[::1]:22/m.git", { kind: "ssh", url: "ssh://git@[::1]:22/m.git" }],
  ["git://example.com/m.git", { kind: "git", url: "git://example.com/m.git" }],
])("parses %s", (raw, remote) => {
  expect(parseRemote(raw, "/home/ana")).toEqual(remote);
});

test.each([
  ...["", "--upload-pack=x", "ext::x", "fd::3", "s3://bucket/m", "https://", "https://a b/m", "/srv/m\n.git"],
  ...["ssh://-oOption/m", "ssh://%2doOption/m", "git@-oOption:m", "file://elsewhere/m"],
])("refuses %j", (raw) => {
  expect(() => parseRemote(raw, "/")).toThrow(expect.objectContaining({ code: "bad-usage" }));
});

test.each([
  ["https://ana:password@example.com/m.git", "https://example.com/m.git"],
  ["https://token@example.com/m.git", "https://example.com/m.git"],
  ["https://ana:my@pass@example.com/m.git", "https://example.com/m.git"],
  ["https://ana:my/pass@example.com/m.git", "https://example.com/m.git"],
  ["https://example.com/m.git?token=abc", "https://example.com/m.git"],
  ["https://example.com/@team/m.git", "https://example.com/@team/m.git"],
  ["ssh://git:password@example.com/m.git", "ssh://git@example.com/m.git"],
  ["git:password@example.com:m.git", "git@example.com:m.git"],
  ["git@example.com:m.git", "git@example.com:m.git"],
  ["/srv/a:b@c", "/srv/a:b@c"],
])("redacts %s", (url, redacted) => {
  expect(redactUrl(url)).toBe(redacted);
});

test.each([
  ["git@example.com:team/app.git", "https://ana:secret@Example.com/team/app/", true],
  ["ssh://git@example.com:2222/team/app", "example.com:team/app.git", false],
  ["ssh://git@example.com:2222/team/app", "https://example.com/team/app", true],
  ["https://example.com/team/app", "https://example.com/fork/app", false],
  ["https://example.com/team/app", "https://example.com:8443/team/app", false],
  ["/srv/app.git", "file:///srv/app.git/", true],
])("%s and %s are one repository: %s", (one, other, isSame) => {
  expect(isSameRepository(one, other)).toBe(isSame);
});
