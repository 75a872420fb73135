//! Files served over HTTP, with a proof for every answer.
//!
//! A proof ties a response to a path, and (but for an [`Exception`]) to nothing else in the
//! request. A dishonest node can therefore
//! refuse a file that exists, or serve one that `is_served` withholds. It cannot change
//! a byte, a header or a chunk's place, or answer with another path's file.

mod exception;
mod file;
pub(crate) mod path;

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use ic_certification::{Hash, empty, fork, merge_hash_trees, pruned};
use neutron_protocol::http::{Request, Response};

pub use self::{
    exception::Exception,
    file::{File, Outline},
    path::check_path,
};
use crate::{
    answers::{self, Answer, Answers},
    tree::Tree,
};

/// A path with a file needs these too, since its own answers hide the fallback's.
static REFUSALS: LazyLock<[Answer; 2]> =
    LazyLock::new(|| [Answer::of(&not_found()), Answer::of(&wrong_method())]);

pub struct Site<S> {
    files: BTreeMap<String, File<S>>,
    /// The further answers of paths that take more than `GET`.
    refusals: BTreeMap<String, Vec<Answer>>,
    tree: Tree,
}

impl<S> Default for Site<S> {
    fn default() -> Self {
        let mut tree = Tree::default();
        tree.insert(
            &answers::fallback(),
            REFUSALS.iter().cloned().collect::<Answers>().root_hash(),
        );
        Self { files: BTreeMap::new(), refusals: BTreeMap::new(), tree }
    }
}

impl<S> Site<S> {
    /// Replaces any earlier file. One whose path fails [`check_path`] is counted, but a request
    /// for it gets a 400.
    pub fn insert(&mut self, path: &str, file: File<S>) {
        let path = path::normalise(path);
        self.files.insert(path.clone(), file);
        if check_path(&path).is_ok() {
            self.tree.insert(&answers::exact(&path), self.answers_at(&path).root_hash());
        }
    }

    /// As [`insert`](Self::insert), with responses that [`refuse`](Self::refuse) may give there.
    pub fn insert_refusing(&mut self, path: &str, file: File<S>, refusals: &[Response]) {
        self.refusals.insert(path::normalise(path), refusals.iter().map(Answer::of).collect());
        self.insert(path, file);
    }

    pub fn remove(&mut self, path: &str) {
        let path = path::normalise(path);
        self.refusals.remove(&path);
        if self.files.remove(&path).is_some() && check_path(&path).is_ok() {
            self.tree.remove(&answers::exact(&path));
        }
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The `http_root` that [`certified_data`](crate::certified_data) takes. It depends on the
    /// files alone, and not on the order in which they came.
    pub fn root_hash(&self) -> Hash {
        self.tree.root_hash()
    }

    /// A response that verifies or, for a URL that cannot be served, a plain 400.
    ///
    /// `HEAD` gets the answer to `GET`, whose body the gateway verifies and its server then leaves
    /// out. If an empty body were certified, a node could give it to a `GET`.
    pub fn answer(
        &self,
        request: &Request,
        certificate: &[u8],
        sibling: Hash,
        is_served: impl Fn(&str) -> bool,
        read: impl Fn(&S, Range<u64>) -> Vec<u8>,
    ) -> Response {
        let path = match path::requested(&request.url) {
            Ok(path) => path,
            Err(refusal) => return plain(400, &refusal.message),
        };
        let file = self.files.get(&path);
        let (response, answer) = match (file.filter(|_| is_served(&path)), &*request.method) {
            (Some(file), "GET" | "HEAD") => file.respond(request, read),
            (Some(_), _) => refusal(wrong_method()),
            (None, _) => refusal(not_found()),
        };
        self.prove(&path, (response, answer), certificate, sibling)
    }

    /// Attaches the proof to one of the refusals that `path` was inserted with.
    pub fn refuse(
        &self,
        path: &str,
        with: Response,
        certificate: &[u8],
        sibling: Hash,
    ) -> Response {
        self.prove(&path::normalise(path), refusal(with), certificate, sibling)
    }

    fn prove(
        &self,
        path: &str,
        (response, answer): (Response, Answer),
        certificate: &[u8],
        sibling: Hash,
    ) -> Response {
        // The fallback counts only with the proof that every better place is absent.
        let (place, absent) = match self.files.get(path) {
            Some(_) => (answers::exact(path), Vec::new()),
            None => (answers::fallback(), answers::places(path)),
        };
        let shown = self.tree.witness(&place, self.answers_at(path).witness(&answer));
        let witness = (absent.iter().filter(|absent| **absent != place))
            .map(|absent| self.tree.witness(absent, empty()))
            .fold(shown, merge_hash_trees);
        answer.prove(response, certificate, &fork(pruned(sibling), witness), &place)
    }

    fn answers_at(&self, path: &str) -> Answers {
        let refusals = self.refusals.get(path).into_iter().flatten().chain(&*REFUSALS).cloned();
        self.files.get(path).into_iter().flat_map(File::answers).chain(refusals).collect()
    }
}

fn refusal(response: Response) -> (Response, Answer) {
    let answer = Answer::of(&response);
    (response, answer)
}

fn not_found() -> Response {
    plain(404, "Nothing is here.")
}

fn wrong_method() -> Response {
    plain(405, "This is a file: use GET or HEAD.").with_header("allow", "GET, HEAD")
}

fn plain(status: u16, message: &str) -> Response {
    const HEADERS: &[(&str, &str)] = &[
        ("access-control-allow-origin", "*"),
        ("cache-control", "no-store"),
        ("content-type", "text/plain; charset=utf-8"),
        ("x-content-type-options", "nosniff"),
    ];
    Response::new(status, HEADERS, format!("{message}\n"))
}
