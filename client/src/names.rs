//! What indexes and their files are called. The module has the same table, and a test holds the two together.

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    I2i,
    Interest,
}

impl Kind {
    fn either<T>(self, i2i: T, interest: T) -> T {
        if self == Self::I2i { i2i } else { interest }
    }

    pub fn name(self) -> &'static str {
        self.either("i2i", "interest")
    }

    fn file_prefix(self) -> &'static str {
        self.either("i2i_", "interest_aggregation_")
    }

    pub fn load_command(self) -> &'static str {
        self.either("RECO.LOADI2I", "RECO.LOADINTEREST")
    }
}

/// An index without its prefix.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    pub kind: Kind,
    /// The algorithm or the list type, as file names spell it.
    pub name: String,
}

impl Family {
    /// The nine nightly files.
    pub fn nightly() -> impl Iterator<Item = Self> {
        let i2i = ["swing", "session_w2v", "deepwalk", "content_name", "content_pic"];
        let interest = ["hot", "cart", "new", "global"];
        let named = |kind| move |name: &str| Self { kind, name: name.into() };
        i2i.into_iter().map(named(Kind::I2i)).chain(interest.into_iter().map(named(Kind::Interest)))
    }

    /// From a name such as `i2i_swing_20260101.txt.gz` or `i2i_swing.txt`.
    pub fn of_file(file: &str) -> Option<Self> {
        let (kind, rest) = [Kind::I2i, Kind::Interest]
            .into_iter()
            .find_map(|kind| Some((kind, file.strip_prefix(kind.file_prefix())?)))?;
        let name = match date_in(rest) {
            Some(date) => rest.rsplit_once(date)?.0.strip_suffix('_')?,
            None => rest.split('.').next()?,
        };
        (!name.is_empty()).then(|| Self { kind, name: name.into() })
    }

    /// The file's name up to the date.
    pub fn file_stem(&self) -> String {
        format!("{}{}_", self.kind.file_prefix(), self.name)
    }

    pub fn key(&self, prefix: &str) -> String {
        let name = if self.kind == Kind::I2i && self.name == "session_w2v" { "w2v" } else { &self.name };
        format!("{prefix}reco:{}:{name}", self.kind.name())
    }
}

/// The last `yyyymmdd` in a name.
pub fn date_in(name: &str) -> Option<&str> {
    let is_date = |digits: &&str| digits.len() == 8 && jiff::civil::Date::strptime("%Y%m%d", digits).is_ok();
    name.rsplit(|c: char| !c.is_ascii_digit()).find(is_date)
}

/// An index key's prefix, kind and name.
fn split(key: &str) -> Option<(&str, &str, &str)> {
    let (rest, name) = key.rsplit_once(':')?;
    let (rest, kind) = rest.rsplit_once(':')?;
    Some((rest.strip_suffix("reco")?, kind, name))
}

pub fn has_prefix(key: &str, prefix: &str) -> bool {
    split(key).is_some_and(|(own, ..)| own == prefix)
}

/// The part of a key that alone decides its slot in a cluster.
pub fn hash_tag(key: &str) -> Option<&str> {
    Some(key.split_once('{')?.1.split_once('}')?.0).filter(|tag| !tag.is_empty())
}

/// The index key in a shard's key, `reco:i2i:swing{7}`. Any other key is returned as it is.
pub fn without_shard(key: &str) -> &str {
    let tagged = key.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    tagged.filter(|(_, tag)| tag.parse::<u64>().is_ok()).map_or(key, |(index, _)| index)
}

/// Whether `given` is `swing`, `i2i:swing` or `i2i_swing` for a key that ends in `reco:i2i:swing`.
fn is_short_for(given: &str, key: &str) -> bool {
    let Some((_, kind, name)) = split(key) else { return false };
    let after_kind = given.strip_prefix(kind).and_then(|rest| rest.strip_prefix([':', '_']));
    let is_name = |given| given == name || (kind, name, given) == ("i2i", "w2v", "session_w2v");
    is_name(given) || after_kind.is_some_and(is_name)
}

/// The key that a user means, if it is among `keys`.
pub fn resolve<'a>(given: &str, keys: impl IntoIterator<Item = &'a str>) -> Result<Option<&'a str>> {
    let mut keys: Vec<_> = keys.into_iter().filter(|&key| key == given || is_short_for(given, key)).collect();
    keys.sort_unstable();
    keys.dedup();
    match keys[..] {
        _ if keys.contains(&given) => Ok(keys.into_iter().find(|&key| key == given)),
        [] | [_] => Ok(keys.pop()),
        _ => bail!("{given:?} could be {}; give the whole key", keys.join(" or ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_s_name_gives_its_index() {
        let key = |file| Family::of_file(file).map(|family| family.key(""));
        assert_eq!(key("i2i_session_w2v_20260101.txt.gz").unwrap(), "reco:i2i:w2v");
        assert_eq!(key("i2i_als.v2_20260101.txt").unwrap(), "reco:i2i:als.v2");
        assert_eq!(key("interest_aggregation_hot.csv").unwrap(), "reco:interest:hot");
        assert_eq!(["i2i_20260101.txt", "i2i_.txt", "swing.txt"].map(key), [None, None, None]);
    }

    #[test]
    fn a_short_name_must_fit_one_key() {
        let keys = ["reco:i2i:hot", "reco:interest:hot", "a:reco:i2i:w2v"];
        assert_eq!(resolve("interest_hot", keys).unwrap(), Some(keys[1]));
        assert_eq!(resolve("i2i:session_w2v", keys).unwrap(), Some(keys[2]));
        assert_eq!(resolve("reco:i2i:w2v", keys).unwrap(), None);
        assert!(resolve("hot", keys).is_err());
    }
}
