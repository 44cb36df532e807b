import { once } from "node:events";
import { createServer, request as forward } from "node:http";

export async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: () => server.closeAllConnections(),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export async function freePort() {
  const server = await serve(() => {});
  server.stop();
  return new URL(server.url).port;
}

/** Stands between browser and server. `relay.meddle` may take a request over by returning true. */
export async function startRelay(upstream) {
  const relay = await serve((request, response) => {
    const pass = (
      answered = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ) => {
      const onward = forward(
        upstream + request.url,
        { method: request.method, headers: request.headers },
        answered,
      );
      onward.on("error", () => response.destroy());
      response.on("close", () => onward.destroy());
      request.pipe(onward);
    };
    if (!relay.meddle?.(request, response, pass)) pass();
  });
  return relay;
}

/** A promise that a test resolves when it chooses. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
