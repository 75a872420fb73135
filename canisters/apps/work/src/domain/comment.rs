//! A comment on an item.

use neutron_sdk::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Stamp, item::Item, text};

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Comment {
    /// Its number among its item's comments, from 1.
    pub id: u64,
    pub item_id: u64,
    pub body: String,
    created: Stamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    edited: Option<Stamp>,
}

impl Comment {
    /// A comment is no edit, so the item's revision stays.
    pub fn new(item: &mut Item, body: &str, created: Stamp) -> Result<Self> {
        let body = text::required_prose("body", body)?;
        item.last_comment += 1;
        Ok(Self { id: item.last_comment, item_id: item.id, body, created, edited: None })
    }

    /// No agent puts words in another's mouth.
    pub fn edit(self, body: &str, stamp: Stamp, is_by_person: bool) -> Result<Self> {
        if !is_by_person && stamp.by != self.created.by {
            return Err(Code::Refused.because(format!(
                "only its author or a person edits a comment, and {} wrote this one: add your own",
                self.created.by
            )));
        }
        let body = text::required_prose("body", body)?;
        Ok(if body == self.body { self } else { Self { body, edited: Some(stamp), ..self } })
    }
}
