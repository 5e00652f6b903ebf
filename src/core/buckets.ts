/** Statements made from one template can all share a key. Only this many of them are compared with a new one. */
const MOST_PER_KEY = 50;

/** Values filed under keys, in the order of filing. */
export class Buckets<K, V> {
  private readonly lists = new Map<K, V[]>();

  add(keys: Iterable<K>, value: V): void {
    for (const key of keys) if (!this.lists.get(key)?.push(value)) this.lists.set(key, [value]);
  }

  get(key: K): readonly V[] {
    return this.lists.get(key) ?? [];
  }

  /** The latest few under each key that `admits` lets in. */
  near(keys: Iterable<K>, admits: (value: V) => boolean = () => true): Set<V> {
    const found = new Set<V>();
    for (const key of keys) {
      const list = this.get(key);
      for (let at = list.length - 1, taken = 0; at >= 0 && taken < MOST_PER_KEY; at--) {
        if (!admits(list[at] as V)) continue;
        found.add(list[at] as V);
        taken++;
      }
    }
    return found;
  }
}
