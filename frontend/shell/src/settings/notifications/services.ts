// The services that take messages, by the kernel's words for them.
export const SERVICES: Record<string, string> = {
  ntfy: "ntfy",
  slack: "Slack",
  discord: "Discord",
  hook: "HTTPS hook",
};
