//! A labelled hash tree that hashes when it is asked, and then only what changed.
//!
//! `ic-certification`'s trees hash their way to the root for every label that an insertion adds,
//! which an upgrade would pay for each of an instance's files.

use std::{cell::OnceCell, collections::BTreeMap, iter};

use ic_certification::{
    Hash, HashTree, empty, fork, fork_hash, labeled, labeled_hash, merge_hash_trees, pruned,
};

pub type Label = Vec<u8>;

/// No path in it may be the beginning of another.
#[derive(Default)]
pub struct Tree {
    children: BTreeMap<Label, Node>,
    /// The labelled children's hashes, then those of their pairs, and so on up to a single hash.
    levels: OnceCell<Vec<Vec<Hash>>>,
}

enum Node {
    Branch(Tree),
    /// The hash of a subtree, which the caller supplies again for a witness.
    End(Hash),
}

impl Tree {
    pub fn insert(&mut self, path: &[Label], end: Hash) {
        self.levels.take();
        match path {
            [] => {}
            [last] => drop(self.children.insert(last.clone(), Node::End(end))),
            [first, rest @ ..] => {
                let child = self.children.entry(first.clone());
                if let Node::Branch(branch) = child.or_insert(Node::Branch(Self::default())) {
                    branch.insert(rest, end);
                }
            }
        }
    }

    pub fn remove(&mut self, path: &[Label]) {
        let Some((first, rest)) = path.split_first() else { return };
        self.levels.take();
        if let Some(Node::Branch(branch)) = self.children.get_mut(first) {
            branch.remove(rest);
            if !branch.children.is_empty() {
                return;
            }
        }
        self.children.remove(first);
    }

    pub fn root_hash(&self) -> Hash {
        let top = self.levels().last().and_then(|top| top.first());
        top.copied().unwrap_or_else(|| empty().digest())
    }

    /// Shows `end` at `path` or, if the tree has no such path, the neighbours that prove it.
    pub fn witness(&self, path: &[Label], end: HashTree) -> HashTree {
        let Some((first, rest)) = path.split_first() else { return pruned(self.root_hash()) };
        let index = self.children.range::<Label, _>(..first).count();
        match self.children.get(first) {
            Some(Node::Branch(branch)) => self.reveal(index, first, branch.witness(rest, end)),
            Some(Node::End(_)) => self.reveal(index, first, end),
            None => (self.children.iter().enumerate())
                .take(index + 1)
                .skip(index.saturating_sub(1))
                .map(|(index, (label, node))| self.reveal(index, label, pruned(node.hash())))
                .fold(empty(), merge_hash_trees),
        }
    }

    /// This level with one child shown and the others pruned.
    fn reveal(&self, mut index: usize, label: &Label, child: HashTree) -> HashTree {
        let mut tree = labeled(label.clone(), child);
        for level in self.levels() {
            tree = match level.get(index ^ 1) {
                Some(&right) if index.is_multiple_of(2) => fork(tree, pruned(right)),
                Some(&left) => fork(pruned(left), tree),
                None => tree,
            };
            index /= 2;
        }
        tree
    }

    fn levels(&self) -> &[Vec<Hash>] {
        let join = |pair: &[Hash]| match pair {
            [left, right] => fork_hash(left, right),
            _ => pair[0],
        };
        let above =
            |level: &Vec<Hash>| (level.len() > 1).then(|| level.chunks(2).map(join).collect());
        self.levels.get_or_init(|| {
            let bottom =
                self.children.iter().map(|(label, node)| labeled_hash(label, &node.hash()));
            iter::successors(Some(bottom.collect()), above).collect()
        })
    }
}

impl Node {
    fn hash(&self) -> Hash {
        match self {
            Self::Branch(branch) => branch.root_hash(),
            Self::End(hash) => *hash,
        }
    }
}
