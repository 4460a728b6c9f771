//! The dates in files' names, and the labels of versions.

const DATE: &str = "%Y%m%d";

/// The last `yyyymmdd` in a name.
pub fn date_in(name: &str) -> Option<&str> {
    let is_date = |digits: &&str| digits.len() == 8 && jiff::civil::Date::strptime(DATE, digits).is_ok();
    name.rsplit(|c: char| !c.is_ascii_digit()).find(is_date)
}

pub fn is_date(text: &str) -> bool {
    date_in(text) == Some(text)
}

/// In this host's time zone, as the jobs that name the files see it.
pub fn today() -> String {
    jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).strftime(DATE).to_string()
}

/// The label of a version that was given none, and whose file's name has no date.
pub fn time_label(now: jiff::Timestamp) -> String {
    now.strftime("%Y%m%dT%H%M%SZ").to_string()
}
