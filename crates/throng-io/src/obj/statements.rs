//! The lines of OBJ and MTL files.

use crate::error::{Result, Within, fail};

/// Calls `each` with every statement's keyword, in lower case, and the rest of it. Names may hold any bytes.
pub fn each(bytes: &[u8], mut each: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    if text.contains('\0') {
        fail!("this is not text in UTF-8");
    }
    let mut statement = String::new();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..) {
        if line.starts_with('#') {
            continue;
        }
        statement.extend([line.trim_end_matches('\\'), " "]);
        if !line.ends_with('\\') {
            let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or_default();
            // A name such as "Material #1" has no space after its mark.
            let rest = rest.split(" # ").next().unwrap_or_default().trim();
            each(&keyword.to_ascii_lowercase(), rest).within(format_args!("line {number}"))?;
            statement.clear();
        }
    }
    Ok(())
}

/// The words before any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_whitespace().take_while(|word| !word.starts_with('#'))
}

/// The first `N` numbers, as far as there are any. What is no finite number is `None`.
pub fn numbers<const N: usize>(rest: &str) -> [Option<f64>; N] {
    let mut words = words(rest);
    std::array::from_fn(|_| words.next()?.parse().ok().filter(|number: &f64| number.is_finite()))
}
