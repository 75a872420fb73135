// What to call this browser in its person's list of devices. They can rename it.

// Browsers also name those that they descend from, so the most particular come first.
const BROWSERS = {
  Edge: /Edg(A|iOS)?\//,
  Opera: /OPR\//,
  "Samsung Internet": /SamsungBrowser\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
};

export function deviceLabel(userAgent: string): string {
  const firstOf = (names: Record<string, RegExp>): string | undefined =>
    Object.entries(names).find(([, mark]) => mark.test(userAgent))?.[0];
  const [browser = "Browser", system] = [firstOf(BROWSERS), firstOf(SYSTEMS)];
  return system ? `${browser} on ${system}` : browser;
}
