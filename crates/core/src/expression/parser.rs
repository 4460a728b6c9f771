//! Parses the text of an expression into its program, by precedence climbing.

use super::number::Number;
use super::operators::Operator;
use super::program::{Expression, Step};
use super::tokens::{Token, first_token};
use super::value::{Scalar, Value};
use reco_base::error::{Error, Result, error, fail, quoted};

/// The most bytes in an expression.
const LONGEST: usize = 4096;
/// How deeply parentheses, signs, `not`, `??` and `**` may nest. It bounds the recursion of the parser.
const DEEPEST: usize = 64;

/// One `PARAM` of a call: a name, and the text that `$name` stands for.
pub type Parameter<'a> = (&'a [u8], &'a [u8]);

/// Parses an expression, and puts in the values of its parameters. `what` is the option that gave the text, such as
/// `FILTER`, which errors name.
pub fn parse<'a>(what: &str, text: &'a [u8], parameters: &[Parameter<'a>]) -> Result<Expression<'a>> {
    let mut value_of = |name: &[u8]| {
        parameters.iter().find(|(given, _)| *given == name).map(|&(_, text)| Value::Text(text.into()))
    };
    parse_with(what, text, &mut value_of)
}

/// Parses an expression whose parameters have no values yet, so that it can be checked. Each parameter stands for an
/// unknown value, and its name is added to `names`.
pub fn parse_unfilled<'a>(what: &str, text: &'a [u8], names: &mut Vec<&'a [u8]>) -> Result<Expression<'a>> {
    parse_with(what, text, &mut |name| {
        names.push(name);
        Some(Value::UNKNOWN)
    })
}

/// Gives the value of the parameter with a given name, or `None` if there is no such parameter.
type ValueOf<'a, 'p> = &'p mut dyn FnMut(&'a [u8]) -> Option<Value<'a>>;

fn parse_with<'a>(what: &str, text: &'a [u8], parameters: ValueOf<'a, '_>) -> Result<Expression<'a>> {
    if text.len() > LONGEST {
        fail!("{what} is longer than {LONGEST} bytes");
    }
    let mut parser = Parser {
        what,
        text,
        parameters,
        token: Token::End,
        start: 0,
        end: 0,
        expression: Expression::default(),
    };
    parser.advance()?;
    parser.operations(0, 0)?;
    if parser.token != Token::End {
        return Err(parser.fault("expected an operator"));
    }
    Ok(parser.expression)
}

/// How tightly an operator binds its operands. A higher number binds tighter.
fn precedence(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 0,
        Operator::And => 1,
        Operator::Greater
        | Operator::AtLeast
        | Operator::Less
        | Operator::AtMost
        | Operator::Equal
        | Operator::Unequal
        | Operator::In => 2,
        Operator::Plus | Operator::Minus => 3,
        Operator::Times | Operator::Over | Operator::Remainder => 4,
        Operator::Power => 5,
    }
}

/// The state of one parse. Each method that reads a part of the expression appends that part's steps to `expression`.
struct Parser<'a, 'p> {
    what: &'p str,
    text: &'a [u8],
    parameters: ValueOf<'a, 'p>,
    /// The next token, which has not been taken yet. It is at `text[start..end]`.
    token: Token<'a>,
    start: usize,
    end: usize,
    expression: Expression<'a>,
}

impl<'a> Parser<'a, '_> {
    /// Makes a syntax error that points at the next token.
    fn fault(&self, cause: &str) -> Error {
        let near = match &self.text[self.start..] {
            [] => "its end".into(),
            rest => quoted(rest),
        };
        error!("syntax error in {} at position {}, near {near}: {cause}", self.what, self.start)
    }

    fn advance(&mut self) -> Result<()> {
        let rest = self.text[self.end..].trim_ascii_start();
        self.start = self.text.len() - rest.len();
        let (token, len) = first_token(rest).map_err(|cause| self.fault(cause))?;
        self.end = self.start + len;
        self.token = token;
        Ok(())
    }

    /// Takes the next token if it equals this one, and gives whether it did.
    fn take(&mut self, token: &Token) -> Result<bool> {
        let is_next = self.token == *token;
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    /// Reads a chain of operands, for as long as the operators between them have a precedence of at least `weakest`.
    /// `depth` is how deeply the chain is nested.
    fn operations(&mut self, weakest: u8, depth: usize) -> Result<()> {
        self.operand(depth)?;
        while let Token::Operator(operator) = self.token
            && precedence(operator) >= weakest
        {
            self.advance()?;
            let is_logical = matches!(operator, Operator::And | Operator::Or);
            if is_logical {
                self.take_as_condition();
            }
            let is_left_null = self.ends_with_null();
            match operator {
                // Only `**` groups from the right, so only its right side may hold the same operator again.
                Operator::Power => self.operations(precedence(operator), depth + 1)?,
                _ => self.operations(precedence(operator) + 1, depth)?,
            }
            if is_logical {
                self.take_as_condition();
            }
            let has_null = is_left_null || self.ends_with_null();
            match operator {
                Operator::Equal if has_null => self.expression.steps.push(Step::AreUnknown),
                Operator::Unequal if has_null => self.expression.steps.extend([Step::AreUnknown, Step::Not]),
                _ => self.expression.steps.push(Step::Apply(operator)),
            }
        }
        Ok(())
    }

    /// Whether the operand that has just been read is the word `null`.
    fn ends_with_null(&self) -> bool {
        matches!(self.expression.steps.last(), Some(Step::Constant(value)) if value.is_unknown())
    }

    /// Notes that the operand which has just been read is used as a condition. If it is a field alone, it then counts
    /// as false, and not as unknown, for an item that lacks it.
    fn take_as_condition(&mut self) {
        if let Some(step) = self.expression.steps.last_mut()
            && let Step::Field(number) = *step
        {
            *step = Step::FieldAsCondition(number);
        }
    }

    /// Reads one operand, with any `not` or minus sign before it and any `??` after it. `??` binds tightest of all, so
    /// that `1 + .a ?? 0` and `not .a ?? true` both give the field its default.
    fn operand(&mut self, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            return Err(self.fault(&format!("it nests more than {DEEPEST} deep")));
        }
        if self.take(&Token::Not)? {
            self.operand(depth + 1)?;
            self.take_as_condition();
            self.expression.steps.push(Step::Not);
        } else if self.take(&Token::Operator(Operator::Minus))? {
            self.operand(depth + 1)?;
            self.expression.steps.push(Step::Negate);
        } else {
            self.plain_operand(depth)?;
            if self.take(&Token::Otherwise)? {
                self.operand(depth + 1)?;
                self.expression.steps.push(Step::Otherwise);
            }
        }
        Ok(())
    }

    /// Reads a field, a constant, a list, or an expression in parentheses, which may be the argument of `age`.
    fn plain_operand(&mut self, depth: usize) -> Result<()> {
        if self.take(&Token::Age)? {
            if self.token != Token::Mark(b'(') {
                return Err(self.fault("expected ( as in age(.added); a field starts with a dot"));
            }
            self.plain_operand(depth)?;
            self.expression.steps.push(Step::Age);
            return Ok(());
        }
        if self.take(&Token::Mark(b'('))? {
            self.operations(0, depth + 1)?;
            if !self.take(&Token::Mark(b')'))? {
                return Err(self.fault("expected an operator or )"));
            }
            return Ok(());
        }
        let step = if self.take(&Token::Mark(b'['))? {
            Step::Constant(self.rest_of_list()?)
        } else if let Token::Field(name) = self.token {
            self.advance()?;
            Step::Field(self.expression.number_of_field(name))
        } else {
            Step::Constant(self.constant("expected a value")?)
        };
        self.expression.steps.push(step);
        Ok(())
    }

    /// Reads a literal or a parameter. If something else comes next, it fails with `otherwise` as the cause.
    fn constant(&mut self, otherwise: &str) -> Result<Value<'a>> {
        let value = match &self.token {
            Token::Literal(value) => value.clone(),
            Token::Parameter(name) => match (self.parameters)(name) {
                Some(value) => value,
                None => return Err(self.fault("no PARAM has this name")),
            },
            _ => return Err(self.fault(otherwise)),
        };
        self.advance()?;
        Ok(value)
    }

    /// Reads the elements and the closing bracket of a list whose opening bracket has been taken.
    fn rest_of_list(&mut self) -> Result<Value<'a>> {
        let mut elements = Vec::new();
        while !self.take(&Token::Mark(b']'))? {
            let is_negative = self.take(&Token::Operator(Operator::Minus))?;
            let element = self.constant("expected a number, a string or a parameter")?;
            let negated = || Value::Scalar(Scalar::of_number(element.as_number().map(Number::negated)));
            elements.push(if is_negative { negated() } else { element });
            if !self.take(&Token::Mark(b','))? && self.token != Token::Mark(b']') {
                return Err(self.fault("expected a comma or ]"));
            }
        }
        Ok(Value::List(elements))
    }
}
