use serde_json::{Value, json};

use super::*;

fn filled(template: &str, mut lead: Value) -> (String, Vec<String>) {
    lead["email"] = "a@b.example".into();
    let campaign = "test".to_owned().try_into().unwrap();
    let person = Person::found(1, campaign, serde_json::from_value(lead).unwrap(), 1);
    let mut filler = Filler { person: &person, sender_name: "", missing: BTreeSet::new() };
    (filler.fill(template), filler.missing.into_iter().collect())
}

#[test]
fn a_missing_field_is_named_and_never_left_blank() {
    let template = "{{ firstName }} of {{company|your firm}}, {{title|}}";
    let (text, missing) = filled(template, json!({"first_name": "{{company}}", "company": "#N/A"}));
    assert_eq!(text, "{{company}} of your firm, {{title}}");
    assert_eq!(missing, ["title"]);
}

#[test]
fn a_fallback_is_read_as_other_tools_write_it() {
    for tag in [
        "{{first_name|there}}",
        r#"{{ first_name | default: "there" }}"#,
        "{{ first_name | default:'there' }}",
        "{{ first_name | default: “there” }}",
        "{{ contact.firstname|default('there', true) }}",
        r#"{{firstName | fallback: "there"}}"#,
        r#"{{First Name | "there"}}"#,
        "{{firstName || 'there'}}",
    ] {
        let template = format!("Hi {tag},");
        assert!(check(&template, &BTreeSet::new()).is_ok(), "{tag}");
        assert_eq!(filled(&template, json!({})), ("Hi there,".into(), vec![]), "{tag}");
        assert_eq!(filled(&template, json!({"first_name": "Ann"})).0, "Hi Ann,", "{tag}");
    }
}

#[test]
fn a_tag_that_is_no_field_is_refused_and_holds_a_stored_letter() {
    for tag in [
        "{{frist_name}}",
        "{{name",
        "{{}}",
        "{{{name}}}",
        "{first_name}}",
        "{{ first_name | capitalize }}",
        "{{ first_name | truncate: 5 }}",
        "{{ first_name | default: nickname }}",
        r#"{{ first_name | default: "there" | upcase }}"#,
        "{{firstName|lastName}}",
        "{{firstName|Hi|Hello}}",
        "{{first_name|[First Name]}}",
        "{{RANDOM | Hi | Hello}}",
        "{{ personalization_token('contact.firstname', 'there') }}",
        "{{#if first_name}}",
        "*|FNAME|*",
        "{first_name}",
        "{ icebreaker }",
        "{FirstName:there}",
        "{!Contact.FirstName}",
        "${x}",
        "{% if first_name %}",
        "<%= name %>",
        "{Hi|Hello}",
        "{Hi {{first_name}}|Hello}",
        "%FIRSTNAME%",
        "%DEAL_VALUE%",
        "%%first_name%%",
        "%recipient.first_name%",
        "[First Name]",
        "[Company]",
        "[Your name here]",
        "[Vorname]",
        "[insert pain point]",
        "[PAIN_POINT]",
        "[firstname,fallback=there]",
        "[[x]]",
        "<<x>>",
        "<< First Name >>",
        "<first name>",
        "«First_Name»",
        "$[FNAME]$",
        "#firstname#",
    ] {
        let template = format!("Save 5%. Hi {tag}, [1] hello");
        let refusal = check(&template, &BTreeSet::new()).expect_err(tag);
        assert!(refusal.message.contains("{{first_name|a fallback}}"), "{refusal}");
        assert_eq!(filled(&template, json!({"first_name": "Ann"})).1.len(), 1, "{tag}");
    }
}

#[test]
fn prose_may_have_brackets_and_percentages() {
    for prose in [
        "Up 20%, then 30%-40% and 5%/10%: 100% sure",
        "[Webinar] He said it was fine [sic] [1] [see below] [EXTERNAL]",
        "[{{company}}] and <{{email}}>",
        "https://a.example/caf%C3%A9tude%20x%E2%80%99s?a[]=1&b=%2Fname%2F",
        "Read about [the company](https://a.example)",
        "Ann <ann@a.example>, if a < b and c > d, << bonjour >> et « nom »",
        r#"Send {"a": 1} for the set {1, 2} :-}"#,
        "From $5 to $10, we are #1 and #2",
        "{{company|your firm (or team)}}, {{first_name|y'all}}, your {{company|company}}",
    ] {
        assert_eq!(check(prose, &BTreeSet::new()), Ok(()), "{prose}");
        assert_eq!(filled(prose, json!({"company": "[Name]"})).1, [""; 0], "{prose}");
    }
}
