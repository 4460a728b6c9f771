//! Finds items by a part of their names.
//!
//! The server has no index for parts of texts, and a search through a million would hold it up. So the names are read
//! once, a page at a time, and are searched here.

use super::items::Catalog;
use crate::caller::Activity;
use crate::client::Client;
use crate::datasets::scan;
use crate::datasets::versions::Labels;
use crate::servers::Primaries;
use anyhow::Result;
use memchr::memmem::Finder;
use reco_core::list::IdList;

/// How many characters of a name are kept. A description may have to stand in for one.
const LONGEST_NAME: usize = 200;
/// How many words of a search count.
const MOST_WORDS: usize = 8;

/// The ids and the names of all the items of a catalogue.
#[derive(Default)]
pub struct Names {
    ids: IdList,
    /// A line for each item, with its name, a tab and its id, each as [`searchable`] spells it.
    lines: String,
    /// Where each line ends in `lines`, after its line feed.
    ends: Vec<usize>,
}

/// Some of the items that a search has found.
#[derive(Debug, PartialEq)]
pub struct Matches {
    pub ids: Vec<String>,
    /// How many were found in all.
    pub total: usize,
}

/// Spells a text in lower case, with single spaces between its words.
fn searchable(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_NAME).flat_map(char::to_lowercase).collect();
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Names {
    /// Reads the whole catalogue.
    pub fn read(client: &Client, catalog: &Catalog) -> Result<Self> {
        let (mut names, dataset) = (Self::default(), &catalog.dataset);
        let mut primaries = Primaries::find(&client.connection)?;
        let mut task = client.observer.task(dataset.key.clone());
        scan::each_page(dataset, &Labels::new(), &mut primaries, client.cancellation, |items| {
            for item in items {
                let name = catalog.looks.name_in(&serde_json::from_str(&item.entries)?);
                names.add(&item.key, &name.unwrap_or_default());
            }
            task.show(Activity::Reading, scan::percent_of(dataset, names.ends.len()));
            Ok(())
        })?;
        Ok(names)
    }

    fn add(&mut self, id: &str, name: &str) {
        self.ids.push(id.as_bytes());
        self.lines.extend([&searchable(name), "\t", &searchable(id), "\n"]);
        self.ends.push(self.lines.len());
    }

    /// Finds the items whose name or id has each word of `query`, in any letter case, and gives `count` of them after
    /// the first `skip`. Those with exactly this name come first, and then those whose name starts so.
    pub fn search(&self, query: &str, skip: usize, count: usize) -> Matches {
        let query = searchable(query);
        let words: Vec<_> = query.split(' ').take(MOST_WORDS).map(Finder::new).collect();
        let longest = words.iter().max_by_key(|word| word.needle().len()).expect("a split gives a word");
        let [mut exact, mut starting, mut others] = [const { Vec::new() }; 3];
        let (lines, mut item, mut searched) = (self.lines.as_bytes(), 0, 0);
        while searched < lines.len()
            && let Some(offset) = longest.find(&lines[searched..])
        {
            while self.ends[item] <= searched + offset {
                item += 1;
            }
            let start = if item == 0 { 0 } else { self.ends[item - 1] };
            searched = self.ends[item];
            let line = &lines[start..searched];
            if words.iter().all(|word| word.find(line).is_some()) {
                match line.strip_prefix(query.as_bytes()) {
                    Some([b'\t', ..]) => exact.push(item),
                    Some(_) => starting.push(item),
                    None => others.push(item),
                }
            }
        }
        let found = [exact, starting, others].concat();
        let id_of = |&item| String::from_utf8_lossy(self.ids.get(item)).into();
        Matches { ids: found.iter().skip(skip).take(count).map(id_of).collect(), total: found.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_searches_find_what_a_look_at_each_item_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = |longest| -> String {
            (0..rng.usize(..=longest))
                .map(|_| rng.choice(['a', 'B', 'É', 'é', '茶', '1', ' ', '\n']).unwrap())
                .collect()
        };
        let items: Vec<_> = (0..300).map(|id| (id.to_string(), text(8))).collect();
        let mut names = Names::default();
        items.iter().for_each(|(id, name)| names.add(id, name));
        for _ in 0..500 {
            let query = text(4);
            let is_found = |(id, name): &&(String, String)| {
                let has = |word: &str| name.to_lowercase().contains(word) || id.contains(word);
                query.to_lowercase().split_whitespace().all(has)
            };
            let expected: Vec<_> = items.iter().filter(is_found).map(|(id, _)| id.clone()).collect();
            let Matches { mut ids, total } = names.search(&query, 0, usize::MAX);
            ids.sort_by_key(|id| id.parse::<u32>().unwrap());
            assert_eq!((total, &ids), (expected.len(), &expected), "{query:?}");
        }
    }

    #[test]
    fn the_exact_name_comes_first_and_then_those_that_start_so() {
        let mut names = Names::default();
        for (id, name) in [("1", "Green tea"), ("2", "Teapot"), ("3", "TEA"), ("4", "Mug")] {
            names.add(id, name);
        }
        assert_eq!(names.search(" tea ", 0, 9).ids, ["3", "2", "1"]);
        assert_eq!(names.search("tea", 1, 1), Matches { ids: vec!["2".into()], total: 3 });
    }
}
