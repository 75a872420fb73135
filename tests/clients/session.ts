// One session of a real harness with a scripted model, in the home folder that the Rust test made.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import { scriptedModel } from "./scripted-model.ts";

export const home = process.env.AGENT_HOME;

/** `launch` takes the model's URL, and gives the program, its arguments and its variables. */
export async function session(provider, calls, launch) {
  const model = await scriptedModel(provider, calls);
  const { program, args, variables } = launch(model.url);
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const options = {
    env: { HOME: home, PATH, ...model.proxy, ...variables },
    cwd: home,
    timeout: 180_000,
  };
  try {
    const running = promisify(execFile)(join(import.meta.dirname, program), args, options);
    running.child.stdin.end();
    await running;
  } finally {
    model.close();
  }
  assert.deepEqual(model.strays, []);
  assert.equal(model.results.length, calls.length);
  return model;
}
