// The tile uses the same tools as agents do. Its frame is sandboxed: it has no storage and no forms.
import { callTool, onAppStateChange } from "./neutron-tools.js";

const [list, field, button, problem] = document.querySelectorAll("ul, input, button, p");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Gives nothing if the call fails, and shows why. */
async function call(name, args = {}) {
  try {
    const result = await callTool({ target: "app:MY_APP:backend", name, arguments: args });
    problem.textContent = "";
    return result;
  } catch (error) {
    problem.textContent = error.message;
  }
}

function row({ id, text }) {
  const item = element("li", { textContent: text });
  const onclick = async () => (await call("MY_APP_remove", { id })) && show();
  item.append(element("button", { textContent: "×", ariaLabel: `Remove ${text}`, onclick }));
  return item;
}

async function show() {
  const result = await call("MY_APP_list");
  if (result) list.replaceChildren(...result.items.map(row));
}

button.addEventListener("click", async () => {
  button.disabled = true;
  if (await call("MY_APP_add", { text: field.value })) {
    field.value = "";
    await show();
  }
  button.disabled = false;
});
field.addEventListener("keydown", ({ key }) => key === "Enter" && button.click());

// The shell sends this after any write to the app, an agent's included.
onAppStateChange("backend", show);
show();
