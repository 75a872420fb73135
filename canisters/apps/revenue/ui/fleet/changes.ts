// An edit sends only what changed, since an approval shows all that is sent.

export function ifChanged<T>(now: T, before: T | null): T | undefined {
  return now === before ? undefined : now;
}
