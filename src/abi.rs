//! What the engine gives every shader of its own, as Rust and GLSL must agree on it. All else is
//! declared by the shader: see `build/declarations.rs`.
//!
//! `build.rs` includes this file too, so it uses nothing but `std`.

/// A GPU's cache line. Descriptors start on one, so that a shader can tell where the lines lie.
pub(crate) const LINE_WORDS: u32 = 32;

/// The push constants that every device has.
pub(crate) const PUSH_WORDS: usize = 32;

/// The storage buffers that every device has.
pub(crate) const FLOOR_BINDINGS: usize = 16;

/// The binding of the count that limits the pass.
pub(crate) const LIMIT_BINDING: u32 = 0;

macro_rules! common_fields {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// The first push constants. The shader's own follow, and then the shifts.
        pub(crate) struct Common {
            $($(#[$doc])* pub $field: u32,)*
        }

        impl Common {
            pub const FIELDS: &[&str] = &[$(stringify!($field)),*];

            pub fn words(&self) -> impl Iterator<Item = u32> + use<> {
                [$(self.$field),*].into_iter()
            }
        }
    };
}

common_fields! {
    /// The piece's first element, counted in the whole view.
    first,
    /// Elements in the piece, before any limit.
    len,
    /// Elements in the whole view, before any limit.
    capacity,
    /// Items of work in one workgroup.
    group_items,
    /// A bit for each binding that has a range.
    bound,
    /// A bit for each of the shader's options that is on.
    options,
}

impl Common {
    pub fn capacity_among(words: &[u32]) -> u32 {
        Self::FIELDS.iter().zip(words).find(|own| *own.0 == "capacity").map_or(0, |own| *own.1)
    }
}

/// The words that hold a shift, of one byte, for each of `bindings`. They are filled in when
/// buffers are bound.
pub(crate) const fn shift_words(bindings: usize) -> usize {
    bindings.div_ceil(4)
}

/// The members of the push-constant block, for a shader with `bindings` and its `own` members.
pub(crate) fn push_members(bindings: usize, own: &[&str]) -> String {
    let members: String = Common::FIELDS.iter().chain(own).map(|field| format!("uint {field}; ")).collect();
    format!("{members}uint shifts[{}];", shift_words(bindings))
}

/// What a shader needs before it can include `glsl/lib/`: the push constants as `pc`, a bit for
/// each of `options`, and `LIMIT`, which counts among its `bindings`.
pub(crate) fn header(bindings: usize, push: &[&str], options: &[&str]) -> String {
    let options: String = (0..).zip(options).map(|(bit, name)| format!("#define {name} {}u\n", 1u32 << bit)).collect();
    format!(
        "#define LINE_WORDS {LINE_WORDS}u\n{options}\
         layout(push_constant) uniform Push {{ {} }} pc;\n\
         #include \"lib/binding.glsl\"\n\
         #define BINDING_LIMIT {LIMIT_BINDING}u\nREADS(LIMIT)\n",
        push_members(bindings, push)
    )
}
