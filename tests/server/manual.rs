//! The manual, held to what the server says and does.

use crate::helpers::commands::commands;
use crate::support::{Server, server_binary};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The fields that depend on the clock or on the build. An example may show `...` for their values, and
/// for no other.
const VARYING: [&str; 6] = ["millis", "loaded_at", "published_at", "expires_at", "score", "bytes"];

fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(page).unwrap()
}

fn reference_pages() -> Vec<PathBuf> {
    let pages = markdown_files(Path::new("docs/commands"));
    assert!(!pages.is_empty());
    pages
}

fn code_blocks(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("```").skip(1).step_by(2)
}

fn prose(markdown: &str) -> String {
    markdown.split("```").step_by(2).collect()
}

/// Each command after a `> ` prompt, with the reply shown below it.
fn examples(markdown: &str) -> impl Iterator<Item = (&str, &str)> {
    let prompts = code_blocks(markdown).flat_map(|block| block.split("\n> ").skip(1));
    prompts.map(|example| example.split_once('\n').unwrap_or((example, "")))
}

/// Single or double quotes hold an argument together.
fn arguments(mut line: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    while let Some(first) = line.chars().next() {
        let (argument, rest) = match first {
            '"' | '\'' => line[1..].split_once(first).unwrap(),
            _ => line.split_once(' ').unwrap_or((line, "")),
        };
        arguments.push(argument);
        line = rest.trim_start();
    }
    arguments
}

/// What the server's own `redis-cli` prints for a line.
fn print(server: &Server, line: &str, resp3: bool) -> String {
    let output = Command::new(format!("{}-cli", server_binary().trim_end_matches("-server")))
        .args(["-h", "127.0.0.1", "-p", &server.port.to_string(), "--no-raw"])
        .args(resp3.then_some("-3"))
        .args(arguments(line))
        .output()
        .expect("the server's redis-cli or valkey-cli must be beside it");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Whether the reply that an example shows is the one that `redis-cli` printed.
///
/// An example may show only some fields of a map, and then ends with the line `...`. Each field that it
/// shows must have been printed with the same number, name and value.
fn agrees(shown: &str, printed: &str) -> bool {
    let printed: Vec<_> = printed.split_whitespace().collect();
    let abridged = without_last_line_of_dots(shown);
    let shown: Vec<_> = abridged.unwrap_or(shown).split_whitespace().collect();
    if abridged.is_none() {
        return words_agree(&shown, &printed);
    }
    let was_printed = |field| fields(&printed).any(|printed_field| words_agree(field, printed_field));
    shown.first().is_some_and(|word| is_field_number(word)) && fields(&shown).all(was_printed)
}

/// The text of an abridged reply above its closing line `...`, or `None` if the reply is shown whole.
fn without_last_line_of_dots(reply: &str) -> Option<&str> {
    reply.trim_end().strip_suffix("\n...")
}

/// Whether a word is the number that `redis-cli` prints before a field of a map, such as `12#`.
fn is_field_number(word: &str) -> bool {
    word.strip_suffix('#').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Splits the words of a printed map into its fields.
fn fields<'a>(words: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    words.chunk_by(|_, next| !is_field_number(next))
}

/// Compares word by word, because versions of `redis-cli` break nested maps into lines differently.
fn words_agree(shown: &[&str], printed: &[&str]) -> bool {
    let is_elided = |at: usize| match shown[..=at] {
        [.., field, "=>", _type, "..."] => VARYING.contains(&field.trim_matches('"')),
        _ => false,
    };
    // Redis 7.0 prints 17 digits of a double.
    let is_same_double = |at: usize| {
        shown[..at].ends_with(&["(double)"])
            && shown[at].parse::<f64>().is_ok_and(|value| printed[at].parse() == Ok(value))
    };
    let is_same = |at| shown[at] == printed[at] || is_elided(at) || is_same_double(at);
    shown.len() == printed.len() && (0..shown.len()).all(is_same)
}

/// Runs a page's examples in order, on a server like that of `make run`.
fn run_examples(page: impl AsRef<Path>) {
    let page = page.as_ref();
    let server =
        Server::prepared(&format!("reco.data-dir {:?}", std::path::absolute("samples").unwrap()), |_| {});
    server.client().run("RECO.LOADALL . DATE 20260101");
    let markdown = read(page);
    assert!(examples(&markdown).next().is_some(), "{page:?} has no example");
    for (line, shown) in examples(&markdown) {
        let shows_a_map = shown.split_whitespace().any(is_field_number);
        let printed = print(&server, line, shows_a_map);
        assert!(agrees(shown, &printed), "{page:?}: > {line}\nshows\n{shown}\nbut prints\n{printed}");
    }
}

#[test]
fn the_readmes_sessions_print_what_they_show() {
    run_examples("README.md");
    run_examples("README.zh.md");
}

#[test]
fn the_references_examples_print_what_they_show() {
    for page in reference_pages() {
        run_examples(page);
    }
}

#[test]
fn the_guides_commands_print_what_they_show() {
    run_examples("docs/guide.md");
}

#[test]
fn the_recipes_print_what_they_show() {
    run_examples("docs/recipes.md");
}

#[test]
fn the_manual_s_app_user_can_run_the_recipes_for_recommendations() {
    let server = Server::start();
    let (mut admin, mut app) = (server.client(), server.client());
    let operations = read("docs/operations.md");
    admin.run(operations.lines().find(|line| line.starts_with("ACL SETUSER app")).unwrap());
    app.run("AUTH app app-password");
    let recipes = read("docs/recipes.md");
    let (recommendations, _) = recipes.split_once("\n## Boards").unwrap();
    let calls: Vec<_> =
        examples(recommendations).filter(|(line, _)| line.starts_with("RECO.RECOMMEND")).collect();
    assert!(calls.len() > 10);
    for (line, _) in calls {
        let refusal = app.attempt(&arguments(line)).err().filter(|error| error.contains("NOPERM"));
        assert_eq!(refusal, None, "{line}");
    }
}

#[test]
fn an_example_may_leave_out_only_a_value_that_varies() {
    assert!(agrees(r#"1# "millis" => (integer) ..."#, r#"1# "millis" => (integer) 7"#));
    assert!(!agrees(r#"1# "rows" => (integer) ..."#, r#"1# "rows" => (integer) 7"#));
    assert!(!agrees("...", "OK"));
    assert!(!agrees("", "OK"));
}

#[test]
fn an_abridged_reply_is_held_to_the_fields_that_it_shows() {
    let printed = "1# \"job\" => (integer) 5\n2# \"rows\" => (integer) 7\n";
    assert!(agrees("2# \"rows\" => (integer) 7\n...\n", printed));
    assert!(!agrees("2# \"rows\" => (integer) 7\n", printed));
    assert!(!agrees("2# \"rows\" => (integer) 8\n...\n", printed));
    assert!(!agrees("1# \"rows\" => (integer) 7\n...\n", printed));
    assert!(!agrees("2# \"rows\" =>\n...\n", printed));
    assert!(!agrees("\n...\n", printed));
    assert!(!agrees("OK\n...\n", "OK"));
}

#[test]
fn the_reference_shows_one_report_whole() {
    let page = read("docs/commands/loading.md");
    let (_, report) = examples(&page).find(|(line, _)| line.starts_with("RECO.LOAD ")).unwrap();
    assert!(report.contains("\"status\"") && without_last_line_of_dots(report).is_none());
}

/// Replaces each placeholder in a command's syntax, such as `<filters>`, with the options that it stands
/// for. The reference defines a placeholder in a code block that starts with `<filters> =`.
fn expand_placeholders(syntax: &str, reference: &str) -> String {
    let mut syntax = syntax.to_owned();
    for block in code_blocks(reference) {
        if let Some((name, options)) = block.strip_prefix("text\n<").and_then(|rest| rest.split_once("> =")) {
            syntax = syntax.replace(&format!("<{name}>"), options);
        }
    }
    assert!(!syntax.contains('<'), "a placeholder has no definition: {syntax}");
    syntax
}

#[test]
fn the_reference_opens_every_command_with_its_syntax_its_cost_and_an_example() {
    let reference: String = reference_pages().iter().map(read).collect();
    let overview = read("docs/commands.md");
    for (name, words) in commands(&Server::start()) {
        let section = reference.split("\n## ").find_map(|section| section.strip_prefix(&format!("{name}\n")));
        let section = section.unwrap_or_else(|| panic!("{name} is not in the reference"));
        let [before, syntax, cost, example, ..] = section.split("```").collect::<Vec<_>>()[..] else {
            panic!("{name} lacks its syntax or an example");
        };
        assert_eq!(before.trim(), "", "{name} does not open with its syntax");
        let (_, syntax) = syntax.split_once(&name).unwrap();
        let syntax = expand_placeholders(syntax, &reference);
        let documented: Vec<_> = syntax
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        assert_eq!(documented, words, "{name}");
        assert!(cost.trim().starts_with("Cost: O("), "{name} has no cost");
        let is_shown = example.lines().any(|line| line.split(' ').take(2).eq([">", &name]));
        assert!(is_shown, "{name} has no example");
        assert!(
            overview.contains(&format!("[`{name}`](commands/")),
            "{name} is not in the table of commands"
        );
    }
}

#[test]
fn the_sample_config_names_every_setting() {
    for name in Server::start().client().map("CONFIG GET reco.*").as_object().unwrap().keys() {
        assert!(include_str!("../../redis.conf").contains(&format!("{name} ")), "{name}");
    }
}

fn markdown_files(directory: &Path) -> Vec<PathBuf> {
    let of_entry = |entry: fs::DirEntry| match entry.file_name().to_string_lossy().as_ref() {
        name if name.starts_with('.') || ["target", "node_modules"].contains(&name) => vec![],
        name if name.ends_with(".md") => vec![entry.path()],
        _ if entry.path().is_dir() => markdown_files(&entry.path()),
        _ => vec![],
    };
    fs::read_dir(directory).unwrap().map(Result::unwrap).flat_map(of_entry).collect()
}

/// Whether a heading has this anchor, as GitHub makes them.
fn has_anchor(markdown: &str, anchor: &str) -> bool {
    prose(markdown).lines().filter(|line| line.starts_with('#')).any(|heading| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').eq(anchor.chars())
    })
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let pages = markdown_files(Path::new("."));
    assert!(pages.contains(&"./docs/commands.md".into()));
    let mut broken = Vec::new();
    for page in pages {
        let text = prose(&read(&page));
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !(target.exists() && (anchor.is_empty() || has_anchor(&read(&target), anchor))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn every_cron_line_has_a_path_that_finds_an_installed_client() {
    let pages: Vec<_> = markdown_files(Path::new("docs")).iter().map(read).collect();
    let crontabs: Vec<_> =
        pages.iter().flat_map(|page| code_blocks(page)).filter(|block| block.contains(" * * * ")).collect();
    assert!(!crontabs.is_empty());
    for crontab in crontabs {
        assert!(crontab.contains("\nPATH=/usr/local/bin:/usr/bin"), "{crontab}");
    }
}
