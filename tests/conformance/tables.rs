//! The cases of tables.

use std::collections::HashMap;
use std::ops::Range;

use ashsift::table::{ElementType, Format, Layout, Operand, Row};
use ashsift::{Error, Gpu, Result, Table};
use serde_json::Value;

/// Panics if the case fails, or has a call that is unknown.
pub fn run(gpu: &Gpu, case: &Value) {
    let mut builder = Builder { inputs: &case["inputs"], known: HashMap::new() };
    let evaluated = builder.table(&case["expr"]).and_then(|table| table.evaluate(gpu).map(|_| table));
    if let Some(reason) = case.get("error") {
        assert!(matches!(evaluated, Err(Error::Invalid { .. })), "expected a refusal ({reason}), got {evaluated:?}");
        return;
    }
    let (table, expect) = (evaluated.unwrap_or_else(|error| panic!("{error}")), &case["expect"]);
    let properties = table.properties().unwrap();
    assert_eq!(properties.format.element_type().to_string(), expect["type"]);
    assert_eq!(properties.format.size(), expect["size"]);
    assert_eq!(properties.len, expect["length"]);
    assert_eq!(properties.constant, expect["constant"]);

    let rows = case.get("rows").map_or(0..usize::MAX, |rows| index(&rows[0]).unwrap()..index(&rows[1]).unwrap());
    let (got, want) = (read_numbers(&table, rows), numbers(&expect["values"]));
    assert_eq!(got.len(), want.len(), "got {got:?}");
    let [absolute, relative] = ["abs", "rel"].map(|kind| case["tolerance"][kind].as_f64().unwrap_or(0.0));
    for (at, (got, want)) in got.into_iter().zip(want).enumerate() {
        let want = if expect["type"] == "f32" { f64::from(want as f32) } else { want };
        assert!((got - want).abs() <= absolute + relative * want.abs(), "element {at} is {got}, not {want}");
    }
}

fn read_numbers(table: &Table, rows: Range<usize>) -> Vec<f64> {
    fn read_as<R: Row>(table: &Table, rows: Range<usize>, convert: fn(R) -> f64) -> Vec<f64> {
        table.read::<R>(rows).unwrap().into_iter().map(convert).collect()
    }
    match table.properties().unwrap().format.element_type() {
        ElementType::U8 => read_as::<u8>(table, rows, Into::into),
        ElementType::I8 => read_as::<i8>(table, rows, Into::into),
        ElementType::U16 => read_as::<u16>(table, rows, Into::into),
        ElementType::I16 => read_as::<i16>(table, rows, Into::into),
        ElementType::U32 => read_as::<u32>(table, rows, Into::into),
        ElementType::I32 => read_as::<i32>(table, rows, Into::into),
        ElementType::I64 => read_as::<i64>(table, rows, |value| value as f64),
        _ => read_as::<f32>(table, rows, Into::into),
    }
}

fn numbers(json: &Value) -> Vec<f64> {
    match json {
        Value::Array(values) => values.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap_or_else(|| panic!("{number} is no number"))],
    }
}

/// What Rust's types cannot express counts as refused.
fn index(json: &Value) -> Result<usize> {
    json.as_u64().map(|index| index as usize).ok_or_else(|| Error::invalid(format!("{json} is no usize")))
}

fn input(json: &Value) -> Result<Table> {
    fn data<R: Row>(values: &Value, convert: fn(f64) -> R) -> (Vec<u8>, Format) {
        let values: Vec<_> = numbers(values).into_iter().map(convert).collect();
        (bytemuck::cast_slice(&values).to_vec(), Format::of::<R>())
    }
    let (bytes, element) = match json["type"].as_str() {
        Some("u8") => data(&json["values"], |value| value as u8),
        Some("i8") => data(&json["values"], |value| value as i8),
        Some("u16") => data(&json["values"], |value| value as u16),
        Some("i16") => data(&json["values"], |value| value as i16),
        Some("u32") => data(&json["values"], |value| value as u32),
        Some("i32") => data(&json["values"], |value| value as i32),
        Some("f32") => data(&json["values"], |value| value as f32),
        Some("f64") => data(&json["values"], |value| value),
        unknown => panic!("unknown type {unknown:?}"),
    };
    let format = Format::new(element.element_type(), element.size() * index(&json["size"])?);
    let mut layout = Layout::new(if json["normalized"] == true { format.normalized() } else { format });
    let settings =
        [("offset", Layout::byte_offset as fn(_, _) -> _), ("stride", Layout::byte_stride), ("length", Layout::len)];
    for (key, set) in settings {
        if let Some(value) = json.get(key) {
            layout = set(layout, index(value)?);
        }
    }
    Table::new(bytes, if json["constant"] == true { layout.constant() } else { layout })
}

struct Builder<'a> {
    inputs: &'a Value,
    /// Identical subtrees are one table.
    known: HashMap<String, Table>,
}

impl Builder<'_> {
    fn table(&mut self, expression: &Value) -> Result<Table> {
        self.operand(expression).map(Table::from)
    }

    fn operand(&mut self, expression: &Value) -> Result<Operand> {
        if let Some(known) = self.known.get(&expression.to_string()) {
            return Ok(known.into());
        }
        let table = match expression {
            Value::String(name) => input(&self.inputs[name])?,
            Value::Object(call) => self.call(call["call"].as_str().unwrap(), call["args"].as_array().unwrap())?,
            literal => {
                let values = numbers(literal);
                let integers: Vec<_> = values.iter().map(|&value| value as i32).collect();
                let whole = values.iter().zip(&integers).all(|(&value, &integer)| value == f64::from(integer));
                return Ok(if whole { integers[..].into() } else { values[..].into() });
            }
        };
        self.known.insert(expression.to_string(), table.clone());
        Ok(table.into())
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Table> {
        let integer = |at: usize, default| arguments.get(at).map_or(default, |value| value.as_i64().unwrap() as i32);
        Ok(match name {
            "add" | "subtract" | "multiply" | "divide" => self.fold(name, arguments)?,
            "interleave" => {
                Table::interleave(arguments.iter().map(|one| self.operand(one)).collect::<Result<Vec<_>>>()?)
            }
            "sequence" => Table::sequence_from(index(&arguments[0])?, integer(1, 0), integer(2, 1)),
            "gather" => self.table(&arguments[1])?.gather(self.operand(&arguments[0])?),
            _ => {
                let first = self.table(&arguments[0])?;
                self.method(&first, name, &arguments[1..])?
            }
        })
    }

    fn method(&mut self, table: &Table, name: &str, arguments: &[Value]) -> Result<Table> {
        Ok(match name {
            "abs" => table.abs(),
            "sqrt" => table.sqrt(),
            "sin" => table.sin(),
            "cos" => table.cos(),
            "tan" => table.tan(),
            "exp" => table.exp(),
            "log" => table.log(),
            "length" => table.norm(),
            "extent" => table.extent(),
            "fround" => table.fround(),
            "pow" => table.pow(self.operand(&arguments[0])?),
            "dot" => table.dot(self.operand(&arguments[0])?),
            "equal_all" => table.equal_all(self.operand(&arguments[0])?),
            "select" => table.select(self.operand(&arguments[0])?, self.operand(&arguments[1])?),
            "segmented_map" => table.segmented_map(index(&arguments[0])?),
            "swizzle" => {
                table.swizzle(&arguments[0].as_array().unwrap().iter().map(index).collect::<Result<Vec<_>>>()?)
            }
            unknown => panic!("unknown call {unknown:?}"),
        })
    }

    /// A variadic call is a chain of Rust's operators.
    fn fold(&mut self, name: &str, arguments: &[Value]) -> Result<Table> {
        let (first, rest) = arguments.split_first().ok_or_else(|| Error::invalid("an operator needs operands"))?;
        let mut left = self.operand(first)?;
        for right in rest {
            let right = self.operand(right)?;
            left = match name {
                "add" => left + right,
                "subtract" => left - right,
                "multiply" => left * right,
                _ => left / right,
            }
            .into();
        }
        Ok(left.into())
    }
}
