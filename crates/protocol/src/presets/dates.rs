//! The dates in files' names, and the labels of versions.

const DATE: &str = "%Y%m%d";

/// Finds the last run of exactly eight digits in `name` that is a valid date, written as `yyyymmdd`.
pub fn date_in(name: &str) -> Option<&str> {
    let is_date = |digits: &&str| digits.len() == 8 && jiff::civil::Date::strptime(DATE, digits).is_ok();
    name.rsplit(|c: char| !c.is_ascii_digit()).find(is_date)
}

/// Whether the whole text is a valid date, written as `yyyymmdd`.
pub fn is_date(text: &str) -> bool {
    date_in(text) == Some(text)
}

/// Today's date as `yyyymmdd`. It is taken in this host's time zone, like the dates by which nightly jobs name
/// their files.
pub fn today() -> String {
    jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).strftime(DATE).to_string()
}

/// Makes a label such as `20260101T093000Z` from a time. A version gets such a label if the load gives none, and
/// the file's name has no date.
pub fn time_label(now: jiff::Timestamp) -> String {
    now.strftime("%Y%m%dT%H%M%SZ").to_string()
}
