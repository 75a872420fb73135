//! A canister whose only certified answers never vary.

use std::collections::BTreeMap;

use ic_certification::{Hash, empty, merge_hash_trees};
use neutron_protocol::http::Response;

use crate::{
    answers::{self, Answer, Answers},
    site::path,
    tree::Tree,
};

pub struct FixedAnswers {
    anywhere: Vec<Answer>,
    fallback: Answers,
    /// `None` where nothing is certified.
    paths: BTreeMap<String, Option<Answers>>,
    tree: Tree,
}

impl FixedAnswers {
    /// Responses that verify as the answer to any request. A dishonest node can give one in place of
    /// any other answer, so this suits refusals and little else.
    pub fn new(responses: &[Response]) -> Self {
        let anywhere = Vec::from_iter(responses.iter().map(Answer::of));
        let (fallback, mut tree) = (Answers::from_iter(anywhere.clone()), Tree::default());
        tree.insert(&answers::fallback(), fallback.root_hash());
        Self { anywhere, fallback, paths: BTreeMap::new(), tree }
    }

    /// Adds responses that verify at `path` alone.
    pub fn insert(&mut self, path: &str, responses: &[Response]) {
        let answers: Answers =
            responses.iter().map(Answer::of).chain(self.anywhere.clone()).collect();
        self.tree.insert(&answers::exact(path), answers.root_hash());
        self.paths.insert(path.into(), Some(answers));
    }

    /// Lets any response pass at `path`, and so lets a dishonest node give any.
    pub fn waive(&mut self, path: &str) {
        self.tree.insert(&answers::exact(path), waived().root_hash());
        self.paths.insert(path.into(), None);
    }

    pub fn certified_data(&self) -> Hash {
        self.tree.root_hash()
    }

    /// Attaches the proof that `response` is one of those for `url`.
    pub fn prove(&self, url: &str, response: Response, certificate: &[u8]) -> Response {
        let path = path::requested(url).unwrap_or_default();
        let shown = |answers: &Answers, answer| (answers.witness(&answer), answer);
        let (place, (witness, answer)) = match self.paths.get(&path) {
            Some(Some(answers)) => (answers::exact(&path), shown(answers, Answer::of(&response))),
            Some(None) => (answers::exact(&path), shown(&waived(), Answer::any())),
            None => (answers::fallback(), shown(&self.fallback, Answer::of(&response))),
        };
        // A place counts only with the proof that every better one is absent.
        let witness = (answers::places(&path).iter().take_while(|better| **better != place))
            .map(|absent| self.tree.witness(absent, empty()))
            .fold(self.tree.witness(&place, witness), merge_hash_trees);
        answer.prove(response, certificate, &witness, &place)
    }
}

fn waived() -> Answers {
    Answers::from_iter([Answer::any()])
}
