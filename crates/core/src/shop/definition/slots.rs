//! Turns the words of a recipe into slots, and lists the keys and the blanks that it meets on the way.

use super::targets::require_event;
use super::words::{ITEM, ITEMS, Meaning, meaning_of};
use crate::expression::parse_unfilled;
use crate::query::Role;
use reco_base::error::{Result, fail, quoted};

/// One word of a parsed recipe.
pub enum Slot {
    Text(Vec<u8>),
    /// The key at this position in the recipe's keys.
    Key(usize),
    /// The list at this position in the recipe's lists.
    List(usize),
    /// `@item`.
    Item,
    /// `$name`, by the name.
    Parameter(Vec<u8>),
}

/// A blank that stands for a list of ids.
pub struct ListBlank {
    /// The blank as it is written, such as `@view` or `@items`.
    pub name: String,
    /// The most ids that the recipe reads from it.
    pub most: usize,
}

/// The blanks and the keys that have been found in a recipe so far.
#[derive(Default)]
pub struct Found {
    pub keys: Vec<Vec<u8>>,
    pub lists: Vec<ListBlank>,
    pub has_item: bool,
    pub parameters: Vec<String>,
}

impl Found {
    /// Gives the slot for a word in this role, or fails if the word is a blank that cannot stand there.
    pub fn slot(&mut self, word: &[u8], role: Role, events: &[String]) -> Result<Slot> {
        if role == Role::Expression {
            return Ok(Slot::Text(word.to_vec()));
        }
        Ok(match (meaning_of(word)?, role) {
            (Meaning::Plain(key), Role::Key | Role::Ids(_)) => Slot::Key(self.position_of_key(key)),
            (Meaning::Plain(text), _) => Slot::Text(text),
            (Meaning::Parameter(name), Role::Id) => {
                self.add_parameter(name);
                Slot::Parameter(name.to_vec())
            }
            (Meaning::At(name), Role::Id) if name == ITEM.as_bytes() => {
                self.has_item = true;
                Slot::Item
            }
            (Meaning::At(name), _) if name != ITEM.as_bytes() => {
                if name != ITEMS.as_bytes() {
                    require_event(name, events)?;
                }
                let Role::Ids(most) = role else {
                    fail!(
                        "{} is a list of ids, which can be a source or follow RECENT, NOTIN or IN",
                        quoted(word)
                    );
                };
                Slot::List(self.position_of_list(word, most))
            }
            _ => fail!("{} stands for an id, and never for a key or a field", quoted(word)),
        })
    }

    fn position_of_key(&mut self, key: Vec<u8>) -> usize {
        self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    fn position_of_list(&mut self, blank: &[u8], most: usize) -> usize {
        let at = self.lists.iter().position(|list| list.name.as_bytes() == blank).unwrap_or_else(|| {
            self.lists.push(ListBlank { name: String::from_utf8_lossy(blank).into(), most });
            self.lists.len() - 1
        });
        self.lists[at].most = self.lists[at].most.max(most);
        at
    }

    fn add_parameter(&mut self, name: &[u8]) {
        self.parameters.push(String::from_utf8_lossy(name).into());
    }

    /// Parses an expression, and notes its parameters. `option` is how an error calls the expression.
    pub fn add_parameters_of(&mut self, option: &str, expression: &[u8]) -> Result<()> {
        let mut names = Vec::new();
        parse_unfilled(option, expression, &mut names)?;
        names.into_iter().for_each(|name| self.add_parameter(name));
        Ok(())
    }
}
