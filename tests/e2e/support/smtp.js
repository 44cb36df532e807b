// A real SMTP server, through tests/smtp.py.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export async function startSmtp() {
  const python = ["/usr/bin/python3", "python3"].find((name) => spawnSync(name, ["-c", "import aiosmtpd"]).status == 0);
  const child = spawn(python, ["tests/smtp.py", "plain"]);
  const lines = createInterface(child.stdout);
  const [port] = await once(lines, "line");
  const mails = [];
  lines.on("line", (line) => mails.push(JSON.parse(line)));
  return { url: `smtp://127.0.0.1:${port}?tls=off`, mails, stop: () => child.kill() };
}
