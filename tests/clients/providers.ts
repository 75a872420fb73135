// What a scripted model needs of each provider's streaming API: where it is asked, the results of
// the calls so far as [turn, result], and the events of an answer that makes a call or ends.

const joined = (content) => content.map?.((part) => part.text).join("") ?? content;
const turnOf = (id) => Number(id.split("_").at(-1));

export const anthropic = {
  path: /^\/v1\/messages\?/,
  results: ({ messages }) =>
    messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => [
        turnOf(block.tool_use_id),
        { failed: block.is_error === true, text: joined(block.content) },
      ]),
  events: claudeEvents,
};

export const openai = {
  path: /^\/v1\/responses$/,
  results: ({ input }) =>
    input
      .filter((item) => item.type === "function_call_output")
      .map((item) => [turnOf(item.call_id), { text: joined(item.output) }]),
  events(_, turn, call) {
    const item = call
      ? {
          type: "function_call",
          call_id: `call_${turn}`,
          namespace: "mcp__neutron",
          name: call[0],
          arguments: JSON.stringify(call[1]),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    const response = { id: `resp_${turn}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

export const google = {
  path: /:streamGenerateContent\?/,
  results: ({ contents }) =>
    contents
      .flatMap((content) => content.parts)
      .flatMap((part) => part.functionResponse?.response ?? [])
      .map(({ output, error }, turn) => [
        turn,
        { failed: error !== undefined, text: output ?? error },
      ]),
  events(_, turn, call) {
    const part = call
      ? { functionCall: { id: `call_${turn}`, name: call[0], args: call[1] } }
      : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

function claudeEvents({ model }, turn, call) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${turn}`, name: call[0], input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  const message = {
    id: `msg_${turn}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
