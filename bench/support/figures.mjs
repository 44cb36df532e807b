// Medians, percentiles and the Markdown tables that the benchmarks print.
import { cpus, totalmem } from "node:os";

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)];
}

export const median = (values) => percentile(values, 0.5);

/** Three significant digits. */
export const round = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 });

export function table(title, header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

export const hardware = () => `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`;

/** Says whether a target holds, and makes the run fail at its end if one does not. */
export function verdict(holds) {
  if (!holds) process.exitCode = 1;
  return holds ? "holds" : "MISSED";
}
