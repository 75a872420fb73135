//! What letters have led to.

use super::{relay::*, *};

fn results() -> Value {
    ok("campaigns.results", json!({"id": "c"}))
}

fn figures(it: &Value) -> [u64; 3] {
    ["sent", "replied", "won"].map(|name| it[name].as_u64().unwrap())
}

#[test]
fn a_person_counts_once_for_the_last_letter_before_their_answer() {
    start_unhindered(&[MAILBOX]);
    approve_for(4);
    let first = deliver(MAILBOX);
    for (at, words) in
        [(0, "What does it cost?"), (0, "And the terms?"), (1, "Unsubscribe"), (2, AWAY)]
    {
        answer(&first[at], words);
    }
    after(3 * DAY);
    approve_the_queue();
    deliver(MAILBOX);
    answer(&first[3], "Sounds great, let's talk.");
    let draft = ok("inbox.draft_create", json!({"person_id": 10_000_004, "body_text": "Fine."}));
    wired("inbox.draft_send", json!({"id": draft["id"]}));
    deliver(MAILBOX);
    ok("deals.advance", json!({"id": 10_000_004, "state": "WON"}));
    let won = testing::Filter { row: Some(testing::last_row()), ..Default::default() };

    let outline = || {
        let it = results();
        let (steps, days) = (&it["steps"], &it["days"]);
        [&steps[0], &steps[1], &it["other_letters"], &days["2027-01-07"], &it["mailboxes"][MAILBOX]]
            .map(figures)
    };
    assert_eq!(outline(), [[4, 1, 0], [1, 1, 1], [1, 0, 0], [2, 1, 1], [6, 2, 1]]);
    let sent_since =
        |day| ok("campaigns.overview", json!({"id": "c", "since": day}))["sent"].take();
    assert_eq!(["2027-01-04", "2027-01-05", "2027-01-08"].map(sent_since), [6, 2, 0]);

    testing::undo(won, false);
    wired("people.erase", json!({"id": 10_000_001}));
    assert_eq!(outline(), [[3, 0, 0], [1, 1, 0], [1, 0, 0], [2, 1, 0], [5, 1, 0]]);
}

#[test]
fn two_wordings_are_compared_until_one_is_edited() {
    start_unhindered(&[MAILBOX]);
    let word = |b: &str| {
        let step =
            json!({"subject": "A", "body_text": "Hi", "b": {"subject": "B", "body_text": b}});
        json!({"id": "c", "steps": [step]})
    };
    refused(&agent(), "campaigns.sequence_put", word("{{typo}}"), Code::InvalidArguments, "typo");
    ok("campaigns.sequence_put", word("Hello"));
    approve_for(80);
    let (b, a): (Vec<_>, Vec<_>) =
        deliver(MAILBOX).into_iter().partition(|it| message(it).subject() == Some("B"));
    let compared = || results()["steps"][0]["wordings"].take();
    assert_eq!(compared()["better"], "too_early");
    b[..12].iter().chain(&a[..1]).for_each(|it| answer(it, "What does it cost?"));
    let sides = || [&compared()["a"], &compared()["b"]].map(figures);
    assert_eq!(sides(), [[a.len() as u64, 1, 0], [b.len() as u64, 12, 0]]);
    assert_eq!(compared()["better"], "b");

    ok("campaigns.sequence_put", word("Good day"));
    assert_eq!((sides(), figures(&results()["steps"][0])), ([[0; 3]; 2], [80, 13, 0]));
}
