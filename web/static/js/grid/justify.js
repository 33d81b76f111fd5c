// Breaking pictures into rows that fill the width, with heights as near a target as they can be.

export const GAP = 4;

/**
 * Returns each tile's `{left, top, width, height}` and the height of them all. Every row is full, so
 * pages can be laid out apart and stacked without a seam; only with `last` may the final row be short.
 */
export function justify(ratios, width, target, last) {
  const best = [{ cost: 0 }];
  for (let end = 1; end <= ratios.length; end++) {
    best[end] = { cost: Infinity };
    for (let start = end - 1, sum = 0; start >= 0; start--) {
      sum += ratios[start];
      const full = Math.max(width - GAP * (end - start - 1), 1) / sum;
      const height = last && end === ratios.length ? Math.min(full, target) : full;
      const cost = best[start].cost + Math.log(height / target) ** 2;
      if (cost < best[end].cost) best[end] = { cost, start, height };
      if (full < target / 2) break;
    }
  }

  const rows = [];
  for (let end = ratios.length; end > 0; end = best[end].start) rows.unshift({ ...best[end], end });

  const boxes = [];
  let top = 0;
  for (const { start, end, height } of rows) {
    for (let index = start, left = 0; index < end; index++) {
      const right = left + ratios[index] * height;
      const [from, to] = [Math.round(left), Math.round(right)];
      boxes.push({ left: from, top, width: to - from, height: Math.round(height) });
      left = right + GAP;
    }
    top += Math.round(height) + GAP;
  }
  return { boxes, height: top };
}
