//! Picks a day's files from the names in a directory.

use super::dates::date_in;
use super::kind::Kind;
use super::preset::Preset;
use std::collections::BTreeSet;
use std::ffi::OsString;

/// Each list is tried in its order. A directory of parts has no ending.
const USUAL_FORMATS: [&str; 1] = [".txt"];
const ALL_FORMATS: [&str; 7] = [".txt", ".csv", ".tsv", ".jsonl", ".json", ".parquet", ""];
const COMPRESSIONS: [&str; 3] = ["", ".gz", ".zst"];
const DATES_SHOWN: usize = 10;

/// Which of a day's files to load.
#[derive(Clone, Default)]
pub struct Wanted {
    pub kind: Option<Kind>,
    /// Also those that are not among the nine, and those with other endings than `.txt`.
    pub all: bool,
}

pub enum FilesOfDay {
    Found(Day),
    /// Their names, with commas between.
    OnlyPassedOver(String),
    /// The newest of them, with commas between.
    OnlyOtherDates(String),
    /// With the name that the first preset's file would have.
    NoneForAnyDate(String),
}

pub struct Day {
    /// The nine, each with its file if that is there, and then the others that are wanted.
    pub files: Vec<(Preset, Option<String>)>,
    /// The files that only [`Wanted::all`] would add.
    pub passed_over: Vec<(Preset, String)>,
}

struct Names<'a>(BTreeSet<&'a str>);

impl Names<'_> {
    fn file(&self, preset: &Preset, date: &str, formats: &[&str]) -> Option<String> {
        let endings = formats
            .iter()
            .flat_map(|format| COMPRESSIONS.map(|compression| format!("{format}{compression}")));
        endings
            .map(|ending| format!("{}{date}{ending}", preset.file_stem()))
            .find(|name| self.0.contains(name.as_str()))
    }

    fn day(&self, date: &str, wanted: &Wanted) -> Day {
        let formats = if wanted.all { &ALL_FORMATS[..] } else { &USUAL_FORMATS };
        let with_file = |preset: Preset| {
            let file = self.file(&preset, date, formats);
            (preset, file)
        };
        let mut files: Vec<_> = Preset::nightly(wanted.kind).into_iter().map(with_file).collect();

        // `w2v` and `session_w2v` are one index.
        let found = files.iter().filter(|(_, file)| file.is_some());
        let mut taken: BTreeSet<_> = found.map(|(preset, _)| preset.index_key("")).collect();
        let mut others = Vec::new();
        for preset in
            self.0.iter().filter(|name| name.contains(date)).filter_map(|name| Preset::of_file(name))
        {
            if wanted.kind.is_none_or(|kind| kind == preset.kind)
                && preset.check_name().is_ok()
                && let Some(file) = self.file(&preset, date, &ALL_FORMATS)
                && taken.insert(preset.index_key(""))
            {
                others.push((preset, file));
            }
        }
        if wanted.all {
            files.extend(others.drain(..).map(|(preset, file)| (preset, Some(file))));
        }
        Day { files, passed_over: others }
    }
}

impl Day {
    fn is_empty(&self) -> bool {
        self.files.iter().all(|(_, file)| file.is_none())
    }

    /// The names of the files that are passed over, with commas between. `None` if there is none.
    pub fn list_passed_over(&self) -> Option<String> {
        let names: Vec<_> = self.passed_over.iter().map(|(_, file)| file.as_str()).collect();
        if names.is_empty() { None } else { Some(names.join(", ")) }
    }
}

pub fn files_of_day(names: &[OsString], date: &str, wanted: &Wanted) -> FilesOfDay {
    let names = Names(names.iter().filter_map(|name| name.to_str()).collect());
    let day = names.day(date, wanted);
    if !day.is_empty() {
        return FilesOfDay::Found(day);
    }
    if let Some(files) = day.list_passed_over() {
        return FilesOfDay::OnlyPassedOver(files);
    }
    let dates: BTreeSet<_> = names.0.iter().filter_map(|name| date_in(name)).collect();
    let newest: Vec<_> = dates
        .into_iter()
        .rev()
        .filter(|date| !names.day(date, wanted).is_empty())
        .take(DATES_SHOWN)
        .collect();
    if newest.is_empty() {
        return FilesOfDay::NoneForAnyDate(format!(
            "{}{date}{}",
            day.files[0].0.file_stem(),
            USUAL_FORMATS[0]
        ));
    }
    FilesOfDay::OnlyOtherDates(newest.join(", "))
}
