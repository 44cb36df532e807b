//! Checking arguments against a tool's `inputSchema`.

use jsonschema::{ValidationError, error::ValidationErrorKind};
use serde_json::Value;

const MAX_PROBLEMS: usize = 5;

#[derive(Clone, Debug)]
pub struct Validator(jsonschema::Validator);

impl Validator {
    /// Fails, with the cause, for a schema that is invalid or refers to another document. Nothing is fetched.
    pub fn new(schema: &Value) -> Result<Validator, String> {
        let schema = if schema.is_null() { &Value::Bool(true) } else { schema };
        let build = |schema: &Value| jsonschema::options().offline().build(schema);
        // A `$schema` that is misspelt or names the wrong draft need not disable the tool.
        let without_dialect = |error| {
            let mut schema = schema.clone();
            match schema.as_object_mut().and_then(|members| members.shift_remove("$schema")) {
                Some(_) => build(&schema),
                None => Err(error),
            }
        };
        build(schema).or_else(without_dialect).map(Validator).map_err(|error| located(&error, &error))
    }

    /// Names the first few problems and where they are, without repeating the values.
    pub fn check(&self, arguments: &Value) -> Result<(), String> {
        if self.0.is_valid(arguments) {
            return Ok(());
        }
        let mut problems = Vec::new();
        self.each_problem(arguments, |problem| problems.push(located(problem, problem.masked())));
        problems.truncate(MAX_PROBLEMS);
        Err(problems.join("; "))
    }

    pub(crate) fn each_problem(&self, arguments: &Value, mut report: impl FnMut(&ValidationError)) {
        for error in self.0.iter_errors(arguments) {
            causes(&error).into_iter().for_each(&mut report);
        }
    }
}

/// Looks inside `anyOf: [X, null]`, where only what X says is of use.
fn causes<'e, 'a>(error: &'e ValidationError<'a>) -> Vec<&'e ValidationError<'a>> {
    let (ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context }) =
        error.kind()
    else {
        return vec![error];
    };
    let other_type = |cause: &ValidationError| {
        matches!(cause.kind(), ValidationErrorKind::Type { .. })
            && cause.instance_path() == error.instance_path()
    };
    let fitting: Vec<_> = context.iter().filter(|branch| !branch.iter().any(other_type)).collect();
    match fitting.as_slice() {
        [branch] => branch.iter().flat_map(|cause| causes(cause)).collect(),
        _ => vec![error],
    }
}

fn located(error: &ValidationError, message: impl std::fmt::Display) -> String {
    match error.instance_path().as_str() {
        "" => message.to_string(),
        path => format!("{path}: {message}"),
    }
}
