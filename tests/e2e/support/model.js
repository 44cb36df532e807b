// An OpenAI-compatible model that says what a test tells it to.
import { json } from "node:stream/consumers";
import { serve } from "./http.js";

export async function startModel() {
  let replies = [];
  const model = await serve(async (request, response) => {
    model.requests.push(await json(request));
    const steps = replies.shift() ?? ["Noted."];
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const step of steps) {
      if (typeof step == "string") send({ content: step });
      else if (step.tool) {
        const call = { name: step.tool, arguments: JSON.stringify(step.arguments ?? {}) };
        send({
          tool_calls: [{ index: 0, id: `call${model.requests.length}`, type: "function", function: call }],
        });
      } else await (typeof step == "function" ? step() : step);
    }
    send({}, steps.some((step) => step.tool) ? "tool_calls" : "stop");
    response.end("data: [DONE]\n\n");
  });
  return Object.assign(model, {
    requests: [],
    /** Queues one reply: text, `{tool, arguments}`, and promises or functions to wait for. */
    reply: (...steps) => replies.push(steps),
    reset() {
      replies = [];
      model.requests = [];
      model.cut();
    },
  });
}
