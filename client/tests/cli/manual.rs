//! The commands that the guide and the READMEs give for a shell, held to what they print.

use crate::helpers::{Host, Run};
use crate::support::{Server, server_binary};
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn print(server: &Server, line: &str) -> String {
    let (program, arguments) = line.split_once(' ').unwrap();
    if program == "reco" {
        return Run::of(Host::new().against(server, arguments).current_dir(ROOT)).succeeds().out;
    }
    let mut cli = Command::new(format!("{}-cli", server_binary().trim_end_matches("-server")));
    Run::of(
        cli.args(["-h", "127.0.0.1", "-p", &server.port.to_string(), "--no-raw"]).args(arguments.split(' ')),
    )
    .out
}

/// Whether the text is what is shown, in which `...` stands for anything.
fn agrees(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    printed.char_indices().any(|(at, _)| agrees(rest, &printed[at..]))
}

/// Runs each command after a `$` on one server, and gives their number. `setup` are commands to run before.
fn run_examples(markdown: &str, setup: &[&str]) -> usize {
    let server = Server::start();
    setup.iter().for_each(|line| _ = print(&server, line));
    let examples = markdown.split("\n$ ").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let check = |example: &&str| {
        let (line, shown) = example.split_once('\n').unwrap();
        let printed = print(&server, line);
        assert!(agrees(&format!("{shown}\n"), &printed), "$ {line}\nshows\n{shown}\nbut prints\n{printed}");
    };
    examples.inspect(check).count()
}

fn read(page: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap()
}

#[test]
fn the_guides_commands_for_a_shell_print_what_they_show() {
    assert!(run_examples(&read("docs/guide.md"), &[]) > 10);
}

#[test]
fn the_readmes_go_from_two_files_to_a_page_in_three_commands() {
    for readme in ["README.md", "README.zh.md"].map(read) {
        let setup: Vec<_> =
            readme.lines().filter(|line| line.starts_with("reco ") && line.contains(" samples/")).collect();
        assert_eq!((setup.len(), run_examples(&readme, &setup)), (3, 3));
    }
}

#[test]
fn the_manuals_definition_is_accepted_and_its_user_can_run_that_shop() {
    let (server, manual) = (Server::start(), read("docs/shop.md"));
    let definition: String =
        manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    Host::new().pipe(&server, "shop set - --shop shop", definition).succeeds();
    let mut client = server.client();
    client.run(manual.lines().find(|line| line.starts_with("ACL SETUSER web")).unwrap());
    client.run("AUTH web web-password");
    assert_eq!(
        client.run_all(manual.lines().filter(|line| line.starts_with("RECO.")).map(String::from)).len(),
        3
    );
    client.run_each("RECO.TRACK shop shopper:1 purchase 1 101; RECO.SHOP.MERGE shop shopper:1 shopper:2");
    client.run("RECO.PAGE shop home shopper:2 ARM als PARAM user 2");
    client.fails("RECO.SHOP.SET shop {}", "NOPERM");
}
