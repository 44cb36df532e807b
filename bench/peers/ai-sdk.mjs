// The peer on the server: the Vercel AI SDK's documented chat route, with one MCP client kept for all turns.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createMCPClient } from "@ai-sdk/mcp";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { stepCountIs, streamText } from "ai";

const [scripted] = process.argv.slice(2);
const model = createOpenAICompatible({ name: "scripted", baseURL: `${scripted}/v1`, includeUsage: true })("scripted");
const tools = await (await createMCPClient({ transport: { type: "http", url: `${scripted}/mcp` } })).tools();

const server = createServer({ noDelay: true }, async (request, response) => {
  const { text } = await json(request);
  const system = "You are the assistant of an online shop.";
  streamText({ model, tools, system, prompt: text, stopWhen: stepCountIs(6) }).pipeUIMessageStreamToResponse(response);
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
