/** Just the counters of a table. Each call yields first, so that instances interleave. */
export function counters() {
  const items = new Map();
  const writes = new Map();
  return {
    writes,
    get: async ({ pk }) => items.get(pk),
    put: async (item) => void items.set(item.pk, item),
    async update({ pk }, { more, condition }) {
      await null;
      writes.set(pk, (writes.get(pk) ?? 0) + 1);
      const [[block], [most]] = [more.values, condition.values];
      const used = items.get(pk);
      if (used !== undefined && used > most) return undefined;
      items.set(pk, (used ?? 0) + block);
      return {};
    },
  };
}
