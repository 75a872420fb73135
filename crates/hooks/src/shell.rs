//! Finds an owner's `neutron` command in a shell line. It knows the plain spellings, which are
//! the ones that an honest mistake takes. A script or a variable gets past it.

use std::mem::take;

/// The commands that sign as an owner, each with its subcommands that only read.
pub const OWNERS_COMMANDS: &[(&str, &[&str])] = &[
    ("app", &["list", "resources"]),
    ("approvals", &["", "show"]),
    ("backup", &[]),
    ("call", &[]),
    ("connection", &["list"]),
    ("import", &[]),
    ("owner", &["list"]),
    ("pair", &[]),
    ("repo", &["link"]),
    ("restore", &[]),
    ("run", &[]),
    ("setup", &[]),
    ("token", &["list"]),
    ("top-up", &[]),
    ("upgrade", &[]),
];
const OPTIONS_WITH_VALUES: [&str; 4] = ["--dir", "--network", "--kernel", "--identity"];
/// Words after which a command comes, perhaps behind options of their own.
const LEADERS: [&str; 18] = [
    "!", "{", "command", "do", "doas", "elif", "else", "env", "exec", "if", "nice", "nohup",
    "sudo", "then", "time", "timeout", "while", "xargs",
];
const SHELLS: [&str; 8] = ["bash", "dash", "eval", "iex", "Invoke-Expression", "pwsh", "sh", "zsh"];
const DEEPEST: usize = 8;

/// The command's name, such as `token mint`.
pub fn owners_command(line: &str) -> Option<String> {
    in_line(line, 0)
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
    let start = words.iter().position(|word| !word.contains('='))?;
    let (first, rest) = words[start..].split_first()?;
    match program(first).as_str() {
        "neutron" => in_arguments(rest),
        "cargo" if rest.iter().any(|word| matches!(word.as_str(), "neutron" | "neutron-cli")) => {
            in_arguments(rest.split(|word| word == "--").nth(1)?)
        }
        _ if depth == DEEPEST => None,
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

/// The words of each command, without their quotes, and without redirections and comments.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut suspended) = (None, Vec::new());
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        let ends_command = match (quote, character) {
            (Some(open), _) if open == character => {
                quote = None;
                continue;
            }
            (None | Some('"'), '\\') => {
                word.extend(characters.next().filter(|escaped| *escaped != '\n'));
                continue;
            }
            (None, '\'' | '"') => {
                quote = Some(character);
                continue;
            }
            // A substitution runs even between double quotes, which resume after it.
            (None, ')' | '`') if suspended.last().is_some_and(|(end, _)| *end == character) => {
                quote = suspended.pop().and_then(|(_, outer)| outer);
                true
            }
            (None | Some('"'), '(' | '`')
                if quote.is_none() || character == '`' || word.ends_with('$') =>
            {
                suspended.push((if character == '(' { ')' } else { '`' }, quote.take()));
                true
            }
            (None, '#') if word.is_empty() => characters.any(|next| next == '\n'),
            (None, ';' | '&' | '|' | ')' | '\n') => true,
            (None, ' ' | '\t' | '\r') => false,
            _ => {
                word.push(character);
                continue;
            }
        };
        let is_redirection = |word: &str| word.trim_start_matches(['1', '2']).starts_with('>');
        words.extend(Some(take(&mut word)).filter(|it| !it.is_empty() && !is_redirection(it)));
        if ends_command {
            commands.push(take(&mut words));
        }
    }
    commands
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
            "# it's needed\nneutron token mint x",
        ] {
            assert_eq!(owners_command(line).as_deref(), Some("token mint"), "{line}");
        }
        assert_eq!(owners_command("neutron call crm.sends.approve").unwrap(), "call");
        assert_eq!(owners_command("neutron approvals approve 3 -y").unwrap(), "approvals approve");
    }

    #[test]
    fn reading_and_talking_about_them_is_not() {
        for line in [
            "neutron token list",
            "neutron approvals 2>/dev/null",
            "neutron approvals show 3",
            "neutron token mint --help",
            "neutron new demo && neutron pack demo",
            "grep -rn neutron app",
            "cd neutron; run",
            "echo 'neutron token mint x; $(neutron pair)'",
            "git commit -m \"Explain (neutron token mint); twice\"",
            "ls # ; neutron pair",
            "",
        ] {
            assert_eq!(owners_command(line), None, "{line}");
        }
    }
}
