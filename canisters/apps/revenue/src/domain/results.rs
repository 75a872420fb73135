//! What letters have led to, and whether one wording does better than another.

use neutron_sdk::Millis;
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{sequence::Arm, text::Slug};

/// Below these, the test's arithmetic does not hold.
const LEAST_SENT: i64 = 30;
const LEAST_REPLIES: i64 = 10;
/// The z of one chance in a hundred. That is strict, since people look more than once.
const CLEAR: f64 = 2.576;

/// What a letter's results are counted under.
#[derive(Clone, Deserialize, Serialize)]
pub struct Origin {
    pub campaign: Slug,
    pub left_at_ms: Millis,
    pub step_id: Option<u64>,
    pub arm: Option<Arm>,
    pub from: Option<Address>,
}

/// A person's reply and win, put down to the last letter that they had before they first answered.
#[derive(Clone, Deserialize, Serialize)]
pub struct Credit {
    pub person_id: u64,
    pub origin: Origin,
    pub has_replied: bool,
    pub is_won: bool,
}

#[derive(Clone, Copy, Debug, Default, JsonSchema, Serialize)]
pub struct Figures {
    pub sent: i64,
    pub replied: i64,
    pub won: i64,
}

#[derive(Clone, Copy, Debug, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    TooEarly,
    Unclear,
    A,
    B,
}

impl Difference {
    /// By the two-proportion z-test of their replies.
    pub fn between(a: Figures, b: Figures) -> Self {
        let (sent, replied) = (a.sent + b.sent, a.replied + b.replied);
        if a.sent.min(b.sent) < LEAST_SENT || replied.min(sent - replied) < LEAST_REPLIES {
            return Self::TooEarly;
        }
        let rate = |replied: i64, sent: i64| replied as f64 / sent as f64;
        let pooled = rate(replied, sent);
        let error = (pooled * (1.0 - pooled) * (rate(1, a.sent) + rate(1, b.sent))).sqrt();
        match (rate(a.replied, a.sent) - rate(b.replied, b.sent)) / error {
            z if z >= CLEAR => Self::A,
            z if z <= -CLEAR => Self::B,
            _ => Self::Unclear,
        }
    }

    pub fn sentence(self) -> &'static str {
        match self {
            Self::TooEarly => {
                "It is too early to tell: each needs 30 letters, and the two 10 replies."
            }
            Self::Unclear => "So far the difference could be chance.",
            Self::A => "Wording A gets more replies, and that is unlikely to be chance.",
            Self::B => "Wording B gets more replies, and that is unlikely to be chance.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Difference::*, *};

    #[test]
    fn a_difference_counts_only_with_enough_letters_and_beyond_chance() {
        let of = |(replied, sent)| Figures { sent, replied, won: 0 };
        for (a, b, difference) in [
            ((0, 0), (0, 0), TooEarly),
            ((20, 29), (0, 300), TooEarly),
            ((9, 500), (0, 500), TooEarly),
            ((10, 500), (0, 500), A),
            // z is 2.24, and then 2.68.
            ((10, 200), (22, 200), Unclear),
            ((10, 200), (25, 200), B),
        ] {
            assert_eq!(Difference::between(of(a), of(b)), difference, "{a:?} {b:?}");
        }
    }
}
