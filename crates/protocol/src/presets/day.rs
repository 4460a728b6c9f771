//! Picks a day's files from the names in a directory.

use super::dates::date_in;
use super::kind::Kind;
use super::preset::Preset;
use std::collections::BTreeSet;
use std::ffi::OsString;

/// The endings that a day's file may have, unless [`Wanted::all`] is set.
const USUAL_FORMATS: [&str; 1] = [".txt"];
/// The endings that a day's file may have under [`Wanted::all`]. If an index has several files, the earliest
/// ending in this list wins. The empty ending is for a directory of parts.
const ALL_FORMATS: [&str; 7] = [".txt", ".csv", ".tsv", ".jsonl", ".json", ".parquet", ""];
/// What may follow the ending of a file's format, in the order of preference.
const COMPRESSIONS: [&str; 3] = ["", ".gz", ".zst"];
/// The most dates that [`FilesOfDay::OnlyOtherDates`] lists.
const DATES_SHOWN: usize = 10;

/// A choice of which of a day's files to load.
#[derive(Clone, Default)]
pub struct Wanted {
    /// Load only files of this kind. `None` means both kinds.
    pub kind: Option<Kind>,
    /// Also load the files of indexes that are not among the nine presets, and files with other endings than
    /// `.txt`.
    pub all: bool,
}

/// The result of looking for a day's files in a directory: the files, or the reason why there is none to load.
pub enum FilesOfDay {
    /// There is at least one file to load.
    Found(Day),
    /// The day has only files that need [`Wanted::all`]. The text lists their names, with commas between.
    OnlyPassedOver(String),
    /// There are files for other dates only. The text lists the newest of those dates, with commas between.
    OnlyOtherDates(String),
    /// There is no file to load for any date. The text is the name that the first preset's file would have, as an
    /// example.
    NoneForAnyDate(String),
}

/// The index files that a directory has for one date.
pub struct Day {
    /// Each index to load, with the name of its file. First come the nightly presets of the wanted kind, with
    /// `None` where the file is missing. Under [`Wanted::all`], the day's other indexes follow.
    pub files: Vec<(Preset, Option<String>)>,
    /// The day's files that are left out because [`Wanted::all`] is not set, each with its index.
    pub passed_over: Vec<(Preset, String)>,
}

/// The names in a directory.
struct Names<'a>(BTreeSet<&'a str>);

impl Names<'_> {
    /// Finds the name of the preset's file for the date, trying the endings in `formats` in their order.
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

        // Indexes are told apart by their keys, since the names `w2v` and `session_w2v` give the same key.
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

    /// Lists the names of the files in `passed_over`, with commas between. Returns `None` if there is none.
    pub fn list_passed_over(&self) -> Option<String> {
        let names: Vec<_> = self.passed_over.iter().map(|(_, file)| file.as_str()).collect();
        if names.is_empty() { None } else { Some(names.join(", ")) }
    }
}

/// Picks the files to load for `date` from the `names` in a directory.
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
