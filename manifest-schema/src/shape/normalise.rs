//! Brings a valid value into the one form that is hashed.

use neutron_protocol::text;
use serde_json::Value;

use super::{Order, Presence, Shape};
use crate::json::Json;

impl Shape {
    pub fn normalise(&self, value: &mut Value) {
        match (*self, value) {
            (Self::Text(longest), Value::String(written)) if !written.is_ascii() => {
                if let Ok(composed) = text::safe(written, longest) {
                    *written = composed;
                }
            }
            (Self::Array(shape, _, order), Value::Array(items)) => {
                items.iter_mut().for_each(|item| shape.normalise(item));
                order.sort(items);
            }
            (Self::Map(_, shape, _), Value::Object(members)) => {
                members.values_mut().for_each(|member| shape.normalise(member));
            }
            (Self::Object(known), Value::Object(members)) => {
                for member in known {
                    if let Some(value) = members.get_mut(member.name) {
                        member.shape.normalise(value);
                    } else if member.presence == Presence::EmptyIfAbsent {
                        members.insert(member.name.into(), Value::Array(Vec::new()));
                    }
                }
            }
            (Self::Ruled(shape, _), value) => shape.normalise(value),
            _ => {}
        }
    }
}

impl Order {
    fn sort(self, items: &mut [Value]) {
        match self {
            Self::Written(_) => {}
            Self::Sorted(_) => items.sort_by(|a, b| self.key(a).cmp(&self.key(b))),
            Self::Joined(members) => items.sort_by_cached_key(|item| {
                members.iter().map(|member| item[member].text()).collect::<Vec<_>>().join(":")
            }),
        }
    }
}
