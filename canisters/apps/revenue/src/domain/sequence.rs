//! A campaign's steps. Each keeps its id through edits, so that nobody gets one twice.

use neutron_sdk::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    letter::Wording,
    text::{Line, Prose, Slug},
};

/// Apart from its campaign, which is read far more often.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Sequence {
    pub campaign: Slug,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub last_step_id: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Of the saved step that this one replaces. Without ids, steps are known by their text, and then
    /// by their place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// In a follow-up, `Re:` alone continues the subject of the letter before.
    pub subject: Line<200>,
    /// May hold {{first_name}}, {{company|a fallback}} and the like.
    pub body_text: Prose<10_000>,
    /// Days after the letter before, or after enrolment. By default 0 for the first step, then 3.
    #[schemars(range(max = 365))]
    pub offset_days: Option<u16>,
    #[serde(default)]
    #[schemars(length(max = 20))]
    pub claim_ids: Vec<u64>,
    /// A second wording, which about half of the people get.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub b: Option<Alternative>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub subject: Line<200>,
    pub body_text: Prose<10_000>,
}

/// One of a step's two wordings.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Arm {
    /// Stands for both texts, so that an edit begins a new comparison.
    pub pair: String,
    pub is_b: bool,
}

impl Sequence {
    pub fn empty(campaign: Slug) -> Self {
        Self { campaign, steps: Vec::new(), last_step_id: 0 }
    }

    /// The step, and its number from 1.
    pub fn find(&self, id: u64) -> Option<(u32, &Step)> {
        (1..).zip(&self.steps).find(|(_, step)| step.id == Some(id))
    }

    /// The sequence with these steps, each with the id of the step that it continues or a new one.
    pub fn edited(&self, mut steps: Vec<Step>) -> Self {
        let mut free = Vec::from_iter(self.steps.iter().map(Some));
        let mut continued = vec![None; steps.len()];
        let likenesses: [fn(&Step, &Step) -> bool; 3] = [
            |old, new| old.id == new.id,
            |old, new| old.subject == new.subject && old.body_text == new.body_text,
            |old, new| old.body_text == new.body_text,
        ];
        for is_alike in likenesses {
            for (new, found) in steps.iter().zip(&mut continued).filter(|(_, it)| it.is_none()) {
                *found = free.iter().position(|old| old.is_some_and(|old| is_alike(old, new)));
                found.inspect(|at| free[*at] = None);
            }
        }
        // Whoever gives ids has said which steps are new.
        let goes_by_place = steps.iter().all(|step| step.id.is_none());
        let (mut place, mut last_step_id) = (0, self.last_step_id);
        for (step, found) in steps.iter_mut().zip(continued) {
            let in_place = || free.get_mut(place).filter(|_| goes_by_place)?.take().map(|_| place);
            step.id = match found.or_else(in_place) {
                Some(at) => {
                    place = at + 1;
                    self.steps[at].id
                }
                None => {
                    last_step_id += 1;
                    Some(last_step_id)
                }
            };
        }
        Self { campaign: self.campaign.clone(), steps, last_step_id }
    }
}

impl Step {
    /// A, and B if there is one.
    pub fn wordings(&self) -> Vec<Wording> {
        let b = self.b.iter().map(|it| (&it.subject, &it.body_text));
        let wording = |(subject, body_text): (&Line<200>, &Prose<10_000>)| Wording {
            subject: subject.clone(),
            body_text: body_text.clone(),
            claim_ids: self.claim_ids.clone(),
            send_at_ms: None,
        };
        [(&self.subject, &self.body_text)].into_iter().chain(b).map(wording).collect()
    }

    pub fn arm(&self, is_b: bool) -> Option<Arm> {
        let texts = serde_json::json!([self.subject, self.body_text, self.b.as_ref()?]);
        Some(Arm { pair: Digest::of(texts.to_string()).to_string()[..8].into(), is_b })
    }

    /// By a hash, since mailboxes are given out by id, and the two must not go together.
    pub fn wording_for(&self, person_id: u64) -> (Wording, Option<Arm>) {
        let toss = || Digest::of(format!("{person_id} {}", self.id.unwrap_or(0))).0[0] % 2 == 1;
        let is_b = self.b.is_some() && toss();
        (self.wordings().swap_remove(is_b.into()), self.arm(is_b))
    }

    pub fn days_to_wait(&self, is_first: bool) -> u64 {
        self.offset_days.map_or(if is_first { 0 } else { 3 }, u64::from)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each letter is a step's text, and a digit after it its id.
    fn edit(old: &Sequence, steps: &str) -> Sequence {
        let step = |word: &str| {
            let (text, id) = (&word[..1], word[1..].parse::<u64>().ok());
            serde_json::from_value(json!({"id": id, "subject": "Hi", "body_text": text})).unwrap()
        };
        old.edited(steps.split(' ').map(step).collect())
    }

    #[test]
    fn a_step_is_known_by_its_id_then_its_text_then_its_place() {
        let old = edit(&Sequence::empty("c".to_owned().try_into().unwrap()), "a b c");
        for (steps, ids) in [
            ("b c", vec![2, 3]),
            ("x a b c", vec![4, 1, 2, 3]),
            ("a x c y", vec![1, 2, 3, 4]),
            ("x a y", vec![4, 1, 2]),
            ("x y", vec![1, 2]),
            ("c a", vec![3, 1]),
            ("a a", vec![1, 2]),
            ("a1 x c3", vec![1, 4, 3]),
            ("x2 y2 a9", vec![2, 4, 1]),
        ] {
            let new = edit(&old, steps);
            assert_eq!(Vec::from_iter(new.steps.iter().filter_map(|it| it.id)), ids, "{steps}");
        }
    }
}
