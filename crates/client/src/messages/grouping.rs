//! Says each thing once, however many nodes or indexes it holds for.

use std::collections::HashSet;

/// Groups pairs of a subject and a statement by their statement. Returns each distinct statement once, in the
/// order in which they first come, with the distinct subjects that it was paired with.
pub fn grouped<S: PartialEq, T: PartialEq>(pairs: impl IntoIterator<Item = (S, T)>) -> Vec<(Vec<S>, T)> {
    let mut groups: Vec<(Vec<S>, T)> = Vec::new();
    for (subject, statement) in pairs {
        match groups.iter_mut().find(|(_, known)| *known == statement) {
            Some((subjects, _)) if subjects.contains(&subject) => {}
            Some((subjects, _)) => subjects.push(subject),
            None => groups.push((vec![subject], statement)),
        }
    }
    groups
}

/// Removes repeated texts, and keeps the order. A node that is down, for example, fails every index in the same
/// words.
pub fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.into_iter().filter(|text| seen.insert(text.clone())).collect()
}

/// An error, with the place where it happened.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The name of a node. For a copy of an index, the copy's tag follows.
    pub place: String,
    pub text: String,
}

/// Makes one line for each distinct error, as in `host:7001, host:7002: text`. `place_count` is the number of places
/// that were tried. A line leaves its places out if all of them failed so, or if its text names the only one that did.
pub fn merge(failures: impl IntoIterator<Item = Failure>, place_count: usize) -> Vec<String> {
    let line = |(places, text): (Vec<String>, String)| match &places[..] {
        _ if places.len() == place_count => text,
        [place] if text.contains(place) => text,
        _ => format!("{}: {text}", places.join(", ")),
    };
    let pairs = failures.into_iter().map(|Failure { place, text }| (place, text));
    grouped(pairs).into_iter().map(line).collect()
}
