import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { api, asProblem, type Problem } from "./api.js";
import { coalesced } from "./live.js";

interface Reply<T> {
  data?: T;
  problem?: Problem;
  /** What is here answers an earlier path. */
  isStale: boolean;
  /** It answers this path and this version. */
  isFresh: boolean;
}

/** Gets `path`, unless it is null, and again whenever `version` changes. What was there stays up meanwhile, and through an outage. */
export function useReply<T>(path: string | null, version?: unknown): Reply<T> {
  const [reply, setReply] = useState<{ path?: string; version?: unknown; data?: T; problem?: Problem }>({});
  const wanted = useRef({ path, version });
  wanted.current = { path, version };
  const load = useMemo(
    () =>
      coalesced(async () => {
        const { path, version } = wanted.current;
        if (path === null) return;
        try {
          setReply({ path, version, data: await api.get<T>(path) });
        } catch (error) {
          const problem = asProblem(error);
          setReply((old) =>
            problem.code === "no-server" && old.path === path ? { ...old, version } : { path, version, problem },
          );
        }
      }),
    [],
  );
  useEffect(() => void load(), [load, path, version]);
  const isStale = reply.path !== path;
  return { data: reply.data, problem: reply.problem, isStale, isFresh: !isStale && reply.version === version };
}
