// How well the assistant understands shoppers, and what that costs, with the encoder and without.
//
//   ./build.sh bench assistant [messages] [tasks] [--shop NAME] [--only REGEX] [--verbose]
//
// "messages" judges guided mode's reply to each labelled message of the shops in assistant/shops/.
// "tasks" runs whole shopping tasks on the demo shop, with WEBNAV_MODEL if it is set.

import { parseArgs } from "node:util";

import { measureMessages } from "./assistant/messages.mjs";
import { runTasks } from "./assistant/tasks.mjs";
import { hardware } from "./support/figures.mjs";

const { values: options, positionals: parts } = parseArgs({
  allowPositionals: true,
  options: { shop: { type: "string" }, only: { type: "string", default: "" }, verbose: { type: "boolean" } },
});
const runs = (part) => parts.length == 0 || parts.includes(part);

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
console.log(hardware());
if (runs("messages")) await measureMessages(options);
if (runs("tasks")) await runTasks(options);
process.exit();
