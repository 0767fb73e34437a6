//! What a generated shader takes from outside: buffers, run-time sizes and specialization constants.
//!
//! Asking for one returns the GLSL that reaches it, so source and dispatch cannot disagree. The
//! declarations are made here rather than included from `glsl/`, whose names users must not meet.

use crate::abi::{Push, SHIFTED_BINDINGS};
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{Access, Code, Dispatch, Elements, Graph, Piece, Range, Shader, Slot, slot};

/// The push-constant words in which the engine puts each binding's shift.
const SHIFT_WORDS: usize = SHIFTED_BINDINGS as usize / 4;

/// What a binding points to.
pub(super) enum Target {
    /// The grid's count, which the tiling binds.
    Limit,
    /// Each dispatch's piece of a view.
    Piece(Elements),
    Whole(Option<Range>),
    /// The sizes for which the push constants have no room.
    Spill,
}

/// A number that is known only at run time, so that changing it compiles nothing.
pub(super) enum Size {
    Fixed(u32),
    PieceFirst,
    PieceLen,
    /// Where the piece of these packed flags starts in its first word.
    FirstBit(Elements),
}

impl Size {
    fn of(&self, piece: &Piece) -> u32 {
        match self {
            Self::Fixed(value) => *value,
            Self::PieceFirst => piece.first,
            Self::PieceLen => piece.len,
            Self::FirstBit(flags) => flags.locate(piece.first).map_or(0, |(_, bit)| (bit % 32) as u32),
        }
    }
}

/// A declared binding, as a source of GLSL expressions.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    number: u32,
    /// Words in the widest access that it was declared for: 1, 2 or 4.
    pub vector: u32,
}

impl Binding {
    /// The word at `index` of the bound range.
    pub fn word(self, index: &str) -> String {
        format!("$words_{}[{} + {index}]", self.number, self.shift())
    }

    /// The vector at `index`, which can be used only where [`aligned`](Self::aligned) holds.
    pub fn vector(self, index: &str) -> String {
        format!("$vectors_{}[{} / {}u + {index}]", self.number, self.shift(), self.vector)
    }

    pub fn aligned(self) -> String {
        format!("{} % {}u == 0u", self.shift(), self.vector)
    }

    fn shift(self) -> String {
        format!("($push.shifts[{}] >> {} & 0xffu)", self.number / 4, self.number % 4 * 8)
    }
}

pub(super) struct Interface {
    pub declarations: String,
    /// Sizes that the push constants hold.
    pushed: usize,
    buffers: Vec<(Slot, Target)>,
    sizes: Vec<Size>,
    spill: Option<Binding>,
    constants: Vec<(u32, u32)>,
}

impl Interface {
    /// Also returns the binding of the grid's count.
    pub fn new() -> (Self, Binding) {
        let pushed = Push::default().words().len() - SHIFT_WORDS;
        let declarations = format!(
            "layout(push_constant) uniform $Push {{ uint shifts[{SHIFT_WORDS}]; uint sizes[{pushed}]; }} $push;\n"
        );
        let mut interface =
            Self { declarations, pushed, buffers: Vec::new(), sizes: Vec::new(), spill: None, constants: Vec::new() };
        let limit = interface.buffer(Access::Read, Target::Limit, 1);
        debug_assert_eq!(interface.buffers[0].0, slot::LIMIT);
        (interface, limit)
    }

    /// Declares a binding as words, and again as vectors of `vector` words if that is above 1.
    pub fn buffer(&mut self, access: Access, target: Target, vector: u32) -> Binding {
        let number = self.buffers.len() as u32;
        self.buffers.push((Slot::new(number, access), target));
        // A written buffer can have two declarations, and then aliases itself.
        let qualifiers = if access.writes() { "" } else { "restrict readonly" };
        let head = format!("layout(binding = {number}) {qualifiers} buffer");
        self.declarations += &format!("{head} $Words_{number} {{ uint $words_{number}[]; }};\n");
        if vector > 1 {
            self.declarations += &format!("{head} $Vectors_{number} {{ uvec{vector} $vectors_{number}[]; }};\n");
        }
        Binding { number, vector }
    }

    /// Declares a written binding once more, and returns the `int` at `index`.
    pub fn signed_word(&mut self, binding: Binding, index: &str) -> String {
        let number = binding.number;
        self.declarations +=
            &format!("layout(binding = {number}) buffer $Ints_{number} {{ int $ints_{number}[]; }};\n");
        format!("$ints_{number}[{} + {index}]", binding.shift())
    }

    /// A `uint`.
    pub fn size(&mut self, size: Size) -> String {
        let index = self.sizes.len();
        self.sizes.push(size);
        if index < self.pushed {
            return format!("$push.sizes[{index}]");
        }
        let spill = self.spill.unwrap_or_else(|| self.buffer(Access::Read, Target::Spill, 1));
        self.spill = Some(spill);
        spill.word(&format!("{}u", index - self.pushed))
    }

    /// A `uvec3`.
    pub fn sizes(&mut self, values: [u32; 3]) -> String {
        format!("uvec3({})", values.map(|value| self.size(Size::Fixed(value))).join(", "))
    }

    /// The declaration of a specialization constant of a scalar type.
    pub fn constant(&mut self, glsl_type: &str, name: &str, bits: u32) -> String {
        let id = self.constants.len() as u32;
        self.constants.push((id, bits));
        // glslang checks constant indices against the default of a constant that sizes an array.
        format!("layout(constant_id = {id}) const {glsl_type} {name} = 1024;\n")
    }

    /// A `uint` that is a specialization constant.
    pub fn constant_word(&mut self, bits: u32) -> String {
        let name = format!("$constant_{}", self.constants.len());
        let declaration = self.constant("uint", &name, bits);
        self.declarations += &declaration;
        name
    }

    pub fn shader(&self, source: String, capabilities: &Capabilities) -> Result<Shader> {
        // The grid's count takes one, whether there is one or not.
        let (needed, limit) = (self.buffers.len() - 1, capabilities.bindings() - 1);
        if needed > limit {
            return Err(Error::too_large(format!(
                "the arguments need {needed} buffer bindings, but a kernel has {limit}; \
                 gather parameters into a struct, or split the kernel"
            )));
        }
        let slots = self.buffers.iter().map(|buffer| buffer.0).collect();
        Ok(Shader { code: Code::Glsl(source.into()), slots, constants: self.constants.clone() })
    }

    /// Stores the sizes that are not pushed, as one element for each piece.
    pub fn spill(&self, graph: &mut Graph, pieces: &[Piece]) -> Result<Option<Elements>> {
        let Some(sizes) = self.sizes.get(self.pushed..).filter(|sizes| !sizes.is_empty()) else { return Ok(None) };
        let words: Vec<_> = pieces.iter().flat_map(|piece| sizes.iter().map(|size| size.of(piece))).collect();
        graph.constant("sizes", &words)?.elements.recut(sizes.len() as u64 * 32).map(Some)
    }

    pub fn bind(&self, piece: &Piece, spilled: Option<&Elements>, dispatch: &mut Dispatch) {
        for (slot, target) in &self.buffers {
            let range = match target {
                Target::Limit => None,
                Target::Piece(view) => piece.of(view),
                Target::Whole(range) => *range,
                Target::Spill => spilled.and_then(|rows| rows.range(piece.index as u32, 1)),
            };
            dispatch.bind(*slot, range);
        }
        let pushed = (0..self.pushed).map(|index| self.sizes.get(index).map_or(0, |size| size.of(piece)));
        dispatch.foreign_push = Some([0; SHIFT_WORDS].into_iter().chain(pushed).collect());
    }
}
