//! Says each thing once, however many nodes or indexes it holds for.

use std::collections::HashSet;

/// Each statement once, in the order first met, with all the subjects that it was made of.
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

/// Each text once. A node that is down fails every index in the same words.
pub fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.into_iter().filter(|text| seen.insert(text.clone())).collect()
}
