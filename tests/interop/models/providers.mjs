// For each wire: a stream in which the model thinks, speaks and calls a tool, and how its provider's own SDK reads it.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Ollama } from "ollama";
import OpenAI from "openai";

export const SPEECH = "Looking.";
export const CALL = { name: "query_order", arguments: { order_id: "SO4711" } };
export const SEAL = "c2VhbGVk";
const { name } = CALL;
const [head, tail] = ['{"order_id":', '"SO4711"}'];
const options = (baseURL) => ({ baseURL, apiKey: "key", maxRetries: 0 });
const messages = [{ role: "user", content: "Hi" }];
const parsed = (call) => ({ name: call.name, arguments: JSON.parse(call.arguments) });

const chunk = (delta, finish_reason = null) => ({
  id: "c",
  object: "chat.completion.chunk",
  created: 1,
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
});

const chat = {
  spec: "openai:m",
  base: "/v1",
  requestType: "OpenAI.ChatCompletionCreateParamsStreaming",
  frameType: "OpenAI.ChatCompletionChunk",
  frames: [
    chunk({ role: "assistant", content: SPEECH }),
    chunk({ tool_calls: [{ index: 0, id: "call_1", type: "function", function: { name, arguments: head } }] }),
    chunk({ tool_calls: [{ index: 0, function: { arguments: tail } }] }),
    chunk({}, "tool_calls"),
  ],
  async readWithSdk(url) {
    const { message } = (await new OpenAI(options(url)).chat.completions.stream({ model: "m", messages }).finalChatCompletion()).choices[0];
    return [message.content, parsed(message.tool_calls[0].function)];
  },
  echoedCall: (body) => parsed(body.messages[2].tool_calls[0].function),
};

const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: SEAL };
const text = { type: "output_text", text: SPEECH, annotations: [] };
const message = { type: "message", id: "msg_1", role: "assistant", status: "completed", content: [text] };
const functionCall = { type: "function_call", id: "fc_1", call_id: "call_1", name, arguments: head + tail };
const response = (status, output) => ({
  id: "resp_1",
  object: "response",
  created_at: 1,
  model: "m",
  status,
  output,
  output_text: "",
  error: null,
  incomplete_details: null,
  instructions: null,
  metadata: null,
  parallel_tool_calls: true,
  temperature: null,
  top_p: null,
  tool_choice: "auto",
  tools: [],
});
const inMessage = { item_id: "msg_1", output_index: 1, content_index: 0 };

const responses = {
  spec: "openai:m",
  base: "/v1/responses",
  // The SDK's type wants a reasoning item's id. The API takes a sealed item without one, and looks up any that it is given.
  requestType: `Omit<OpenAI.Responses.ResponseCreateParamsStreaming, "input"> & {
    input: (OpenAI.Responses.ResponseInputItem | Omit<OpenAI.Responses.ResponseReasoningItem, "id">)[] }`,
  frameType: "OpenAI.Responses.ResponseStreamEvent",
  frames: [
    { type: "response.created", response: response("in_progress", []) },
    { type: "response.output_item.added", output_index: 0, item: { ...reasoning, encrypted_content: null } },
    { type: "response.output_item.done", output_index: 0, item: reasoning },
    { type: "response.output_item.added", output_index: 1, item: { ...message, status: "in_progress", content: [] } },
    { type: "response.content_part.added", ...inMessage, part: { ...text, text: "" } },
    { type: "response.output_text.delta", ...inMessage, delta: SPEECH, logprobs: [] },
    { type: "response.output_item.done", output_index: 1, item: message },
    { type: "response.output_item.added", output_index: 2, item: { ...functionCall, arguments: "" } },
    { type: "response.function_call_arguments.delta", item_id: "fc_1", output_index: 2, delta: head + tail },
    { type: "response.output_item.done", output_index: 2, item: functionCall },
    { type: "response.completed", response: response("completed", [reasoning, message, functionCall]) },
  ].map((frame, sequence_number) => ({ ...frame, sequence_number })),
  isSealed: true,
  async readWithSdk(url) {
    const client = new OpenAI(options(url.replace("/responses", "")));
    const { output } = await client.responses.stream({ model: "m", input: "Hi" }).finalResponse();
    return [output[1].content[0].text, parsed(output[2])];
  },
  echoedCall: (body) => parsed(body.input.find((item) => item.type === "function_call")),
};

const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];

const anthropic = {
  spec: "anthropic:m",
  base: "",
  requestType: "Anthropic.MessageCreateParamsStreaming",
  frameType: "Sparse<Anthropic.RawMessageStreamEvent>",
  frames: [
    { type: "message_start", message: { id: "m", type: "message", role: "assistant", content: [], usage: { input_tokens: 9 } } },
    ...block(
      0,
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: "Hm." },
      { type: "signature_delta", signature: SEAL },
    ),
    ...block(1, { type: "text", text: "" }, { type: "text_delta", text: SPEECH }),
    ...block(2, { type: "tool_use", id: "toolu_1", name, input: {} }, ...[head, tail].map((partial_json) => ({ type: "input_json_delta", partial_json }))),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 9 } },
    { type: "message_stop" },
  ],
  isSealed: true,
  async readWithSdk(url) {
    const { content } = await new Anthropic(options(url)).messages.stream({ model: "m", max_tokens: 9, messages }).finalMessage();
    return [content[1].text, { name: content[2].name, arguments: content[2].input }];
  },
  echoedCall({ messages: [, { content }] }) {
    const { name, input } = content.find(({ type }) => type === "tool_use");
    return { name, arguments: input };
  },
};

const candidate = (parts, more) => ({ candidates: [{ content: { role: "model", parts }, ...more }] });

const gemini = {
  spec: "gemini:m",
  base: "",
  // The SDK regroups the members of a request, but passes these on as they are.
  requestType: `Plain<{ generationConfig: Gemini.GenerationConfig; tools: Gemini.Tool[];
    systemInstruction: Gemini.Content; contents: Gemini.Content[] }>`,
  frameType: `Plain<Pick<Gemini.GenerateContentResponse, "candidates">>`,
  frames: [
    candidate([{ text: "Hm.", thought: true }]),
    candidate([{ text: SPEECH }]),
    candidate([{ functionCall: { name, args: CALL.arguments }, thoughtSignature: SEAL }], { finishReason: "STOP" }),
  ],
  isSealed: true,
  async readWithSdk(baseUrl) {
    const client = new GoogleGenAI({ apiKey: "key", vertexai: false, httpOptions: { baseUrl } });
    let [said, call] = ["", undefined];
    for await (const chunk of await client.models.generateContentStream({ model: "m", contents: "Hi" })) {
      if (chunk.functionCalls) [call] = chunk.functionCalls;
      else said += chunk.text ?? "";
    }
    return [said, { name: call.name, arguments: call.args }];
  },
  echoedCall({ contents: [, { parts }] }) {
    const { name, args } = parts.at(-1).functionCall;
    return { name, arguments: args };
  },
};

const ollama = {
  spec: "ollama:m",
  base: "",
  // The server knows the ids of calls, which the SDK's types leave out.
  requestType: `Omit<Ollama.ChatRequest, "messages"> & { messages: (Omit<Ollama.Message, "tool_calls"> &
    { tool_call_id?: string; tool_calls?: (Ollama.ToolCall & { id: string; type: "function" })[] })[] }`,
  frameType: "Partial<Ollama.ChatResponse>",
  frames: [
    { message: { role: "assistant", content: "", thinking: "Hm." }, done: false },
    { message: { role: "assistant", content: SPEECH }, done: false },
    { message: { role: "assistant", content: "", tool_calls: [{ function: CALL }] }, done: true, done_reason: "stop" },
  ],
  isLines: true,
  async readWithSdk(host) {
    let [said, call] = ["", undefined];
    for await (const { message } of await new Ollama({ host }).chat({ model: "m", messages, stream: true })) {
      said += message.content;
      call ??= message.tool_calls?.[0].function;
    }
    return [said, call];
  },
  echoedCall: (body) => body.messages[2].tool_calls[0].function,
};

export const providers = { chat, responses, anthropic, gemini, ollama };

/** The start of a TypeScript file in which the types above can be named. */
export const TYPES = `
import type Anthropic from "@anthropic-ai/sdk";
import type * as Gemini from "@google/genai";
import type * as Ollama from "ollama";
import type OpenAI from "openai";
/** Takes the text of an enum's member in its place, as JSON does. */
type Plain<T> = T extends string ? \`\${T}\` : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;
type Sparse<T> = T extends object ? { [Key in keyof T]?: Sparse<T[Key]> } : T;
`;
