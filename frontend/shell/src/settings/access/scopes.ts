// What each scope lets a token do. One with a warning stands in for a reviewer, so no member gives it.
export const SCOPES: Readonly<Record<string, { meaning: string; warning?: string }>> = {
  read: { meaning: "Call tools that only read." },
  write: { meaning: "Call tools that change or delete data." },
  scripts: { meaning: "Run its own Lua scripts, within its other scopes." },
  wire: {
    meaning: "Do what cannot be recalled, such as sending mail.",
    warning:
      "It will do so without asking you. Without this scope, it can still ask you to approve each such call.",
  },
  approvals: {
    meaning: "Decide other tokens' requests for approval.",
    warning: "It can say yes in your place, so no person sees those calls before they run.",
  },
};
