//! Reads a command's syntax line, as the manual prints it, into the tree that `COMMAND DOCS` wants.
//!
//! `WORD` is a keyword and `word` a value; `[…]` is optional, `(…)` a group, `|` a choice, and
//! `...` repeats what comes before it.

use std::iter::Peekable;

#[derive(Debug, Default, PartialEq)]
pub struct Argument {
    pub name: String,
    pub form: Form,
    pub keyword: Option<String>,
    pub optional: bool,
    pub repeats: bool,
    pub keyword_repeats: bool,
}

#[derive(Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Keyword,
    Value,
    Block(Vec<Argument>),
    OneOf(Vec<Argument>),
}

impl Argument {
    /// Key specs follow from this, and so the server's ACL check: a key must have one of these names.
    pub fn is_key(&self) -> bool {
        self.form == Form::Value && matches!(self.name.as_str(), "key" | "index" | "destination")
    }

    /// Itself, or those within it.
    pub fn keys(&self) -> Vec<&Self> {
        match &self.form {
            Form::Block(parts) | Form::OneOf(parts) => parts.iter().flat_map(Self::keys).collect(),
            _ if self.is_key() => vec![self],
            _ => Vec::new(),
        }
    }
}

pub fn parse(syntax: &str) -> Vec<Argument> {
    let spaced = ["[", "]", "(", ")", "|", "..."]
        .iter()
        .fold(syntax.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
    sequence(&mut spaced.split_whitespace().peekable())
}

fn sequence<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Argument> {
    let mut arguments = Vec::new();
    while let Some(word) = words.next_if(|word| !["]", ")", "|"].contains(word)) {
        let mut argument = match word {
            "[" | "(" => {
                let mut choices = vec![joined(sequence(words))];
                while words.next() == Some("|") {
                    choices.push(joined(sequence(words)));
                }
                Argument { optional: word == "[", ..gathered(choices, Form::OneOf) }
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

/// A sequence as one argument. A keyword and its single value are one already.
fn joined(mut parts: Vec<Argument>) -> Argument {
    match &parts[..] {
        [first, value] if first.form == Form::Keyword && value.keyword.is_none() && !value.optional => {
            let value = parts.remove(1);
            Argument { keyword: parts.remove(0).keyword, ..value }
        }
        _ => gathered(parts, Form::Block),
    }
}

fn gathered(mut parts: Vec<Argument>, form: fn(Vec<Argument>) -> Form) -> Argument {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let name = parts.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join("-");
    Argument { name, form: form(parts), ..Argument::default() }
}
