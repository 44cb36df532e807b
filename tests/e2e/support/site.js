// A shop's origin, which answers every path with one of the pages in tests/hosts.
import { readFile } from "node:fs/promises";
import { serve } from "./http.js";

const LIBRARIES = {
  "/turbo.js": "node_modules/@hotwired/turbo/dist/turbo.es2017-umd.js",
  "/polyfill.js": "node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js",
};

export async function startSite(webnav) {
  let chosen = {};
  const site = await serve(async (request, response) => {
    const { pathname } = new URL(request.url, site.url);
    const send = (type, body, headers) =>
      response.writeHead(200, { "content-type": type, ...headers }).end(body);
    if (pathname == "/favicon.ico") return response.writeHead(204).end();
    if (pathname.endsWith(".svg")) return send("image/svg+xml", await readFile("tests/hosts/picture.svg"));
    if (LIBRARIES[pathname]) return send("text/javascript", await readFile(LIBRARIES[pathname]));
    const { host = "plain", server = webnav.url, query = "", data = {}, headers, pageLang = "en" } = chosen;
    const attributes = Object.entries(data).map(([name, value]) => ` data-${name}="${value}"`);
    const tag = `<script src="${server}/widget.js${query}"${attributes.join("")}></script>`;
    const page = (await readFile(`tests/hosts/${host}.html`, "utf8")).replace(
      'lang="en"',
      `lang="${pageLang}"`,
    );
    send(
      "text/html; charset=utf-8",
      page.replaceAll("<!-- widget -->", tag).replaceAll("SERVER", server),
      headers,
    );
  });
  return Object.assign(site, {
    /** Chooses the page and its script tag: `{host, server, query, data, headers, pageLang}`. */
    use: (choice) => (chosen = choice),
    set: (settings) => webnav.run("site", "set", site.url, JSON.stringify(settings)),
  });
}
