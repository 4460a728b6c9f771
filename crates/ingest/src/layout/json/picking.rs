//! Follows the paths of the key, the ids and the scores through the outline of a line, and makes the [`Pick`] by which
//! every line is then parsed.

use super::outline::Outline;
use super::paths::pair_fields;
use crate::line::Pick;
use crate::names::require_known_order;
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::presets::Kind;

/// The part of a row that a JSON field holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Key,
    Ids,
    Scores,
}

/// A field that is being looked for, and the part of a row that it holds.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// The path from the current value to the field, with dots between the names. It is empty once the field is
    /// reached.
    pub path: &'a str,
    pub role: Role,
}

impl Wanted<'_> {
    /// Steps into the field with this name, and returns the rest of the search. Returns `None` if the path does not
    /// lead into that field. The field's name may itself hold dots.
    fn within(self, field: &str) -> Option<Self> {
        let rest = self.path.strip_prefix(field)?;
        let path = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        Some(Self { path, ..self })
    }
}

/// A builder of the [`Pick`] for one model line. It also notes whether that pick takes any scores.
pub struct Picker<'a> {
    options: &'a ReadOptions,
    /// The pick for ids that are given as one string, which is read either as a single id or as a whole list.
    string_pick: Pick,
    /// Whether the scores have a field of their own, which `COLUMNS` named or the order of the fields showed.
    has_score_path: bool,
    /// Whether the pick takes scores from a field, a tuple or an object of scores. Scores inside a string that holds a
    /// list do not count.
    pub has_scores: bool,
}

impl<'a> Picker<'a> {
    pub fn new(options: &'a ReadOptions, string_pick: Pick, has_score_path: bool) -> Self {
        Self { options, string_pick, has_score_path, has_scores: false }
    }

    /// Makes the pick that takes the `wanted` fields from `value`. `name` is the name of the field that holds `value`,
    /// or is empty for the whole line.
    ///
    /// Returns `None` if a value on the way is null or empty, so that this line does not show what to pick. Fails if a
    /// wanted field is missing, or has a shape that does not suit its role.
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

    /// Returns true if each line may choose between bare ids and `[id, score]`. An interest file may, unless its scores
    /// have a field of their own.
    fn may_mix_entries(&self) -> bool {
        self.options.preset == Some(Kind::Interest) && !self.has_score_path
    }

    /// Makes the pick for an object, by following each wanted path into one of its fields. Fails if a path leads into
    /// none.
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

    /// Makes the pick for the value at which a path ends, from the value's shape and its role. The ids, for example,
    /// may be one value, an array of values, tuples or objects, or an object that maps ids to scores.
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

    /// Makes the pick for one element of a list of objects, such as `{"id": 21, "score": 0.9}`. Fails if it is unclear
    /// which of the element's `fields` are the id and the score. `list` is the list's name, for that message.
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
