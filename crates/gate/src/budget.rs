//! Daily budgets, in cycles. The tariff follows what the platform charges a 13-node subnet's
//! canisters for carrying a call; it is an estimate, which the kernel scales to its subnet.

/// About 12,000 small calls.
pub const DEFAULT_DAILY: u64 = 500_000_000_000;

/// A request through the proxy and the kernel, refused or not.
pub const fn request_fee(argument_bytes: usize) -> u64 {
    25_000_000 + 4_000 * argument_bytes as u64
}

/// The hop from the kernel to one app.
pub const DISPATCH_FEE: u64 = 15_000_000;

/// A hop that carries bytes which no request fee has paid for.
pub const fn dispatch_fee(bytes: usize) -> u64 {
    DISPATCH_FEE + 2_000 * bytes as u64
}

/// The way back.
pub const fn reply_fee(bytes: usize) -> u64 {
    4_000 * bytes as u64
}
