//! DNS answers over HTTPS, made alike so that the nodes which fetched them can agree.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub const MEDIA_TYPE: &str = "application/dns-json";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Reply<Records> {
    status: u16,
    #[serde(default, rename = "TC", skip_serializing)]
    is_truncated: bool,
    #[serde(default)]
    answer: Records,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Record {
    name: String,
    r#type: u16,
    data: String,
}

/// Sorted, and without TTLs. What is no whole DNS answer, such as an error page, becomes empty.
pub fn normalise(body: &[u8]) -> Vec<u8> {
    let Ok(Reply::<Vec<Record>> { status, answer, is_truncated: false }) =
        serde_json::from_slice(body)
    else {
        return Vec::new();
    };
    let alike = |record: Record| Record { name: record.name.to_ascii_lowercase(), ..record };
    let answer: BTreeSet<Record> = answer.into_iter().map(alike).collect();
    serde_json::to_vec(&Reply { status, answer, is_truncated: false })
        .expect("a reply is plain JSON")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_nodes_views_become_one() {
        let one = br#"{"Status":0,"AD":true,"Answer":[
            {"name":"a.com","type":15,"TTL":300,"data":"20 b."},
            {"name":"a.com","type":15,"TTL":300,"data":"10 a."},
            {"name":"a.com","type":1,"TTL":9,"data":"192.0.2.1"}]}"#;
        let other = br#"{"Status":0,"Answer":[
            {"name":"a.com","type":1,"TTL":1,"data":"192.0.2.1"},
            {"name":"A.com","type":15,"TTL":12,"data":"10 a."},
            {"name":"a.com","type":15,"TTL":12,"data":"20 b."}]}"#;
        assert_eq!(normalise(one), normalise(other));
        let text = String::from_utf8(normalise(one)).unwrap();
        assert!(text.contains(r#""data":"10 a.""#) && text.contains("192.0.2.1"), "{text}");
        assert_eq!(normalise(br#"{"Status":3}"#), br#"{"Status":3,"Answer":[]}"#);
        assert_eq!(normalise(br#"{"Status":0,"TC":true}"#), b"");
        assert_eq!(normalise(b"<html>Ray ID 1</html>"), b"");
    }
}
