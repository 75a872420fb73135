//! An item's comments.

use neutron_sdk::{
    Caller, Result,
    store::{self, Limit, Page, Record, Source, paged},
    tool,
};

use super::{Cursor, stamp};
use crate::domain::{comment::Comment, item::Item};

const BODY_LENGTH: usize = 4000;

paged!(Comments { comments: Comment, next: u64 });

pub fn page(item: &Item, cursor: Option<Cursor>, limit: Option<Limit>) -> Comments {
    let cursor = cursor
        .map(|Cursor(id)| store::Cursor(Comment::key_of(item.id, id.min(item.last_comment + 1))));
    let Page { items, next } = Source::List(item.comments()).page(cursor, limit, Some);
    Comments {
        comments: items,
        next: next.and_then(|key| store::get(&key)).map(|it: Comment| it.id),
    }
}

/// Adds a comment in your name. The item's revision stays.
#[tool(write, additive, name = "work.items.comment", route = "POST /api/work/items/{id}/comments")]
pub fn add(
    caller: &Caller,
    id: u64,
    #[schemars(length(max = BODY_LENGTH))] body: String,
) -> Result<Comment> {
    let mut item = store::need::<Item>(&id)?;
    let comment = store::add(Comment::new(&mut item, &body, stamp(caller))?)?;
    store::put(&item);
    comment.check_fits().map(|()| comment)
}

/// Replaces the text of a comment of your own. It then says who edited it, and when.
#[tool(write, name = "work.comments.update")]
#[tool(route = "PATCH /api/work/items/{item_id}/comments/{id}")]
pub fn update(
    caller: &Caller,
    item_id: u64,
    id: u64,
    #[schemars(length(max = BODY_LENGTH))] body: String,
) -> Result<Comment> {
    store::add(Comment::find(item_id, id)?.edit(&body, stamp(caller), caller.is_person())?)
}

/// Deletes a comment, and returns what it held. An owner can undo that.
#[tool(write, name = "work.comments.delete")]
#[tool(route = "DELETE /api/work/items/{item_id}/comments/{id}")]
pub fn delete(item_id: u64, id: u64) -> Result<Comment> {
    store::delete(&Comment::find(item_id, id)?.key())
}
