import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { expect } from "@playwright/test";

/** nginx with its default settings and one server block, which holds `lines`. */
export async function startNginx(folder, port, lines) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const server = `server { listen 127.0.0.1:${port}; ${lines} }`;
  await mkdir(folder, { recursive: true });
  await writeFile(`${folder}/conf`, `daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join("")} ${server} }`);
  const nginx = spawn("nginx", ["-p", folder, "-c", "conf", "-e", "stderr"], { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  await once(nginx, "spawn");
  await expect(() => fetch(`http://127.0.0.1:${port}/`)).toPass();
  return { stop: () => nginx.kill() };
}
