// Amounts as people read and type them. The canister keeps whole minor units.

/** ISO 4217's, as the canister has them. A browser's own differ for some, and change over time. */
const UNUSUAL_DECIMALS: [number, string][] = [
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"],
  [3, "BHD IQD JOD KWD LYD OMR TND"],
  [4, "CLF UYW"],
];

function decimalsOf(currency: string): number {
  if (!/^[a-z]{3}$/i.test(currency)) throw new Error("A currency is three letters, such as EUR.");
  return UNUSUAL_DECIMALS.find(([, codes]) => codes.includes(currency.toUpperCase()))?.[0] ?? 2;
}

export function formatMoney(minor: number, currency: string): string {
  const decimals = decimalsOf(currency);
  const options = { style: "currency", currency, minimumFractionDigits: decimals } as const;
  return (minor / 10 ** decimals).toLocaleString(undefined, options);
}

/** Each currency by itself, since they are never added. */
export function formatAmounts(amounts: Record<string, number | undefined>): string {
  const parts = Object.entries(amounts).map(([code, minor = 0]) => formatMoney(minor, code));
  return parts.join(" and ") || "Nothing";
}

export function editableAmount(minor: number, currency: string): string {
  return (minor / 10 ** decimalsOf(currency)).toFixed(decimalsOf(currency));
}

/** Takes `1,234.50`, `1.234,5` and `1 234` alike, and refuses what could mean two amounts. */
export function parseAmount(typed: string, currency: string): number {
  const decimals = decimalsOf(currency.trim());
  const text = typed
    .normalize("NFKC")
    .replace("−", "-")
    .replace(/[\s'’\p{Sc}]/gu, "");
  const [, sign, whole = "", separator, point, fraction = ""] =
    /^([+-]?)(\d*|[1-9]\d{0,2}(?:([.,])\d{3})(?:\3\d{3})*)(?:([.,])(\d{1,2}))?$/.exec(text) ?? [];
  const isClear = !(separator && (separator === point || (decimals > 2 && !point)));
  const [, units, fine] = /^(-?\d+)\.(\d{3,})$/.exec(text) ?? [];
  if (fine && fine.length <= decimals) return Number(`${units}${fine.padEnd(decimals, "0")}`);
  if (!(whole || fraction) || !isClear || fraction.length > decimals) {
    throw new Error(`"${typed}" is no clear amount. Write it like ${(1250).toFixed(decimals)}.`);
  }
  return Number(`${sign}${whole.replace(/\D/g, "")}${fraction.padEnd(decimals, "0")}`);
}
