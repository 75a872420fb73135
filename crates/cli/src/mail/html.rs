//! HTML mail as text. The parser's own conversion drops a link's address, and runs blocks together.

use std::sync::LazyLock;

use mail_parser::decoders::html::html_to_text;
use regex::Regex;

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?is)<a\s[^>]*?href=["'](https?://[^"'<>\s]+)["'][^>]*>(.*?)</a>"#).unwrap()
});
static BLOCKS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(</?(div|blockquote|li|tr|h\d)\b[^>]*>\s*)+").unwrap());

pub fn to_text(html: &str) -> String {
    let linked = LINK.replace_all(html, |it: &regex::Captures| match &it[1] == it[2].trim() {
        true => it[1].to_owned(),
        false => format!("{} &lt;{}&gt;", &it[2], &it[1]),
    });
    html_to_text(&BLOCKS.replace_all(&linked, "<br>"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_keep_their_address_and_blocks_their_lines() {
        let html = r#"<div>See <A class="x" href="https://a.test/?b&amp;c">our spec</a></div>
            <div><a href='https://a.test'>https://a.test</a></div>Ann wrote:<blockquote>Hello</blockquote>"#;
        let lines = ["See our spec <https://a.test/?b&c>", "https://a.test", "Ann wrote:", "Hello"];
        assert_eq!(Vec::from_iter(super::to_text(html).trim().lines()), lines);
    }
}
