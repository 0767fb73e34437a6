//! Users' names, made safe to show.

/// Spells out control characters, so that a name stays on one line and holds no NUL.
pub(crate) fn one_line(name: &str) -> String {
    let mut line = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_control() {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}
