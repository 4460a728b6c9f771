//! Picks a day's files from the names in a directory.

use super::dates::date_in;
use super::preset::Preset;
use std::collections::BTreeSet;
use std::ffi::OsString;

/// Tried in this order.
const ENDINGS: [&str; 3] = [".txt", ".txt.gz", ".txt.zst"];
const DATES_SHOWN: usize = 10;

pub enum FilesOfDay {
    /// Each preset's file, if it is there. At least one is.
    Found(Vec<Option<String>>),
    /// The newest of them, with commas between.
    OnlyOtherDates(String),
    /// With the name that the first preset's file would have.
    NoneForAnyDate(String),
}

/// There is at least one preset.
pub fn files_of_day(names: &[OsString], date: &str, presets: &[Preset]) -> FilesOfDay {
    let names: BTreeSet<&str> = names.iter().filter_map(|name| name.to_str()).collect();
    let spellings =
        |preset: &Preset, date: &str| ENDINGS.map(|ending| format!("{}{date}{ending}", preset.file_stem()));
    let file = |preset: &Preset, date: &str| {
        spellings(preset, date).into_iter().find(|name| names.contains(name.as_str()))
    };
    let has_files = |date: &str| presets.iter().any(|preset| file(preset, date).is_some());
    if has_files(date) {
        return FilesOfDay::Found(presets.iter().map(|preset| file(preset, date)).collect());
    }
    let dates: BTreeSet<_> =
        names.iter().filter_map(|name| date_in(name)).filter(|date| has_files(date)).collect();
    if dates.is_empty() {
        let [plain, ..] = spellings(&presets[0], date);
        return FilesOfDay::NoneForAnyDate(plain);
    }
    let newest: Vec<_> = dates.into_iter().rev().take(DATES_SHOWN).collect();
    FilesOfDay::OnlyOtherDates(newest.join(", "))
}
