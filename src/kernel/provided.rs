//! Functions that a kernel gets only if it calls them, and has none of its own by that name.

use super::grid::Kernel;
use super::names::is_type_name;
use super::source::Source;
use super::text;

/// Philox2x32-10, of Salmon et al. (2011), with the seed as its key. The counter is the cell's index, and the number of its
/// earlier draws.
const RANDOM: &str = "uint $draws;
uint $random(uint seed) {
    uvec2 counter = uvec2($index, $draws++);
    uint high, low;
ROUNDS    return counter.x;
}
";

pub(crate) const PHILOX_ROUNDS: usize = 10;
pub(crate) const PHILOX_ROUND: &str = "    umulExtended(0xd256d193u, counter.x, high, low); counter = uvec2(high ^ seed ^ counter.y, low); seed += 0x9e3779b9u;\n";

/// Each one's name, and its definition.
const RANDOM_FUNCTIONS: [(&str, &str); 2] = [
    ("random_uint", "uint random_uint(uint $seed) { return $random($seed); }\n"),
    ("random_float", "float random_float(uint $seed) { return float($random($seed) >> 8) * 5.9604644775390625e-8; }\n"),
];

impl Kernel {
    pub(super) fn asks_for(&self, name: &str) -> bool {
        let declares = |before: &str| {
            ["void", "bool", "int", "uint", "float", "double", "define"].contains(&before) || is_type_name(before)
        };
        let mut is_named = false;
        for (_, own) in self.texts() {
            let mut before = "";
            for (_, token) in text::tokens(own) {
                if token == name && declares(before) {
                    return false;
                }
                (is_named, before) = (is_named || token == name, token);
            }
        }
        let names = self.arguments.iter().map(|own| &own.name).chain(self.images.iter().map(|own| &own.name));
        is_named && names.chain(self.reached.iter().flat_map(|own| &own.name)).all(|own| own != name)
    }
}

impl Source {
    pub fn add_random_numbers(&mut self, kernel: &Kernel) {
        let functions: String = RANDOM_FUNCTIONS.iter().filter(|own| kernel.asks_for(own.0)).map(|own| own.1).collect();
        if !functions.is_empty() {
            self.text.machinery += &RANDOM.replace("ROUNDS", &PHILOX_ROUND.repeat(PHILOX_ROUNDS));
            self.text.enter += "    $draws = 0u;\n";
            self.text.public += &functions;
        }
    }
}
