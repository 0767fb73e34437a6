//! What a generated shader takes from outside: buffers, run-time sizes and specialization constants.
//!
//! Asking for one returns the GLSL that reaches it, so source and dispatch cannot disagree. The
//! declarations are made here rather than included from `glsl/`, whose names users must not meet.

use std::sync::Arc;

use crate::abi::{self, Common, FLOOR_BINDINGS, PUSH_WORDS};
use crate::error::{Error, Result};
use crate::graph::{
    Access, Code, Elements, Extras, Graph, ImageAccess, ImageSlot, Piece, Pushed, Range, Shader, Slot, Values,
};

/// The sizes that the push constants have room for.
const MOST_PUSHED: usize = PUSH_WORDS - Common::FIELDS.len() - abi::shift_words(FLOOR_BINDINGS);

/// What a binding points to.
pub(super) enum Pointee {
    /// The grid's count, which the tiling binds.
    Limit,
    /// Each dispatch's piece of a view.
    Piece(Elements),
    Whole(Option<Range>),
    /// The sizes for which the push constants have no room.
    Spill,
    /// Where the workgroups of a selection post their counts.
    Board,
}

/// A number that is known only at run time, so that changing it compiles nothing.
pub(super) enum Size {
    Fixed(u32),
    /// Where the piece of these packed flags starts in its first word.
    FirstBit(Elements),
}

impl Size {
    fn of(&self, piece: &Piece) -> u32 {
        match self {
            Self::Fixed(value) => *value,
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

#[derive(Default)]
pub(super) struct Interface {
    declarations: String,
    buffers: Vec<(Slot, Pointee)>,
    sizes: Vec<Size>,
    spill: Option<Binding>,
    constants: Vec<(u32, u32)>,
    images: Vec<ImageSlot>,
    extras: Arc<Extras>,
}

impl Interface {
    /// Also returns the binding of the grid's count.
    pub fn new(access: Access) -> (Self, Binding) {
        let mut interface = Self::default();
        let limit = interface.buffer(access, Pointee::Limit, 1);
        debug_assert_eq!(limit.number, Slot::LIMIT.binding);
        (interface, limit)
    }

    /// Those of all that has been asked for. The engine's own push constants are `$push.$first` and so on.
    pub fn declarations(&self) -> String {
        let common: String = Common::FIELDS.iter().map(|field| format!("uint ${field}; ")).collect();
        let (sizes, shifts) = (self.pushed(), abi::shift_words(self.buffers.len()));
        let members = format!("{common}uint sizes[{sizes}]; uint shifts[{shifts}];");
        format!("layout(push_constant) uniform $Push {{ {members} }} $push;\n{}", self.declarations)
    }

    /// The sizes in the push constants. An array cannot be empty.
    fn pushed(&self) -> usize {
        self.sizes.len().clamp(1, MOST_PUSHED)
    }

    /// Declares a binding as words, and again as vectors of `vector` words if that is above 1.
    pub fn buffer(&mut self, access: Access, pointee: Pointee, vector: u32) -> Binding {
        let number = self.buffers.len() as u32;
        self.buffers.push((Slot::new(number, access), pointee));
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
        let declaration = format!("layout(binding = {number}) buffer $Ints_{number} {{ int $ints_{number}[]; }};\n");
        if !self.declarations.contains(&declaration) {
            self.declarations += &declaration;
        }
        format!("$ints_{number}[{} + {index}]", binding.shift())
    }

    /// Gives the binding, which its caller declares. Those of images follow all that buffers can have.
    pub fn image(&mut self, access: ImageAccess, levels: Range) -> u32 {
        let binding = (FLOOR_BINDINGS + self.images.len()) as u32;
        self.images.push(ImageSlot { set: 0, binding, access });
        Arc::make_mut(&mut self.extras).images.push(levels);
        binding
    }

    /// Notes that `view` is reached by address.
    pub fn reach(&mut self, view: &Elements, access: Access) {
        Arc::make_mut(&mut self.extras).reached.extend(view.ranges().map(|range| (range, access)));
    }

    /// A `uvec2` in the push constants, for a view in one span. Ask for these before sizes use up the room.
    pub fn address(&mut self, view: &Elements) -> String {
        debug_assert!(self.sizes.len() + 2 <= MOST_PUSHED);
        let word = Common::FIELDS.len() + self.sizes.len();
        Arc::make_mut(&mut self.extras).pushed.extend(view.whole().map(|range| (word, Pushed::Address(range))));
        format!("uvec2({}, {})", self.size(Size::Fixed(0)), self.size(Size::Fixed(0)))
    }

    /// A `uint`.
    pub fn size(&mut self, size: Size) -> String {
        let index = self.sizes.len();
        self.sizes.push(size);
        if index < MOST_PUSHED {
            return format!("$push.sizes[{index}]");
        }
        let spill = self.spill.unwrap_or_else(|| self.buffer(Access::Read, Pointee::Spill, 1));
        self.spill = Some(spill);
        spill.word(&format!("{}u", index - MOST_PUSHED))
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

    /// Whether every device has as many bindings as have been asked for.
    pub fn fits(&self) -> bool {
        self.buffers.len() <= FLOOR_BINDINGS
    }

    pub fn shader(&self, code: Code) -> Result<Shader> {
        // The grid's count takes one, whether there is one or not.
        let (needed, limit) = (self.buffers.len() - 1, FLOOR_BINDINGS - 1);
        if !self.fits() {
            return Err(Error::too_large(format!(
                "the arguments need {needed} buffer bindings, but a kernel has {limit}; \
                 gather parameters into a struct, or split the kernel"
            )));
        }
        let slots = self.buffers.iter().map(|buffer| buffer.0).collect();
        Ok(Shader { code, slots, images: self.images.clone(), constants: self.constants.clone() })
    }

    /// Stores the sizes that are not pushed, as one element for each piece.
    pub fn spill(&self, graph: &mut Graph, pieces: &[Piece]) -> Result<Option<Elements>> {
        let Some(sizes) = self.sizes.get(MOST_PUSHED..).filter(|sizes| !sizes.is_empty()) else { return Ok(None) };
        let words: Vec<_> = pieces.iter().flat_map(|piece| sizes.iter().map(|size| size.of(piece))).collect();
        graph.constant("sizes", &words)?.elements.recut(sizes.len() as u64 * 32).map(Some)
    }

    pub fn call(&self, piece: &Piece, spilled: Option<&Elements>, board: Option<Range>) -> Values {
        let ranges = self.buffers.iter().filter_map(|(_, pointee)| match pointee {
            Pointee::Limit => None,
            Pointee::Piece(view) => Some(piece.of(view)),
            Pointee::Whole(range) => Some(*range),
            Pointee::Board => Some(board),
            Pointee::Spill => Some(spilled.and_then(|rows| rows.range(piece.index as u32, 1))),
        });
        let pushed = (0..self.pushed()).map(|index| self.sizes.get(index).map_or(0, |size| size.of(piece)));
        Values {
            ranges: ranges.collect(),
            push: pushed.collect(),
            options: Vec::new(),
            extras: Some(self.extras.clone()),
        }
    }
}
