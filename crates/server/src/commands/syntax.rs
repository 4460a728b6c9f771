//! Parses a command's syntax line, as the manual prints it, into the tree of arguments that `COMMAND DOCS` shows.
//!
//! In a syntax line, `WORD` is a keyword and `word` is a value. `[…]` is optional, `(…)` is a group, `|` separates
//! choices, and `...` repeats what comes before it. For example, `key [NOTIN key]...` has two arguments: a value, and
//! then an optional value that has the keyword `NOTIN` and may repeat together with that keyword.

use std::iter::Peekable;

/// One argument in a syntax line, which may be a group of further arguments.
#[derive(Debug, Default, PartialEq)]
pub struct Argument {
    /// The name that `COMMAND DOCS` shows: a value's own name, a keyword in lower case, or the names in a group joined
    /// by hyphens.
    pub name: String,
    pub form: Form,
    /// The keyword that the argument starts with, or that is all of it.
    pub keyword: Option<String>,
    pub optional: bool,
    pub repeats: bool,
    /// True if each repetition of the argument has the keyword again.
    pub keyword_repeats: bool,
}

/// What an [`Argument`] consists of.
#[derive(Debug, Default, PartialEq)]
pub enum Form {
    /// A keyword alone, such as `WITHSCORES`.
    #[default]
    Keyword,
    /// One word that the caller chooses, such as a key or a count.
    Value,
    /// Several arguments, one after another.
    Block(Vec<Argument>),
    /// A choice between several arguments.
    OneOf(Vec<Argument>),
}

impl Argument {
    /// Returns true if this argument is a key, which it is if it is a value with one of a few names. The key specs, and
    /// with them the server's ACL check, rely on this. So a syntax line must give every key one of those names.
    pub fn is_key(&self) -> bool {
        const NAMES_OF_KEYS: [&str; 7] =
            ["key", "index", "destination", "shop", "shopper", "visitor", "account"];
        self.form == Form::Value && NAMES_OF_KEYS.contains(&self.name.as_str())
    }

    /// Returns the keys in this argument: the argument itself if it is a key, or all the keys within it if it is a
    /// group.
    pub fn keys(&self) -> Vec<&Self> {
        match &self.form {
            Form::Block(parts) | Form::OneOf(parts) => parts.iter().flat_map(Self::keys).collect(),
            _ if self.is_key() => vec![self],
            _ => Vec::new(),
        }
    }
}

/// Parses a syntax line, without the command's name, into its arguments.
pub fn parse(syntax: &str) -> Vec<Argument> {
    let spaced = ["[", "]", "(", ")", "|", "..."]
        .iter()
        .fold(syntax.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
    sequence(&mut spaced.split_whitespace().peekable())
}

/// Parses arguments up to the end of the line, or up to a closing bracket or a `|`, which it does not take.
fn sequence<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Argument> {
    let mut arguments = Vec::new();
    while let Some(word) = words.next_if(|word| !["]", ")", "|"].contains(word)) {
        let mut argument = match word {
            "[" | "(" => {
                let mut choices = vec![join_sequence(sequence(words))];
                while words.next() == Some("|") {
                    choices.push(join_sequence(sequence(words)));
                }
                Argument { optional: word == "[", ..group(choices, Form::OneOf) }
            }
            _ if word.starts_with(char::is_uppercase) => {
                Argument { name: word.to_lowercase(), keyword: Some(word.into()), ..Argument::default() }
            }
            _ => Argument { name: word.into(), form: Form::Value, ..Argument::default() },
        };
        if words.next_if_eq(&"...").is_some() {
            argument.repeats = true;
            argument.keyword_repeats = argument.keyword.is_some();
        }
        arguments.push(argument);
    }
    arguments
}

/// Makes one argument of several that follow each other. A keyword and a single value become that value with the
/// keyword, and anything longer becomes a block.
fn join_sequence(mut parts: Vec<Argument>) -> Argument {
    match &parts[..] {
        [first, value] if first.form == Form::Keyword && value.keyword.is_none() && !value.optional => {
            let value = parts.remove(1);
            Argument { keyword: parts.remove(0).keyword, ..value }
        }
        _ => group(parts, Form::Block),
    }
}

/// Makes a group of the given form from the parts. A single part needs no group, and is returned as it is.
fn group(mut parts: Vec<Argument>, form: fn(Vec<Argument>) -> Form) -> Argument {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let name = parts.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join("-");
    Argument { name, form: form(parts), ..Argument::default() }
}
