// The work board's tile.
import { button, expect, frameIn, iframes, openTile, test } from "./fixtures.ts";
import { fill, outcome, row, shoot, submit, tab } from "./harness/screens.ts";

test.use({ reducedMotion: "reduce" });

test("cards move by mouse and keys, a stale edit keeps its text, and a plan is decided", async ({
  shell,
  mcp,
}) => {
  const agent = (method, path, body) =>
    mcp.callTool({ name: "api_request", arguments: { method, path: `/api/work/${path}`, body } });
  const tile = await openTile(shell, "Work board");
  await shoot(tile, "Work-empty");
  await button(tile, "New project").click();
  await submit(tile, { Name: "Launch" });
  await button(tile, "New item").click();
  await submit(tile, { Title: "<b>Write the page</b>" });
  await agent("POST", "items", {
    project_id: "launch",
    title: "Check the prices",
    status: "ready",
    assignee: "dev",
  });
  const column = (name) => tile.getByRole("grid", { name });
  const card = (name) => row(column(name), "<b>Write the page</b>");
  await expect(column("Ready")).toContainText("Check the prices");

  await card("Backlog").dragTo(column("Ready"), { steps: 8 });
  await expect(card("Ready")).toBeFocused();
  for (const to of ["In progress", "In review"]) {
    await shell.keyboard.press("Shift+ArrowRight");
    await expect(card(to)).toBeFocused();
  }
  await shoot(tile, "Work-full");

  await card("In review").click();
  const item = tile.getByRole("dialog");
  await item.getByLabel("Description").fill("Mine");
  await agent("PATCH", "items/1", { expected_revision: 4, description: "Theirs", assignee: "dev" });
  await expect(item.getByRole("status")).toContainText(/changed while you were writing.*Theirs/);
  await expect(item.getByLabel("Description")).toHaveValue("Mine");
  await shoot(tile, "Work-conflict");
  await button(item, "Save mine over theirs").click();
  await expect(item).toBeHidden();
  await card("In review").click();
  await item.getByLabel("Add a comment").fill("Good.");
  await button(item, "Comment").click();
  await expect(item.getByRole("article")).toContainText("Good.");
  await button(item, "Accept as done").click();
  await expect(card("Done")).toBeVisible();
  expect((await agent("GET", "items/1")).structuredContent).toMatchObject({
    description: "Mine",
    assignee: "dev",
  });

  await agent("POST", "projects/launch/plans", { title: "Ship in May", summary: "Three steps." });
  await agent("POST", "plans/1/submit", { expected_revision: 1 });
  await tab(tile, "Plans");
  await row(tile, "Submitted").click();
  await button(tile, "Accept").click();
  // Nothing takes the button's place, where a second click would land.
  await expect(tile.getByRole("dialog")).toBeHidden();
  await row(tile, "Accepted").click();
  await button(tile, "Mark completed").click();
  await expect(row(tile, "Completed")).toBeVisible();
});

test("quick keys, typed text, a long column and a reload lose nothing", async ({ shell, cli }) => {
  const call = (tool, args) => cli("call", `work.${tool}`, JSON.stringify(args));
  await call("projects.create", { name: "C++" });
  let tile = await openTile(shell, "Work board");
  const form = tile.getByRole("dialog");
  await button(tile, "New project").click();
  await submit(tile, { Name: "C#" });
  const project = () => tile.getByRole("combobox", { name: "Project" });
  await expect(project()).toHaveValue("c-2");
  const create = (title, status) => call("items.create", { project_id: "c-2", title, status });
  const card = (name, title) => row(tile.getByRole("grid", { name }), title);
  const { id } = await create("Quick", "backlog");
  const neighbour = await create("Neighbour", "backlog");

  await test.step("three presses, before the first has been answered", async () => {
    const held = Promise.withResolvers();
    await shell.route("**/call", (route) => held.promise.then(() => route.fallback()));
    await expect(card("Backlog", "Neighbour")).toBeVisible();
    await card("Backlog", "Quick").focus();
    for (let presses = 0; presses < 3; presses++) await shell.keyboard.press("Shift+ArrowRight");
    await shell.keyboard.press("Enter");
    await expect(form).toContainText("Reading…");
    held.resolve();
    await expect(form.getByLabel("Column")).toHaveValue("in_review");
    await shell.keyboard.press("Escape");
    expect((await call("items.get", { id })).status).toBe("in_review");
    await shell.unrouteAll({ behavior: "wait" });
    await expect(card("In review", "Quick")).toBeFocused();
    await expect(outcome(tile)).toBeHidden();
    expect((await call("items.get", { id: neighbour.id })).revision).toBe(1);
  });

  await test.step("Escape and Close ask first, and Send back posts the comment", async () => {
    await card("In review", "Quick").click();
    const comment = form.getByLabel("Add a comment");
    await comment.fill("Not yet.");
    for (let presses = 0; presses < 5; presses++) await shell.keyboard.press("Escape");
    await expect(form.getByRole("alert")).toHaveText("What you typed is not saved.");
    await shoot(tile, "Work-discard");
    await button(form, "Keep writing").click();
    await expect(comment).toBeFocused();
    await button(form, "Close").click();
    await button(form, "Keep writing").click();
    await button(form, "Send back").click();
    await expect(form).toBeHidden();
    expect(await call("items.get", { id })).toMatchObject({
      status: "in_progress",
      comments: [{ body: "Not yet." }],
    });
    await card("In progress", "Quick").click();
    await comment.fill("Posted.");
    await button(form, "Comment").click();
    await expect(comment).toHaveValue("");
    await shell.keyboard.press("Escape");
    await expect(form).toBeHidden();
  });

  await test.step("every app's form asks too", async () => {
    await shell.setViewportSize({ width: 360, height: 700 });
    await button(tile, "New item").click();
    await form.getByLabel("Title").fill("Unwanted");
    await button(form, "Cancel").dblclick();
    await expect(form.getByLabel("Title")).toHaveValue("Unwanted");
    await button(shell, "Close Work board").click();
    await button(shell.getByRole("dialog", { name: "Close Work board?" }), "Cancel").click();
    const asked = shell.waitForEvent("dialog");
    await shell.evaluate(() => void setTimeout(() => location.reload()));
    await (await asked).dismiss();
    await expect(form.getByLabel("Title")).toHaveValue("Unwanted");
    await shoot(tile, "Work-discard-phone");
    await button(form, "Discard it").click();
    await expect(form).toBeHidden();
    await shell.setViewportSize({ width: 1280, height: 720 });
  });

  await test.step("a card past the first page of its column is shown", async () => {
    for (let made = 1; made < 50; made += 7) {
      await Promise.all(Array.from({ length: 7 }, () => create("Filler", "backlog")));
    }
    await button(tile, "New item").click();
    await submit(tile, { Title: "Fifty-first" });
    await expect(card("Backlog", "Fifty-first")).toBeInViewport();
    await shoot(tile, "Work-long");
  });

  await shell.reload();
  tile = await frameIn(iframes(shell, "Work board"));
  await expect(project()).toHaveValue("c-2");
});

test("whatever is made can be corrected and deleted, and items have due days and labels", async ({
  shell,
  cli,
}) => {
  const call = (tool, args) => cli("call", `work.${tool}`, JSON.stringify(args));
  const tile = await openTile(shell, "Work board");
  const item = tile.getByRole("dialog", { name: /^Item/ });
  const undo = async (summary) => {
    await button(shell.locator(".undo-toast").filter({ hasText: summary }), "Undo").click();
  };
  await button(tile, "New project").click();
  await submit(tile, { Name: "Gardn" });
  await button(tile, "Edit project").click();
  await submit(tile, { Name: "Garden" });
  await expect(tile.getByRole("option", { selected: true })).toHaveText("Garden");
  const weed = { project_id: "gardn", title: "Weed", due: "2999-05-01", labels: ["slow, dull"] };
  const { id } = await call("items.create", weed);
  await button(tile, "New item").click();
  await submit(tile, { Title: "Sow", Due: "2020-03-04", Labels: " Spring,outside, " });
  await expect(row(tile, "Sow")).toContainText(/Overdue: Mar 4, 2020SpringOutside/i);
  await expect(row(tile, "Weed")).toContainText("Due May 1, 2999");
  await shoot(tile, "Work-marks");

  await test.step("labels filter the board, and a date is cleared only on purpose", async () => {
    await tile.getByRole("combobox", { name: "Label" }).selectOption("slow, dull");
    await expect(row(tile, "Sow")).toBeHidden();
    await row(tile, "Weed").click();
    await item.getByLabel("Labels").fill("slow, dull, outside");
    await item.getByLabel("Due").press("Backspace");
    await button(item, "Save").click();
    await expect(item.getByLabel("Due")).toBeFocused();
    await item.getByLabel("Due").fill("2999-05-02");
    await button(item, "Clear the date").click();
    await button(item, "Save").click();
    await expect(item).toBeHidden();
    const { due, labels } = await call("items.get", { id });
    expect({ due, labels }).toEqual({ due: undefined, labels: ["slow, dull", "outside"] });
    await tile.getByRole("combobox", { name: "Label" }).selectOption("Any label");
  });

  await test.step("a comment, and the card that was saved last", async () => {
    await call("items.comment", { id, body: "Tomorow" });
    await row(tile, "Weed").click();
    await button(item, "Edit comment").click();
    await submit(tile, { Comment: "Tomorrow" });
    await expect(item.getByRole("article")).toContainText(/edited.*Tomorrow/);
    await shoot(tile, "Work-item");
    await shell.setViewportSize({ width: 390, height: 800 });
    await shoot(tile, "Work-item-phone");
    await button(item, "Delete comment").click();
    await expect(item.getByRole("article")).toBeHidden();
    await shell.setViewportSize({ width: 1280, height: 720 });
    await button(item, "Delete").click();
    await expect(item).toBeHidden();
    await expect(row(tile, "Weed")).toBeHidden();
    await undo("Deleted the item “Weed”.");
    await expect(row(tile, "Weed")).toBeVisible();
  });

  await test.step("a plan, and the project", async () => {
    const plan = await call("projects.plan_add", { id: "gardn", title: "Bens" });
    await tab(tile, "Plans");
    await row(tile, "Bens").click();
    await button(tile, "Edit").click();
    await call("plans.submit", { id: plan.id, expected_revision: 1 });
    const form = await fill(tile, { Title: "Beans" });
    await expect(form.getByRole("alert")).toContainText("Someone changed it first.");
    await submit(tile);
    await expect(tile.getByRole("dialog", { name: "Beans" })).toContainText("Draft");
    await shoot(tile, "Work-plan");
    await button(tile, "Delete").click();
    await expect(tile.getByText("No plans yet")).toBeVisible();

    await button(tile, "Edit project").click();
    await shoot(tile, "Work-project");
    await button(tile, "Delete project").click();
    await expect(tile.getByRole("option", { name: "Garden" })).toHaveCount(0);
    await undo("the project “Garden”");
    await expect(row(tile, "Sow")).toBeVisible();
  });
});
