// Offers the site's tools to agents in the browser. The server decides which, and runs them.
// Only a browser with WebMCP fetches this.

export interface ModelContext {
  registerTool(tool: object, options: { signal: AbortSignal }): Promise<void> | void;
  unregisterTool?(name: string): void;
}

/** The protocol's `AgentTool`. */
interface AgentTool {
  name: string;
  description: string;
  input_schema: string;
}

/** The server offers only reads, and a shop's results may quote what strangers wrote. */
const annotations = { readOnlyHint: true, untrustedContentHint: true };

export async function offer(context: ModelContext, server: string, signal: AbortSignal, token: () => string) {
  const tools: AgentTool[] = await fetch(
    `${server}/v1/agent/tools?site=${encodeURIComponent(location.origin)}`,
    { signal },
  )
    .then((response) => (response.ok ? response.json() : []))
    .catch(() => []);

  tools.forEach(async ({ name, description, input_schema }) => {
    const execute = (input: unknown) =>
      fetch(`${server}/v1/agent/call`, {
        method: "POST",
        body: JSON.stringify({ site: location.origin, tool: name, arguments: input ?? {}, token: token() }),
      })
        .then((response) => response.json())
        // The browser drops the message of a thrown error.
        .catch((cause) => ({ isError: true, content: [{ type: "text", text: `${cause}` }] }));
    try {
      // Older versions ignore the signal. Going first, this leaves it nothing to do in those that have both.
      let ours = false;
      signal.addEventListener("abort", () => ours && context.unregisterTool?.(name));
      await context.registerTool(
        { name, description, inputSchema: JSON.parse(input_schema), annotations, execute },
        { signal },
      );
      ours = true;
    } catch {
      // The page has a tool of that name, and keeps it.
    }
  });
}
