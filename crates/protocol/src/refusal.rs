//! How everything says no: a code for programs, and one sentence that says what to do next.

use std::fmt;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::word::words;

words! {
    pub enum Code else Refused {
        /// No owner, token or app is known by this credential.
        Unauthenticated = "unauthenticated",
        OwnerOnly = "owner_only",
        MissingScope = "missing_scope",
        NeedsWire = "needs_wire",
        /// The tool's app is not among the token's apps, or the tool not among the app's grants.
        NotGranted = "not_granted",
        CannotMint = "cannot_mint",
        UnknownTool = "unknown_tool",
        UnknownRoute = "unknown_route",
        BadPath = "bad_path",
        InvalidArguments = "invalid_arguments",
        TooLarge = "too_large",
        NotFound = "not_found",
        Conflict = "conflict",
        /// The idempotency key was already used for a different call.
        KeyReused = "key_reused",
        /// A store is full.
        LimitReached = "limit_reached",
        /// A rule of the app's own.
        Refused = "refused",
        OverBudget = "over_budget",
        /// Nothing was done, and the same call may work soon.
        Busy = "busy",
        LowCycles = "low_cycles",
        /// The app's tools changed under the call. Nothing was done.
        ToolsChanged = "tools_changed",
        /// The call has to be sent as an update.
        NotAQuery = "not_a_query",
        /// The app trapped or is stopped.
        AppFailed = "app_failed",
        /// The app answered with something that its schema forbids.
        BadResult = "bad_result",
        /// No answer came, so the call may or may not have run.
        OutcomeUnknown = "outcome_unknown",
        /// It has outlasted its HTTP request, and goes on.
        StillRunning = "still_running",
        /// The call ran, but its caller was revoked meanwhile, so the result is withheld.
        RevokedAfterDispatch = "revoked_after_dispatch",
        /// A procedure or script stopped at an error or a limit. Its earlier writes stand.
        ScriptFailed = "script_failed",

        /// The app's manifest does not ask for this resource.
        NotDeclared = "not_declared",
        /// An owner has switched the resource off.
        Disabled = "disabled",
        /// The kernel holds no credential of this provider for the app.
        NotConnected = "not_connected",
        /// No owner has reserved this key slot or call target for the app.
        NotReserved = "not_reserved",
        /// The resource has had its calls for the hour or the day.
        RateLimited = "rate_limited",
        /// The platform refused or failed a request that changes nothing.
        ManagementFailure = "management_failure",
        /// The server answered with a redirect, which is never followed.
        Redirected = "redirected",
        /// A provider would not give a key for the code.
        ExchangeFailed = "exchange_failed",
        /// A webhook's signature is missing, wrong or stale.
        BadSignature = "bad_signature",
        /// An upgrade dropped the key slot from the manifest.
        ManifestSuspended = "manifest_suspended",
        GenerationUnavailable = "generation_unavailable",
        TargetBlocked = "target_blocked",
        ArgumentLimit = "argument_limit",
        /// The call ran, and its reply is too large.
        ReplyLimit = "reply_limit",
        ConcurrencyLimit = "concurrency_limit",
        CyclesPerCallLimit = "cycles_per_call_limit",
        CyclesDailyLimit = "cycles_daily_limit",
        CallRejected = "call_rejected",

        /// A procedure's header or syntax is wrong.
        InvalidProcedure = "invalid_procedure",
        InvalidManifest = "invalid_manifest",
        /// The archive's container is malformed or cut short.
        InvalidArchive = "invalid_archive",
        /// A file's name in an archive is not allowed.
        InvalidPath = "invalid_path",
        Decompression = "decompression",
        /// A package, link or repository document is over a limit.
        SizeLimit = "size_limit",
        /// The module is not Wasm, or cannot be confined.
        InvalidModule = "invalid_module",
        /// The archive is sound, and its files do not make a package.
        InvalidPackage = "invalid_package",
        /// The manifest is valid, and asks for what this kernel does not provide.
        Unsupported = "unsupported",
        /// An app would be left without an app or function that it depends on.
        Dependency = "dependency",

        HashMismatch = "hash_mismatch",
        InvalidCertificate = "invalid_certificate",
        InvalidWitness = "invalid_witness",
        CertifiedDataMismatch = "certified_data_mismatch",
        UncertifiedPath = "uncertified_path",
        PresenceMismatch = "presence_mismatch",
        InvalidResponse = "invalid_response",
        InvalidConfiguration = "invalid_configuration",
        InvalidFragment = "invalid_fragment",
        InvalidUrl = "invalid_url",
        InvalidPrincipal = "invalid_principal",
        InvalidManifestId = "invalid_manifest_id",
        InvalidDigest = "invalid_digest",
        /// A repository document breaks its format.
        InvalidSchema = "invalid_schema",
        TextDecode = "text_decode",
        JsonDecode = "json_decode",
    }
}

impl Code {
    /// A refusal with this code.
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into() }
    }

    pub const fn http_status(self) -> u16 {
        match self {
            Self::StillRunning => 202,
            Self::Unauthenticated | Self::BadSignature => 401,
            Self::OwnerOnly
            | Self::MissingScope
            | Self::NeedsWire
            | Self::NotGranted
            | Self::CannotMint
            | Self::RevokedAfterDispatch => 403,
            Self::UnknownTool | Self::UnknownRoute | Self::NotFound => 404,
            Self::Conflict | Self::KeyReused | Self::LimitReached => 409,
            Self::TooLarge | Self::SizeLimit => 413,
            Self::Refused | Self::ScriptFailed => 422,
            Self::OverBudget | Self::RateLimited => 429,
            Self::AppFailed | Self::BadResult => 502,
            Self::Busy | Self::LowCycles | Self::ToolsChanged | Self::Disabled => 503,
            Self::OutcomeUnknown => 504,
            // The rest say what is wrong with the input.
            _ => 400,
        }
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub code: Code,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Refusal {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_from_a_later_release_still_decodes() {
        let bytes = candid::encode_one("needs_approval").unwrap();
        assert_eq!(candid::decode_one::<Code>(&bytes).unwrap(), Code::Refused);
    }
}
