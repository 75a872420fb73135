// Telling one refusal from another.

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function nullIfMissing(error: unknown): null {
  if (hasCode(error, "not_found")) return null;
  throw error;
}
