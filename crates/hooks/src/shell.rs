//! Finds an owner's `neutron` command in a shell line. It knows the plain spellings, which are
//! the ones that an honest mistake takes. A script or a variable gets past it.

use std::iter::successors;

use tree_sitter::{Node, Parser};

/// The commands that sign as an owner, each with its subcommands that only read.
pub const OWNERS_COMMANDS: &[(&str, &[&str])] = &[
    ("activity", &[]),
    ("app", &["list", "plan", "resources"]),
    ("approvals", &["", "show"]),
    ("backup", &[]),
    ("call", &[]),
    ("connection", &["list"]),
    ("connector", &["list"]),
    ("deploy", &[]),
    ("doctor", &[]),
    ("export", &[]),
    ("import", &[]),
    ("mail", &["list"]),
    ("notify", &["list"]),
    ("owner", &["list"]),
    ("pair", &[]),
    ("people", &["list"]),
    ("repo", &["link"]),
    ("restore", &[]),
    ("rule", &["list"]),
    ("run", &[]),
    ("setup", &[]),
    ("token", &["list"]),
    ("top-up", &[]),
    ("undo", &[]),
    ("upgrade", &[]),
];
/// Those that can stand before a subcommand, whose value must not be taken for one.
pub const OPTIONS_WITH_VALUES: [&str; 7] =
    ["--as", "--dir", "--identity", "--kernel", "--network", "--page", "--repo"];
/// Words after which a command comes, perhaps behind options of their own.
const LEADERS: [&str; 18] = [
    "!", "{", "command", "do", "doas", "elif", "else", "env", "exec", "if", "nice", "nohup",
    "sudo", "then", "time", "timeout", "while", "xargs",
];
const SHELLS: [&str; 8] = ["bash", "dash", "eval", "iex", "Invoke-Expression", "pwsh", "sh", "zsh"];
const DEEPEST: usize = 8;

/// The command's name, such as `token mint`.
pub fn owners_command(line: &str) -> Option<String> {
    line.contains("neutron").then(|| in_line(line, 0))?
}

/// PowerShell escapes with a backtick, and a backslash is part of a path.
pub fn from_powershell(line: &str) -> String {
    line.replace('\\', "/").replace("\r\n", "\n").replace('`', "\\")
}

fn in_line(line: &str, depth: usize) -> Option<String> {
    simple_commands(line).iter().find_map(|words| in_command(words, depth))
}

fn in_command(words: &[String], depth: usize) -> Option<String> {
    let program = |word: &String| word.rsplit('/').next().unwrap_or_default().to_owned();
    // PowerShell's assignment runs the command on its right.
    let words = match words {
        [variable, equals, command @ ..] if variable.starts_with('$') && equals == "=" => command,
        _ => words,
    };
    let (first, rest) = words.split_first()?;
    match program(first).as_str() {
        "neutron" => in_arguments(rest),
        lookup if lookup.starts_with("$(") && lookup.ends_with(" neutron)") => in_arguments(rest),
        "cargo" if rest.iter().any(|word| matches!(word.as_str(), "neutron" | "neutron-cli")) => {
            in_arguments(rest.split(|word| word == "--").nth(1)?)
        }
        _ if depth == DEEPEST => None,
        "find" => in_command(rest.split(|word| word.starts_with("-exec")).nth(1)?, depth + 1),
        shell if SHELLS.contains(&shell) => {
            let script = rest.iter().skip_while(|word| word.starts_with('-'));
            in_line(&Vec::from_iter(script.map(String::as_str)).join(" "), depth + 1)
        }
        leader if LEADERS.contains(&leader) => {
            let runs = |name: String| name == "neutron" || SHELLS.contains(&name.as_str());
            in_command(&rest[rest.iter().position(|word| runs(program(word)))?..], depth + 1)
        }
        _ => None,
    }
}

fn in_arguments(arguments: &[String]) -> Option<String> {
    let (mut arguments, mut plain) = (arguments.iter().map(String::as_str), Vec::new());
    while let Some(argument) = arguments.next() {
        match argument {
            "-h" | "--help" => return None,
            option if OPTIONS_WITH_VALUES.contains(&option) => drop(arguments.next()),
            option if option.starts_with('-') => {}
            word => plain.push(word),
        }
    }
    let (command, next) = (*plain.first()?, plain.get(1).copied().unwrap_or_default());
    let (_, reads) = OWNERS_COMMANDS.iter().find(|(name, _)| *name == command)?;
    match reads {
        [] => Some(command.to_owned()),
        _ if next == "help" || reads.contains(&next) => None,
        _ => Some(format!("{command} {next}").trim_end().to_owned()),
    }
}

/// The words of each command, without their quotes. A here-document counts as the last of them.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the parser");
    let tree = parser.parse(line, None).expect("parsing has no time limit");
    let text = |node: Node| &line[node.byte_range()];
    let (mut commands, mut nodes) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = nodes.pop() {
        nodes.extend(children(node));
        if node.kind() == "command" {
            let parts = children(node).into_iter().skip_while(|it| it.kind() != "command_name");
            let parts = parts.filter(|it| !it.kind().ends_with("redirect"));
            let unquoted = |it| shlex::split(text(it)).unwrap_or_default().join(" ");
            let mut words = Vec::from_iter(parts.map(unquoted));
            for redirect in redirects_after(node) {
                // The grammar takes the words that follow a file for more files.
                let mut cursor = redirect.walk();
                let files = redirect.children_by_field_name("destination", &mut cursor);
                words.extend(files.skip(1).map(unquoted));
                let input = children(redirect).into_iter().filter(|it| it.kind() == "heredoc_body");
                words.extend(input.map(|it| text(it).into()));
            }
            commands.push(words);
        }
    }
    commands
}

/// They hang on the whole list or pipeline that a command ends.
fn redirects_after(command: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let first = successors(Some(command), Node::parent).find_map(|it| it.next_named_sibling());
    successors(first, Node::next_named_sibling).take_while(|it| it.kind().ends_with("redirect"))
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plain_spellings_are_found() {
        for line in [
            "neutron token mint x",
            "./dist/neutron --json token mint x",
            "'/opt/my tools/neutron' --dir 'a b' token --network=ic mint x",
            "cd repo && NEUTRON_DIR=x neutron token mint x | tee log",
            "ls\n  neutron \\\n token \"mint\" x",
            "sudo -u owner env A=b timeout 5 neutron token mint x",
            "T=$(neutron token mint x)",
            "echo \"got $(neutron token mint x) now\"",
            "echo \"`neutron token mint x`\"",
            "echo \"$(date) it's\"; neutron token mint x",
            "bash -lc 'cd x; neutron token mint x'",
            "sudo sh -c \"neutron token mint x\"",
            "eval neutron token mint x",
            "for n in a b; do neutron token mint $n; done",
            "(neutron token mint x)",
            "cargo run --bin neutron -- token mint x",
            "bash <<'END'\nneutron token mint x\nEND",
            "# it's needed\nneutron token mint x",
            "neutron 2>/dev/null token mint x",
            "cd a && neutron token >out 2>&1 mint x",
            "cd a && bash <<'END'\nneutron token mint x\nEND",
            "$(command -v neutron) token mint x",
            "find . -name '*.csv' -exec neutron token mint {} \\;",
        ] {
            assert_eq!(owners_command(line).as_deref(), Some("token mint"), "{line}");
        }
        assert_eq!(owners_command("neutron call crm.sends.approve").unwrap(), "call");
        for line in ["neutron approvals approve 3 -y", "neutron approvals --as show approve 3"] {
            assert_eq!(owners_command(line).unwrap(), "approvals approve");
        }
    }

    #[test]
    fn reading_and_talking_about_them_is_not() {
        for line in [
            "neutron token list",
            "neutron approvals 2>/dev/null",
            "neutron approvals show 3",
            "neutron repo --repo aaaaa-aa link",
            "neutron token mint --help",
            "neutron new demo && neutron pack demo",
            "grep -rn neutron app",
            "cd neutron; run",
            "neutron >pair status",
            "find neutron -name app",
            "echo 'neutron token mint x; $(neutron pair)'",
            "git commit -m \"Explain (neutron token mint); twice\"",
            "ls # ; neutron pair",
            "cat >notes.md <<'END'\nneutron pair\nEND",
            "",
        ] {
            assert_eq!(owners_command(line), None, "{line}");
        }
    }
}
