//! The numbers and layouts that Rust and GLSL must agree on.
//!
//! `build.rs` includes this file too, and gives shaders [`glsl`]'s text as `abi.glsl`. It
//! therefore uses nothing but `std`.
#![expect(dead_code, reason = "the crate and build.rs each use their own half")]

/// Defines constants for Rust, and a table of them for [`glsl`].
macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)*
        pub(super) const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

/// Elements that one thread takes from a tile: the bits in one word of a mask.
pub(crate) const THREAD_ELEMENTS: u32 = 32;

/// A GPU's cache line. Descriptors start on one, so that a shader can tell where the lines lie.
pub(crate) const LINE_WORDS: u32 = 32;

/// The most slots of a board that one thread reads.
pub(crate) const BOARD_SLOTS: u32 = 4;

/// Bindings that a shader can be told the misalignment of, at one byte each.
pub(crate) const SHIFTED_BINDINGS: u32 = 16;

/// Push-constant words that are left for generated shaders to give a meaning.
pub(crate) const EXTRA_WORDS: usize = 8;

/// Binding numbers, by role. In GLSL: `BINDING_LIMIT` and so on.
pub(crate) mod binding {
    numbers! {
        /// The count that limits the pass.
        LIMIT = 0;
        INPUT = 1;
        OUTPUT = 2;
        FLAGS = 3;
        /// One sum for each tile, written.
        SUMS = 4;
        /// The sums of whole groups of tiles, read.
        GROUP_SUMS = 5;
        /// For each tile, the sum of those before it in its group, read.
        TILE_PREFIXES = 6;
        /// A count or value to start from.
        START = 7;
        /// The count or total of the whole operation.
        TOTAL = 8;
        /// Compact's count before clamping.
        PASSED = 9;
        /// The sums that workgroups publish for each other: the look-back's, or a board.
        STATE = 10;
    }
}

/// Specialization constants, by id. In GLSL each is a `const uint` of the same name.
pub(crate) mod constant {
    /// The id of the workgroup's size. Arrays are sized by [`THREADS`], which has the same value.
    pub(crate) const LOCAL_SIZE: u32 = 0;

    numbers! {
        THREADS = 1;
        /// One of [`super::operator`].
        OPERATOR = 3;
        /// One of [`super::scalar`].
        SCALAR = 4;
        /// Whether flags restart the scan.
        SEGMENTED = 5;
        /// Whether the flags are bits rather than words.
        PACKED = 6;
        /// Whether flags are added up as they are, rather than counted if nonzero.
        SUMMED = 7;
        /// Whether no earlier pass has left sums, so that a workgroup uses a board or re-reads tiles.
        DIRECT = 8;
        /// Whether the input is read through the output's binding.
        IN_PLACE = 9;
        /// Words in an element; 0 where there is no input to read them from.
        WIDTH = 10;
        /// See `Tuning::copy_quads`.
        COPY_QUADS = 11;
        /// Whether `LookBack::chain` is above 1.
        CHAINED = 12;
        /// See `LookBack::polls` and `Board::polls`.
        POLLS = 13;
        /// See `LookBack::withhold`.
        WITHHOLD = 14;
        /// See `Tuning::chunk_turns`.
        TURNS = 15;
    }
}

/// Bits of [`Push::options`]. In GLSL: `OPTION_LIMITED` and so on.
pub(crate) mod option {
    numbers! {
        /// `LIMIT` is bound.
        LIMITED = 1;
        /// `START` is bound.
        START = 2;
        /// `TOTAL` is bound.
        TOTAL = 4;
        /// `PASSED` is bound.
        PASSED = 8;
        /// Each result includes its own element.
        INCLUSIVE = 16;
        /// Workgroups take the tiles from last to first.
        REVERSE = 32;
        /// Workgroups take the tiles in the order in which they start.
        TICKETS = 64;
        /// `STATE` is bound to a board.
        BOARD = 128;
    }
}

/// In GLSL: `OPERATOR_SUM` and so on.
pub(crate) mod operator {
    numbers! { SUM = 0; MIN = 1; MAX = 2; }
}

/// In GLSL: `SCALAR_U32` and so on.
pub(crate) mod scalar {
    numbers! { U32 = 0; I32 = 1; F32 = 2; }
}

macro_rules! push_constants {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// The push constants of one dispatch. In GLSL they are `pc`, whose first four words,
        /// `shifts`, are filled in when buffers are bound.
        #[derive(Clone, Copy, Debug, Default)]
        pub(crate) struct Push {
            $($(#[$doc])* pub $field: u32,)*
            pub extra: [u32; EXTRA_WORDS],
        }

        impl Push {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            pub(crate) fn words(&self) -> Vec<u32> {
                [0; 4].into_iter().chain([$(self.$field),*]).chain(self.extra).collect()
            }
        }
    };
}

push_constants! {
    /// The piece's first element, counted in the whole view.
    first,
    /// Elements in the piece, before any limit.
    len,
    /// Elements in the whole view, before any limit.
    capacity,
    /// The piece's first tile, counted over all pieces.
    first_tile,
    /// Items of work in one element.
    scale,
    /// Items of work in one workgroup.
    group_items,
    /// Bits from [`option`].
    options,
    /// Where packed flags start in their first word.
    flag_bit,
    /// The base-2 logarithm of the tiles in a group; 0 if tiles are not grouped.
    group_shift,
    /// A value that the shader's header explains.
    value,
    /// The first position of the output that is bound, for writes whose place depends on data.
    window_first,
    /// The position after the last that is bound.
    window_end,
    /// Positions in the whole output.
    room,
}

/// All of the above, as GLSL.
pub(crate) fn glsl() -> String {
    let mut text = format!("#define LOCAL_SIZE_ID {}\n", constant::LOCAL_SIZE);
    for (name, value) in
        [("THREAD_ELEMENTS", THREAD_ELEMENTS), ("LINE_WORDS", LINE_WORDS), ("BOARD_SLOTS", BOARD_SLOTS)]
    {
        text += &format!("#define {name} {value}u\n");
    }
    for (prefix, table) in
        [("BINDING", binding::ALL), ("OPTION", option::ALL), ("OPERATOR", operator::ALL), ("SCALAR", scalar::ALL)]
    {
        text.extend(table.iter().map(|(name, value)| format!("#define {prefix}_{name} {value}u\n")));
    }
    for (name, id) in constant::ALL {
        // These size arrays and loops, which may not be empty.
        let default = u32::from([constant::THREADS, constant::COPY_QUADS, constant::TURNS].contains(id));
        text += &format!("layout(constant_id = {id}) const uint {name} = {default}u;\n");
    }
    text += &format!("layout(push_constant) uniform Push {{\n    uint shifts[{}];\n", SHIFTED_BINDINGS / 4);
    text.extend(Push::FIELDS.iter().map(|field| format!("    uint {field};\n")));
    text + &format!("    uint extra[{EXTRA_WORDS}];\n}} pc;\n")
}
