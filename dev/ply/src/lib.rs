//! Reads the vertices of a PLY file, in any of its three encodings, by the names of their properties.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType, ScalarType,
};

const MOST_HEADER_BYTES: u64 = 1 << 20;

/// What is kept of each vertex.
pub trait Vertex: Default {
    /// The properties that a file must have.
    const NEEDED: &[&str];

    /// Where a property goes, if it is wanted. It must be a `float` or a `double`.
    fn field(&mut self, name: &str) -> Option<&mut f32>;
}

pub struct Vertices<V> {
    pub vertices: Vec<V>,
    /// The names of all their properties.
    pub properties: Vec<String>,
}

struct Row<V>(V);

impl<V: Vertex> PropertyAccess for Row<V> {
    fn new() -> Self {
        Self(V::default())
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (self.0.field(name), property) {
            (Some(field), Property::Float(value)) => *field = value,
            (Some(field), Property::Double(value)) => *field = value as f32,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

/// A row of an element that comes before the vertices.
struct Skipped;

impl PropertyAccess for Skipped {
    fn new() -> Self {
        Self
    }
}

pub fn read<V: Vertex>(path: &Path) -> Result<Vertices<V>> {
    let open = || {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        read_from(BufReader::new(file), if metadata.is_file() { metadata.len() } else { u64::MAX })
    };
    open().with_context(|| format!("cannot read {}", path.display()))
}

/// The source has at most so many `bytes`.
fn read_from<V: Vertex>(mut source: impl BufRead, bytes: u64) -> Result<Vertices<V>> {
    let header = read_header(&mut source)?;
    let own = header.elements.get("vertex").context("it has no element \"vertex\"")?;
    if let Some(name) = V::NEEDED.iter().find(|name| !own.properties.contains_key(**name)) {
        bail!("its vertices have no property {name:?}");
    }
    for (name, property) in own.properties.iter().filter(|(name, _)| V::default().field(name).is_some()) {
        let is_float = matches!(property.data_type, PropertyType::Scalar(ScalarType::Float | ScalarType::Double));
        ensure!(is_float, "the property {name:?} is {:?}, but must be a float or a double", property.data_type);
    }

    for element in header.elements.values() {
        let (name, count) = (&element.name, element.count);
        let least = least_row_bytes(element, header.encoding).saturating_mul(count as u64);
        ensure!(
            least <= bytes,
            "it is cut short: its header claims {count} of {name:?}, which take {least} bytes or more, but it has {bytes}"
        );
        let failure = || format!("its {count} of {name:?} are cut short or malformed");
        if name != "vertex" {
            read_rows::<Skipped>(&mut source, element, &header).with_context(failure)?;
            continue;
        }
        let vertices =
            read_rows::<Row<V>>(&mut source, element, &header).with_context(failure)?.into_iter().map(|row| row.0);
        return Ok(Vertices { vertices: vertices.collect(), properties: own.properties.keys().cloned().collect() });
    }
    unreachable!("the vertices are among the elements")
}

/// Text is read here, because the parser refuses the `nan` and `inf` that tools write.
fn read_rows<R: PropertyAccess>(source: &mut impl BufRead, element: &ElementDef, header: &Header) -> Result<Vec<R>> {
    if header.encoding != Encoding::Ascii {
        return Ok(Parser::new().read_payload_for_element(&mut Reader::new(source), element, header)?);
    }
    let mut lines = source.lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    let mut next = || parse_row(&lines.next().context("the file ends before it")??, element);
    (1..=element.count).map(|number| next().with_context(|| format!("row {number}"))).collect()
}

fn parse_row<R: PropertyAccess>(line: &str, element: &ElementDef) -> Result<R> {
    let (mut row, mut words) = (R::new(), line.split_whitespace());
    for (name, property) in &element.properties {
        let word = words.next().with_context(|| format!("it ends before {name:?}"))?;
        let value: f32 = word.parse().with_context(|| format!("{name:?} is {word:.40?}"))?;
        match property.data_type {
            PropertyType::Scalar(_) => _ = row.set_property(name, Property::Float(value)),
            PropertyType::List(..) => {
                ensure!(words.by_ref().take(value as usize).count() == value as usize, "it ends within {name:?}")
            }
        }
    }
    ensure!(words.next().is_none(), "it has more values than the header has properties");
    Ok(row)
}

/// The parser is given only the lines that describe the data, since it is strict about comments and spaces.
fn read_header(source: &mut impl BufRead) -> Result<Header> {
    let (mut text, mut properties) = (String::new(), 0);
    for line in source.take(MOST_HEADER_BYTES).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let words: Vec<_> = line.trim_start_matches('\u{feff}').split_whitespace().collect();
        ensure!(!line.trim_end().starts_with("ply\r"), "its lines end in CR alone; save it with LF or CRLF");
        ensure!(!text.is_empty() || words == ["ply"], "it is no PLY file: it does not start with the line \"ply\"");
        if !matches!(words[..], [] | ["comment" | "obj_info", ..]) {
            text += &(words.join(" ") + "\n");
        }
        properties += usize::from(words.first() == Some(&"property"));
        if words == ["end_header"] {
            let header =
                Parser::<Skipped>::new().read_ply_header(&mut text.as_bytes()).context("its header is malformed")?;
            let distinct: usize = header.elements.values().map(|element| element.properties.len()).sum();
            ensure!(
                distinct == properties,
                "its header has two elements, or two properties of one, with the same name"
            );
            return Ok(header);
        }
    }
    bail!("it is cut short: its header has no line \"end_header\"")
}

fn least_row_bytes(element: &ElementDef, encoding: Encoding) -> u64 {
    let bytes = |of: &PropertyType| match (encoding, of) {
        (Encoding::Ascii, _) => 2,
        (_, PropertyType::Scalar(ScalarType::Short | ScalarType::UShort)) => 2,
        (_, PropertyType::Scalar(ScalarType::Int | ScalarType::UInt | ScalarType::Float)) => 4,
        (_, PropertyType::Scalar(ScalarType::Double)) => 8,
        _ => 1,
    };
    element.properties.values().map(|property| bytes(&property.data_type)).sum::<u64>().max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Vertex for [f32; 2] {
        const NEEDED: &[&str] = &["x", "y"];

        fn field(&mut self, name: &str) -> Option<&mut f32> {
            Self::NEEDED.iter().position(|own| *own == name).map(|at| &mut self[at])
        }
    }

    fn parse(parts: &[&[u8]]) -> Result<Vec<[f32; 2]>, String> {
        let bytes = parts.concat();
        read_from(&bytes[..], bytes.len() as u64).map(|own| own.vertices).map_err(|error| format!("{error:#}"))
    }

    const ELEMENTS: &[u8] = b"element camera 1\nproperty list uchar short path\nelement vertex 1\n\
        property double y\nproperty uchar red\nproperty float32 x\nelement face 9\nproperty list uchar int corners\nend_header\n";

    #[test]
    fn properties_are_found_by_name_in_every_encoding_and_however_the_header_was_saved() {
        let windows = String::from_utf8_lossy(ELEMENTS).replace(' ', " \t").replace('\n', " \r\n");
        let (x, y) = (1.5f32, -2.0f64);
        for parts in [
            &[b"ply\nformat ascii 1.0\n", ELEMENTS, b"1 7\n\n-2. nan .15e1"][..],
            &[
                b"\xef\xbb\xbfply\r\nformat ascii 1.0\r\n\r\ncomment caf\xe9\r\n",
                windows.as_bytes(),
                b"1 7\r\n-2.0\t255  +1.5 \r\n",
            ],
            &[
                b"ply\nformat binary_little_endian 1.0\n",
                ELEMENTS,
                &[1, 7, 0],
                &y.to_le_bytes(),
                &[255],
                &x.to_le_bytes(),
            ],
            &[
                b"ply\nformat binary_big_endian 1.0\n",
                windows.as_bytes(),
                &[1, 0, 7],
                &y.to_be_bytes(),
                &[10],
                &x.to_be_bytes(),
            ],
        ] {
            assert_eq!(parse(parts), Ok(vec![[1.5, -2.0]]));
        }
    }

    #[test]
    fn a_file_that_cannot_be_read_says_why() {
        let with = |encoding: &str, vertex: &str, data: &[u8]| {
            parse(&[format!("ply\nformat {encoding} 1.0\nelement vertex {vertex}\nend_header\n").as_bytes(), data])
        };
        let (both, binary) = ("property float x\nproperty float y", "binary_little_endian");
        for (result, part) in [
            (parse(&[b"\x89PNG\r\n"]), "no PLY file"),
            (parse(&[b"ply\rformat ascii 1.0\r"]), "CR alone"),
            (parse(&[b"ply\nformat ascii 1.0\nelement ver"]), "end_header"),
            (with(binary, "1\nproperty float x", &[0; 4]), "no property \"y\""),
            (with(binary, "1\nproperty float x\nproperty uchar y", &[0; 5]), "float or a double"),
            (with(binary, &format!("1\n{both}\nproperty float x"), &[0; 12]), "same name"),
            (with(binary, &format!("9000000000\n{both}"), &[0; 8]), "claims 9000000000"),
            (with(binary, &format!("2\n{both}"), &[0; 15]), "cut short"),
            (with("ascii", &format!("2\n{both}"), b"1 2\n"), "cut short"),
            (with("ascii", &format!("2\n{both}"), b"1 2\n3\n4 5\n"), "row 2: it ends before \"y\""),
            (with("ascii", &format!("1\n{both}"), b"1,5 2,5\n"), "\"x\" is \"1,5\""),
            (with("ascii", &format!("1\n{both}"), b"1 2 3\n"), "more values"),
        ] {
            assert!(result.as_ref().is_err_and(|message| message.contains(part)), "{result:?} lacks {part:?}");
        }
    }
}
