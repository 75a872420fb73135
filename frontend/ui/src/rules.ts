// A tool's rule in words. Each condition is "always", or begins with "when", "unless" or "as".

export function describeRule(ask?: string | null, off?: string | null): string {
  if (off === "always") return "Off";
  if (off?.startsWith("as ")) return `Off, ${off}`;
  const rest = ask === "always" ? "ask" : "allow";
  const conditions = [off && `off ${off}`, ask && rest === "allow" && `ask ${ask}`].filter(Boolean);
  const text = conditions.length === 0 ? rest : `${conditions.join("; ")}; otherwise ${rest}`;
  return text.charAt(0).toUpperCase() + text.slice(1);
}
