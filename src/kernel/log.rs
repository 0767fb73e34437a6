//! What a kernel of a debug graph can say: prints, failed assertions, and accesses out of range.
//!
//! Each call and each array is a *site*, with room of its own after the kernel's status, so that none crowds out another. That
//! is a count, and then records of a cell and some values. A value is its kind and four words.

use std::ops::Range;

use super::interface::Binding;
use super::source::Source;
use crate::graph::STATUS_WORDS;
use crate::messages::{Message, Messages};

pub(super) const MOST_VALUES: usize = 4;
const VALUE_WORDS: usize = 5;
const RECORD_WORDS: usize = 3 + MOST_VALUES * VALUE_WORDS;

/// The records that a print has room for. Other sites keep their first.
const PRINTS: usize = 32;

/// The scalar types: each one's name, its vectors' prefix, and what gives its bits. A kind is 4 times the row, plus the lanes less 1.
const SCALARS: [(&str, &str, &str); 4] =
    [("uint", "u", "uvec4"), ("int", "i", "uvec4"), ("float", "", "floatBitsToUint"), ("bool", "b", "uvec4")];

#[derive(Clone, Debug)]
pub(super) enum Site {
    /// A call's place, as `body:2`, its condition if it asserts, and its values' expressions.
    Call { place: String, condition: Option<String>, values: Vec<String> },
    /// Its values are the index or the coordinates, the length, and the shape.
    Array(String),
}

/// The sites of one kernel, each with its words.
#[derive(Clone, Debug, Default)]
pub(super) struct Log(Vec<(Site, Range<usize>)>);

impl Log {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_calls(&self) -> bool {
        self.0.iter().any(|own| matches!(own.0, Site::Call { .. }))
    }

    /// With the status before them.
    pub fn words(&self) -> usize {
        self.0.last().map_or(STATUS_WORDS, |last| last.1.end)
    }

    /// Gives the first arguments of `$log`, for the new site.
    pub fn add(&mut self, site: Site) -> String {
        let (first, room) = (self.words(), if let Site::Call { condition: None, .. } = site { PRINTS } else { 1 });
        self.0.push((site, first..first + 1 + room * RECORD_WORDS));
        format!("{first}u, {room}u")
    }

    /// The same, for one that has been added.
    pub fn of_array(&self, name: &str) -> Option<String> {
        self.0
            .iter()
            .find(|own| matches!(&own.0, Site::Array(own) if own == name))
            .map(|own| format!("{}u, 1u", own.1.start))
    }

    /// For the site whose words start at `first`.
    pub fn explain_failure(&self, first: u32, [x, y, z]: [u32; 3]) -> String {
        let site = self.0.iter().find(|own| own.1.start == first as usize).map(|own| own.0.text(&[]));
        format!("cell ({x}, {y}, {z}): {}; Job::messages has more", site.unwrap_or_default())
    }

    pub fn read(&self, kernel: &str, words: &[u32], messages: &mut Messages) {
        for (site, own) in &self.0 {
            let (count, records) = (words[own.start] as usize, words[own.start + 1..own.end].chunks(RECORD_WORDS));
            let message = |record: &[u32]| {
                let values: Vec<_> = record[3..].chunks(VALUE_WORDS).map(shown).collect();
                Message { kernel: kernel.to_owned(), cell: [record[0], record[1], record[2]], text: site.text(&values) }
            };
            let mut kept: Vec<_> = records.take(count).map(message).collect();
            kept.sort_by_key(|own| [own.cell[2], own.cell[1], own.cell[0]]);
            messages.dropped += (count - kept.len()) as u64;
            messages.kept.extend(kept);
        }
    }
}

impl Site {
    fn text(&self, shown: &[String]) -> String {
        match self {
            Self::Call { place, condition, values } => {
                let failed = condition.iter().map(|condition| format!("the assertion `{condition}` failed"));
                let values = values.iter().zip(shown).map(|(name, value)| format!("{name} = {value}"));
                format!("{place}: {}", failed.chain(values).collect::<Vec<_>>().join(", "))
            }
            Self::Array(name) => {
                let [at, len, shape] = [0, 1, 2].map(|nth| shown.get(nth).map_or("", String::as_str));
                let within = if at.starts_with('(') { format!("the shape {shape} and ") } else { String::new() };
                format!("{at} is out of range for {name}, which has {within}{len} elements")
            }
        }
    }
}

fn shown(value: &[u32]) -> String {
    let lane = |&bits: &u32| match value[0] / 4 {
        0 => bits.to_string(),
        1 => (bits as i32).to_string(),
        2 => format!("{:?}", f32::from_bits(bits)),
        _ => (bits != 0).to_string(),
    };
    let lanes: Vec<_> = value[1..=1 + value[0] as usize % 4].iter().map(lane).collect();
    if lanes.len() == 1 { lanes.concat() } else { format!("({})", lanes.join(", ")) }
}

impl Source {
    /// Defines `$put(values, value)`, which starts from `$NO_VALUES`, and `$log` and `$fail`, which take a site and those.
    pub fn add_log(&mut self, status: Binding) {
        let (words, word) = (MOST_VALUES * VALUE_WORDS, |index: &str| status.word(index));
        let mut text = format!(
            "struct $Values {{ uint len; uint words[{words}]; }};
const $Values $NO_VALUES = $Values(0u, uint[]({zeros}));
$Values $put_words($Values values, uint kind, uvec4 bits) {{
    values.words[values.len++] = kind;
{puts}    return values;
}}
bool $log(uint first, uint room, $Values values) {{
    uint nth = atomicAdd({count}, 1u), at = first + 1u + nth * {RECORD_WORDS}u;
    if (nth >= room) return false;
{stores}    return true;
}}
bool $holds(bool condition) {{ return condition; }}
bool $fail(uint first, uint room, $Values values) {{
{report}    return false;
}}
",
            zeros = vec!["0u"; words].join(", "),
            puts = (0..4).map(|lane| format!("    values.words[values.len++] = bits[{lane}];\n")).collect::<String>(),
            count = word("first"),
            stores = (0..3)
                .map(|axis| format!("$cell[{axis}]"))
                .chain((0..words).map(|nth| format!("values.words[{nth}]")))
                .enumerate()
                .map(|(nth, value)| format!("    {} = {value};\n", word(&format!("at + {nth}u"))))
                .collect::<String>(),
            report = super::alarms::report(status, "$log(first, room, values)", "$index", "first"),
        );
        for (row, (scalar, prefix, bits)) in SCALARS.iter().enumerate() {
            for lanes in 1..=4 {
                let own = if lanes == 1 { scalar.to_string() } else { format!("{prefix}vec{lanes}") };
                let (kind, padding) = (row * 4 + lanes - 1, ", 0".repeat(4 - lanes));
                text += &format!(
                    "$Values $put($Values values, {own} value) {{ return $put_words(values, {kind}u, {bits}({prefix}vec4(value{padding}))); }}\n"
                );
            }
        }
        self.text.machinery += &text;
    }
}
