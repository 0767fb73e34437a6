//! Checks an element's type, and writes the GLSL that turns words in Rust's layout into it and back.

use super::element::{Struct, Type, Word};
use super::names;
use crate::error::{Error, Result};

/// A thread holds a whole element in registers.
const MAX_BYTES: usize = 1024;

impl Word {
    fn glsl(self) -> &'static str {
        match self {
            Self::U32 => "uint",
            Self::I32 => "int",
            Self::F32 => "float",
            Self::Rgba8 => "vec4",
            Self::Flag => "bool",
        }
    }

    /// The functions that make it from a `uint`, and a `uint` from it.
    fn conversions(self) -> [&'static str; 2] {
        match self {
            Self::U32 | Self::I32 | Self::Flag => [self.glsl(), "uint"],
            Self::F32 => ["uintBitsToFloat", "floatBitsToUint"],
            Self::Rgba8 => ["unpackUnorm4x8", "packUnorm4x8"],
        }
    }
}

impl Type {
    /// Saturates, so that an absurd type is refused for its size.
    fn bytes(&self) -> usize {
        match self {
            Self::Word(_) => 4,
            Self::Array(of, len) => of.bytes().saturating_mul(*len),
            Self::Struct(of) => of.fields.iter().map(|field| field.of.bytes()).fold(0, usize::saturating_add),
        }
    }

    pub fn words(&self) -> u32 {
        (self.bytes() / 4) as u32
    }

    /// Checks that GLSL can express it, and that it describes all `bytes` of `argument`'s Rust type.
    pub fn check(&self, argument: &str, bytes: usize) -> Result<()> {
        if bytes > MAX_BYTES {
            return Err(Error::too_large(format!(
                "{argument:?} takes {bytes} bytes at a time, but a kernel takes at most {MAX_BYTES}; \
                 pass it as an array of smaller elements"
            )));
        }
        self.check_parts(argument)?;
        if self.bytes() != bytes {
            return Err(Error::invalid(format!(
                "{argument:?} has elements of {bytes} bytes, but their GLSL type {} describes {}; list every field",
                self.glsl(),
                self.bytes()
            )));
        }
        Ok(())
    }

    fn check_parts(&self, argument: &str) -> Result<()> {
        match self {
            _ if self.bytes() == 0 => {
                Err(Error::invalid(format!("{argument:?} holds an empty array or struct, which GLSL cannot express")))
            }
            Self::Word(_) => Ok(()),
            Self::Array(of, _) => of.check_parts(argument),
            Self::Struct(of) => {
                of.fields.iter().try_for_each(|field| field.of.check_parts(argument))?;
                of.check()
            }
        }
    }

    /// Its name in GLSL.
    pub fn glsl(&self) -> String {
        match self {
            Self::Word(word) => word.glsl().to_owned(),
            Self::Struct(of) => of.name.clone(),
            Self::Array(of, len) => match (&**of, len) {
                (Self::Word(Word::U32), 2..=4) => format!("uvec{len}"),
                (Self::Word(Word::I32), 2..=4) => format!("ivec{len}"),
                (Self::Word(Word::F32), 2..=4) => format!("vec{len}"),
                (Self::Array(inner, rows @ 2..=4), 2..=4) if **inner == Self::Word(Word::F32) => {
                    format!("mat{len}x{rows}")
                }
                _ => {
                    // The outermost length comes first.
                    let mut name = of.glsl();
                    name.insert_str(name.find('[').unwrap_or(name.len()), &format!("[{len}]"));
                    name
                }
            },
        }
    }

    /// Adds the structs that it mentions to `known`, each after those that it needs.
    pub fn collect_structs<'a>(&'a self, known: &mut Vec<&'a Struct>) {
        match self {
            Self::Word(_) => {}
            Self::Array(of, _) => of.collect_structs(known),
            Self::Struct(of) => {
                of.fields.iter().for_each(|field| field.of.collect_structs(known));
                if !known.contains(&of) {
                    known.push(of);
                }
            }
        }
    }

    /// Defines `$decode_ID` and `$encode_ID`, between the type and an array of words.
    pub fn codec(&self, id: usize) -> String {
        let (mut decode, mut encode) = (String::new(), String::new());
        self.visit_words("$value", 0, &mut |path, index, word| {
            let [from_bits, to_bits] = word.conversions();
            decode += &format!("    {path} = {from_bits}($words[{index}]);\n");
            encode += &format!("    $words[{index}] = {to_bits}({path});\n");
        });
        let (name, words) = (self.glsl(), format!("uint[{}]", self.words()));
        format!(
            "{name} $decode_{id}({words} $words) {{\n    {name} $value;\n{decode}    return $value;\n}}\n\
             {words} $encode_{id}({name} $value) {{\n    {words} $words;\n{encode}    return $words;\n}}\n"
        )
    }

    /// An array of as many zero words as it takes.
    pub fn zero_words(&self) -> String {
        format!("uint[]({})", vec!["0u"; self.words() as usize].join(", "))
    }

    /// Calls `visit` with the GLSL expression, the position and the type of each word.
    fn visit_words(&self, path: &str, first: usize, visit: &mut impl FnMut(&str, usize, Word)) {
        match self {
            Self::Word(word) => visit(path, first, *word),
            Self::Array(of, len) => {
                for index in 0..*len {
                    of.visit_words(&format!("{path}[{index}]"), first + index * of.bytes() / 4, visit);
                }
            }
            Self::Struct(of) => {
                for field in &of.fields {
                    field.of.visit_words(&format!("{path}.{}", field.name), first + field.offset / 4, visit);
                }
            }
        }
    }
}

impl Struct {
    pub fn declaration(&self) -> String {
        let fields: String = self.fields.iter().map(|field| format!(" {} {};", field.of.glsl(), field.name)).collect();
        format!("struct {} {{{fields} }};\n", self.name)
    }

    fn check(&self) -> Result<()> {
        names::check_identifier(&self.name, "a struct")?;
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|field| field.offset);
        let mut end = 0usize;
        for (index, field) in fields.iter().enumerate() {
            let (name, offset) = (&field.name, field.offset);
            names::check_identifier(name, &format!("a field of {}", self.name))?;
            if fields[..index].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::invalid(format!("{} has two fields named {name:?}", self.name)));
            }
            if offset != end {
                return Err(Error::invalid(format!(
                    "the field {name:?} of {} starts at byte {offset}, but those before it end at byte {end}; \
                     list every field, with a type of its size",
                    self.name
                )));
            }
            end = end.saturating_add(field.of.bytes());
        }
        Ok(())
    }
}
