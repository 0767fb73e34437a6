//! The calls in which a lane of the result depends on several of a row, or on none.

use super::code::Code;
use super::convert::Lane;
use crate::kernel::{PHILOX_ROUND, PHILOX_ROUNDS};
use crate::table::calls::formula::Conversion;
use crate::table::element::ElementType::{self, F32};
use crate::table::format::Format;

impl Code<'_> {
    pub fn norm(&mut self, row: &[Lane]) -> String {
        let (_, norm, greatest) = self.scaled(row);
        self.value(format!("multiply_f32({norm}, scale_up({greatest}))"))
    }

    pub fn normalize(&mut self, row: &[Lane]) -> Vec<String> {
        let (scaled, norm, _) = self.scaled(row);
        scaled.iter().map(|lane| self.value(format!("divide_f32({}, {norm})", lane.name))).collect()
    }

    /// Gives the row scaled by a power of two, so that its squares fit, the norm of that, and the greatest magnitude.
    fn scaled(&mut self, row: &[Lane]) -> (Vec<Lane>, String, String) {
        let lanes: Vec<_> = row.iter().map(|lane| self.convert(lane, F32)).collect();
        let greatest =
            lanes.iter().fold("0u".to_owned(), |most, lane| self.value(format!("max({most}, abs_f32({lane}))")));
        let scale = |lane| Lane {
            name: self.value(format!("multiply_f32({lane}, scale_down({greatest}))")),
            format: Format::new(F32, 1),
        };
        let scaled = [lanes.into_iter().map(scale).collect::<Vec<_>>()];
        let square = self.folded(["multiply_f32($0, $0)", "add_f32($0, $1)"], Conversion::None, &scaled, F32);
        let [scaled] = scaled;
        (scaled, self.value(format!("sqrt_f32({square})")), greatest)
    }

    pub fn cross(&mut self, rows: &[Vec<Lane>], conversion: Conversion, to: ElementType) -> Vec<String> {
        let turned = [(0, 1), (1, 2), (0, 2), (1, 1)]
            .map(|(operand, by)| (0..3).map(|lane| rows[operand][(lane + by) % 3].clone()).collect());
        self.each("subtract_$T(multiply_$T($0, $1), multiply_$T($2, $3))", conversion, &turned, to)
    }

    pub fn key(&mut self, row: &[Lane], descending: bool, to: ElementType) -> String {
        let Format { element_type: of, normalized, .. } = row[0].format;
        let ((least, greatest), flip) = (of.range().into_inner(), if descending { "~0u" } else { "0u" });
        let rank = |Lane { name, .. }: &Lane| match of {
            _ if of.bits() >= 32 && !normalized => format!("rank_{of}({name}, {flip})"),
            _ => {
                // The two least of a signed type both stand for -1.
                let name = if normalized && least < 0 {
                    format!("maximum_i32({name}, 0u - {greatest}u)")
                } else {
                    name.clone()
                };
                format!("uvec2((({name} + {}u) ^ {flip}) & {}u, 0u)", -least, greatest - least)
            }
        };
        let key = row.iter().map(rank).reduce(|high, low| format!("shifted_left({high}, {}u) | {low}", of.bits()));
        let key = self.typed_value("uvec2", key.unwrap_or_default());
        if to.words() == 1 { format!("{key}.x") } else { key }
    }

    pub fn random(&mut self, seed: u32) -> String {
        const HEAD: &str = "uint random_word(uvec2 counter, uint seed) {\n    uint high, low;\n";
        if !self.declarations.contains(HEAD) {
            self.declarations += &format!("{HEAD}{}    return counter.x;\n}}\n", PHILOX_ROUND.repeat(PHILOX_ROUNDS));
        }
        let seed = self.literal(seed);
        self.value(format!("BITS(float(random_word(uvec2(pc.first + row, 0u), {seed}) >> 8) * (1.0 / 16777216.0))"))
    }
}
