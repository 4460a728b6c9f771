//! From the paths of the key, the ids and the scores to what is picked from each line.

use super::outline::Outline;
use super::paths::pair_fields;
use crate::line::Pick;
use crate::names::require_known_order;
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::presets::Kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Key,
    Ids,
    Scores,
}

/// What is left of a path, and what is at its end.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub path: &'a str,
    pub role: Role,
}

impl Wanted<'_> {
    /// `None` unless the path leads into this field, whose name may hold dots itself.
    fn within(self, field: &str) -> Option<Self> {
        let rest = self.path.strip_prefix(field)?;
        let path = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        Some(Self { path, ..self })
    }
}

pub struct Picker<'a> {
    options: &'a ReadOptions,
    /// How a string of ids is read: as one id, or as a list.
    string_pick: Pick,
    /// `COLUMNS` or the written order has named a field of scores.
    has_score_path: bool,
    pub has_scores: bool,
}

impl<'a> Picker<'a> {
    pub fn new(options: &'a ReadOptions, string_pick: Pick, has_score_path: bool) -> Self {
        Self { options, string_pick, has_score_path, has_scores: false }
    }

    /// `None` if this line is empty somewhere on the way, and so does not show what to pick.
    pub fn pick(&mut self, value: &Outline, name: &str, wanted: &[Wanted]) -> Result<Option<Pick>> {
        match (value, wanted) {
            (Outline::Empty, _) => Ok(None),
            (_, [Wanted { path: "", role }]) => self.pick_at_end_of_path(value, name, *role),
            (Outline::Array(elements), _) if wanted.iter().all(|wanted| wanted.role != Role::Key) => {
                Ok(self.pick(&elements[0], name, wanted)?.map(|pick| Pick::Each(pick.into())))
            }
            _ => self.pick_from_fields(value, wanted),
        }
    }

    /// In an interest file, each line has scores or not as it likes.
    fn may_mix_entries(&self) -> bool {
        self.options.preset == Some(Kind::Interest) && !self.has_score_path
    }

    fn pick_from_fields(&mut self, value: &Outline, wanted: &[Wanted]) -> Result<Option<Pick>> {
        let mut left = wanted.to_vec();
        let mut picks = Vec::new();
        for (name, value) in value.fields() {
            let here: Vec<_> = left.iter().filter_map(|wanted| wanted.within(name)).collect();
            left.retain(|wanted| wanted.within(name).is_none());
            if !here.is_empty() {
                let Some(pick) = self.pick(value, name, &here)? else { return Ok(None) };
                picks.push((name.clone(), pick));
            }
        }
        if let Some(missing) = left.first() {
            fail!("it has no field {} among {}", quoted(missing.path), quoted(value.leaves().join(", ")));
        }
        Ok(Some(Pick::Fields(picks)))
    }

    fn pick_at_end_of_path(&mut self, value: &Outline, name: &str, role: Role) -> Result<Option<Pick>> {
        let each = |pick: Pick| Pick::Each(pick.into());
        let first = if let Outline::Array(elements) = value { &elements[0] } else { value };
        let is_array = matches!(value, Outline::Array(_));
        if role == Role::Scores {
            require_known_order(name.as_bytes(), self.options)?;
            self.has_scores = true;
        }
        Ok(Some(match (role, first) {
            (_, Outline::Empty) => return Ok(None),
            (Role::Key, _) if value.is_scalar() => Pick::Key,
            (Role::Scores, _) if first.is_scalar() => {
                if is_array {
                    each(Pick::Score)
                } else {
                    Pick::Score
                }
            }
            (Role::Ids, Outline::Number { .. } | Outline::Text(_) | Outline::Array(_))
                if is_array && self.may_mix_entries() =>
            {
                each(Pick::IdOrTuple)
            }
            (Role::Ids, Outline::Text(_)) if !is_array => self.string_pick.clone(),
            (Role::Ids, _) if first.is_scalar() => {
                if is_array {
                    each(Pick::Id)
                } else {
                    Pick::Id
                }
            }
            (Role::Ids, Outline::Array(parts)) if parts.len() <= 2 && !self.has_score_path => {
                self.has_scores = parts.len() == 2;
                each(Pick::Tuple)
            }
            (Role::Ids, Outline::Object(fields)) if is_array => {
                match self.pick_from_entry(first, fields, name)? {
                    Some(pick) => each(pick),
                    None => return Ok(None),
                }
            }
            (Role::Ids, Outline::Object(fields))
                if fields.iter().all(|(_, score)| score.is_numeric()) && !self.has_score_path =>
            {
                self.has_scores = true;
                Pick::ScoresById
            }
            _ => fail!(
                "its field {} holds neither one value nor a list of them; name the key, the ids and any scores, \
                 with dots for nested fields, as in COLUMNS input.item,output.items",
                quoted(name)
            ),
        }))
    }

    /// For a list of objects such as `{"id": 21, "score": 0.9}`.
    fn pick_from_entry(
        &mut self,
        entry: &Outline,
        fields: &[(String, Outline)],
        list: &str,
    ) -> Result<Option<Pick>> {
        let Some((id, score)) = pair_fields(fields).filter(|_| !self.has_score_path) else {
            fail!(
                "the entries of {} have the fields {}; name those of the id and the score, as in COLUMNS \
                 key,list.id,list.score",
                quoted(list),
                quoted(entry.leaves().join(", "))
            );
        };
        let mut wanted = vec![Wanted { path: id, role: Role::Ids }];
        wanted.extend(score.map(|path| Wanted { path, role: Role::Scores }));
        self.pick_from_fields(entry, &wanted)
    }
}
