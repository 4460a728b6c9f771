//! Imports run one way, and the diagram in `docs/architecture.md` shows which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From each part to the parts that it imports.
type Arrows = BTreeMap<String, BTreeSet<String>>;

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().into()
}

/// Each package's name in the diagram, and its folder.
fn packages() -> Vec<(String, PathBuf)> {
    let mut packages = vec![("module".into(), ".".into()), ("cli".into(), "client".into())];
    packages.extend(entries("crates").into_iter().map(|folder| (stem(&folder), folder)));
    packages
}

/// Each file but for tests, with its module's path.
fn sources(folder: &Path, parents: &[String]) -> Vec<(Vec<String>, PathBuf)> {
    let mut found = Vec::new();
    for entry in entries(folder).into_iter().filter(|entry| stem(entry) != "tests") {
        let module = [parents, &[stem(&entry)]].concat();
        if entry.is_dir() {
            found.extend(sources(&entry, &module));
        } else {
            found.push((module, entry));
        }
    }
    found
}

fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The paths that start `text`: one for `a::b`, and two for `a::{b, c}`.
fn paths_at(text: &str) -> Vec<Vec<String>> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len());
    let start: Vec<String> =
        text[..end].split("::").filter(|name| !name.is_empty()).map(String::from).collect();
    let Some(group) = text[end..].strip_prefix('{') else { return vec![start] };
    let group = group.split('}').next().unwrap();
    assert!(!group.contains('{'), "write this nested import as several: {group}");
    let members = group.split(',').map(str::trim).filter(|member| !member.is_empty());
    members.flat_map(paths_at).map(|rest| [&start[..], &rest].concat()).collect()
}

/// What a file names in its own package, as paths from the package's root.
fn imports(module: &[String], code: &str) -> Vec<Vec<String>> {
    assert!(!code.contains("super::super"), "{module:?} should import from `crate`");
    let parent = &module[..module.len() - 1];
    let mut imports = Vec::new();
    for (root, base) in [("crate::", &[][..]), ("super::", parent)] {
        for (at, _) in code.match_indices(root) {
            imports.extend(paths_at(&code[at + root.len()..]).iter().map(|path| [base, path].concat()));
        }
    }
    imports
}

/// For each folder of a package, the arrows between the files and folders right inside it.
fn arrows_by_folder(package: &Path) -> BTreeMap<PathBuf, Arrows> {
    let root = package.join("src");
    let mut folders = BTreeMap::<PathBuf, Arrows>::new();
    for (module, file) in sources(&root, &[]) {
        for import in imports(&module, &code_of(&file)) {
            let shared = module.iter().zip(&import).take_while(|(ours, theirs)| ours == theirs).count();
            let (Some(from), Some(to)) = (module.get(shared), import.get(shared)) else { continue };
            let folder = root.join(module[..shared].join("/"));
            // Anything else is an item of the `mod.rs` or `lib.rs`, which in turn imports this file.
            let is_part = folder.join(to).is_dir() || folder.join(format!("{to}.rs")).is_file();
            let is_macro = code_of(&file).contains(&format!("$crate::{to}"));
            assert!(is_part || is_macro, "{file:?} imports {to} through its folder's list; name its file");
            if is_part {
                folders.entry(folder).or_default().entry(from.clone()).or_default().insert(to.clone());
            }
        }
    }
    folders
}

fn arrows_between_packages() -> Arrows {
    let dependencies = |folder: &Path| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let section = manifest.split("\n[dependencies]\n").nth(1).unwrap().split("\n[").next().unwrap();
        section
            .lines()
            .filter_map(|line| Some(line.strip_prefix("reco-")?.split('.').next()?.into()))
            .collect()
    };
    packages().into_iter().map(|(name, folder)| (name, dependencies(&folder))).collect()
}

/// All that can be reached from a part, by one arrow or more.
fn reach<'a>(arrows: &'a Arrows, start: &'a str) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(part) = pending.pop() {
        for next in arrows.get(part).into_iter().flatten() {
            if reached.insert(next.as_str()) {
                pending.push(next);
            }
        }
    }
    reached
}

/// The diagram's arrows under each of its labels. A line is a chain such as `a ─▶ b ─▶ c, d`.
fn diagram() -> BTreeMap<String, Arrows> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let block = page.split("```").nth(1).unwrap();
    let mut diagram = BTreeMap::<String, Arrows>::new();
    let mut label = "";
    for line in block.lines().filter(|line| line.contains("─▶")) {
        let (new_label, chain) = line.split_once("  ").unwrap();
        if !new_label.is_empty() {
            label = new_label;
        }
        let steps: Vec<Vec<_>> =
            chain.split("─▶").map(|step| step.split(',').map(str::trim).collect()).collect();
        for pair in steps.windows(2) {
            for &from in &pair[0] {
                let targets = diagram.entry(label.into()).or_default().entry(from.into()).or_default();
                targets.extend(pair[1].iter().map(|&to| to.to_owned()));
            }
        }
    }
    diagram
}

#[test]
fn no_imports_run_in_a_circle() {
    for (name, package) in packages() {
        let folders = arrows_by_folder(&package);
        assert!(!folders.is_empty(), "no import was found in {name}");
        for (folder, arrows) in folders {
            let circling: Vec<_> =
                arrows.keys().filter(|part| reach(&arrows, part).contains(&part[..])).collect();
            assert!(circling.is_empty(), "in {folder:?}, these import each other: {circling:?}");
        }
    }
}

#[test]
fn a_folders_list_holds_no_code() {
    for (_, package) in packages() {
        for (_, file) in sources(&package.join("src"), &[]).iter().filter(|(_, file)| stem(file) == "mod") {
            let is_listing = |item: &str| item.split_whitespace().any(|word| word == "mod" || word == "use");
            let code = code_of(file);
            assert!(
                code.split_terminator(';').map(str::trim).all(|item| item.is_empty() || is_listing(item)),
                "{file:?}"
            );
        }
    }
}

#[test]
fn every_file_and_every_public_type_opens_with_a_comment() {
    let declares_a_type = |line: &str| {
        let mut words = line.split_whitespace();
        words.next().is_some_and(|word| word.starts_with("pub"))
            && words.next().is_some_and(|word| ["struct", "enum", "trait", "type"].contains(&word))
    };
    let mut unexplained = Vec::new();
    for (_, package) in packages() {
        for (_, file) in sources(&package.join("src"), &[]) {
            let text = fs::read_to_string(&file).unwrap();
            if !text.starts_with("//!") {
                unexplained.push(format!("{file:?}"));
            }
            let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.starts_with("#[")).collect();
            let bare =
                lines.windows(2).filter(|pair| declares_a_type(pair[1]) && !pair[0].starts_with("///"));
            unexplained.extend(bare.map(|pair| format!("{file:?}: {}", pair[1])));
        }
    }
    assert!(unexplained.is_empty(), "{unexplained:#?}");
}

#[test]
fn the_diagram_has_a_path_for_every_import_and_an_import_for_every_arrow() {
    let mut actual = BTreeMap::from([("packages".to_owned(), arrows_between_packages())]);
    for (name, package) in packages() {
        actual.insert(name, arrows_by_folder(&package).remove(&package.join("src")).unwrap());
    }
    let diagram = diagram();
    assert!(diagram.keys().eq(actual.keys()), "the diagram has {:?}", diagram.keys());
    for (label, drawn) in &diagram {
        for (from, targets) in &actual[label] {
            for to in targets {
                assert!(reach(drawn, from).contains(&to[..]), "{label}: the diagram lacks {from} ─▶ {to}");
            }
        }
        for (from, targets) in drawn {
            let imported = actual[label].get(from).cloned().unwrap_or_default();
            assert!(targets.is_subset(&imported), "{label}: {from} imports only {imported:?}");
        }
    }
}

#[test]
fn only_the_server_crate_may_have_unsafe_code_or_the_redis_api() {
    for (name, folder) in packages().into_iter().filter(|(name, _)| name != "server") {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        assert!(manifest.contains("\n[lints]\nworkspace = true"), "{name} does not forbid unsafe code");
        assert!(!manifest.contains("redis-module"), "{name}");
    }
}

#[test]
fn the_client_does_not_need_the_server_crate() {
    let arrows = arrows_between_packages();
    assert!(reach(&arrows, "cli").contains("client"));
    assert!(!reach(&arrows, "cli").contains("server"));
}

#[test]
fn the_client_library_leaves_the_process_to_its_caller() {
    let manifest = fs::read_to_string("crates/client/Cargo.toml").unwrap();
    for package in ["clap", "indicatif", "signal-hook"] {
        assert!(!manifest.contains(package), "{package}");
    }
    let forbidden = ["print!", "println!", "stdout", "stderr", "process::", "env::", "set_hook"];
    for (_, file) in sources(Path::new("crates/client/src"), &[]) {
        let code = code_of(&file);
        for word in forbidden {
            assert!(!code.contains(word), "{file:?} uses {word}");
        }
        let is_global = |line: &str| line.split_whitespace().any(|word| word == "static");
        assert!(!code.lines().any(is_global), "{file:?} has global state");
    }
}

#[test]
fn every_file_that_the_architecture_names_exists() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let named: Vec<_> = page.split('`').filter(|code| code.ends_with(".rs") && code.contains('/')).collect();
    assert!(named.len() > 20);
    for file in named {
        assert!(Path::new(file).is_file(), "{file}");
    }
}
