//! A canister whose only certified answers never vary.

use ic_certification::Hash;
use neutron_protocol::http::Response;

use crate::{
    answers::{self, Answer, Answers},
    tree::Tree,
};

/// Responses that verify as the answer to any request. A dishonest node can give one in place of
/// any other answer, so this suits refusals and little else.
pub struct FixedAnswers {
    answers: Answers,
    tree: Tree,
}

impl FixedAnswers {
    pub fn new(responses: &[Response]) -> Self {
        let answers: Answers = responses.iter().map(Answer::of).collect();
        let mut tree = Tree::default();
        tree.insert(&answers::fallback(), answers.root_hash());
        Self { answers, tree }
    }

    pub fn certified_data(&self) -> Hash {
        self.tree.root_hash()
    }

    /// Attaches the proof to one of the responses.
    pub fn prove(&self, response: Response, certificate: &[u8]) -> Response {
        let (answer, place) = (Answer::of(&response), answers::fallback());
        let witness = self.tree.witness(&place, self.answers.witness(&answer));
        answer.prove(response, certificate, &witness, &place)
    }
}
