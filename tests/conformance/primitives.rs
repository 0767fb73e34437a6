//! The cases of the built-in operations.

use ashsift::{
    Compact, FlagOffsets, Gpu, Scan, SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout, SegmentedLayoutOutputs,
    View,
};
use serde_json::Value;

use crate::support::rig::{Cut, Rig};

struct Case<'a> {
    json: &'a Value,
    rig: Rig,
    /// The length of the first input.
    slots: Option<usize>,
}

fn words(json: &Value) -> Vec<u32> {
    match json {
        Value::Array(values) => values.iter().flat_map(words).collect(),
        number => {
            vec![number.as_u64().and_then(|word| word.try_into().ok()).unwrap_or_else(|| panic!("{number} is no u32"))]
        }
    }
}

fn cut(argument: &Value) -> Cut {
    argument.get("chunks").map_or(Cut::WHOLE, |chunks| {
        Cut::of_lengths(&words(chunks).into_iter().map(|len| len as usize).collect::<Vec<_>>())
    })
}

impl Case<'_> {
    fn input(&mut self, name: &str) -> View<u32> {
        let input = &self.json["inputs"][name];
        let view = self.rig.input(name, &words(&input["values"]), &cut(input));
        view.slice(..*self.slots.get_or_insert(view.len())).unwrap()
    }

    fn output(&mut self, name: &str) -> View<u32> {
        let output = &self.json["outputs"][name];
        let usual =
            if name.ends_with("count") { 1 } else { self.slots.unwrap() + usize::from(name == "segment_offsets") };
        let view = self.rig.output(
            name,
            output["capacity"].as_u64().map_or(usual, |capacity| capacity as usize),
            &cut(output),
        );
        self.rig.expect(name, &words(&self.json["expect"][name]));
        view
    }
}

/// Panics if the case fails, or its operation is unknown.
pub fn run(gpu: &Gpu, json: &Value) {
    let mut case = Case { json, rig: Rig::new(gpu), slots: None };
    let operation: Box<dyn ashsift::Operation> = match json["op"].as_str() {
        Some("flag_offsets") => {
            Box::new(FlagOffsets::new(case.input("flags"), case.output("offsets"), case.output("count")))
        }
        Some("compact") => Box::new(Compact::new(
            case.input("input"),
            case.input("flags"),
            case.output("output"),
            case.output("count"),
        )),
        Some("scan") => Box::new(scan(&mut case)),
        Some("segment_offsets") => Box::new(SegmentOffsets::new(
            case.input("element_flags"),
            case.input("element_offsets"),
            case.input("segment_start_flags"),
            SegmentOffsetsOutputs {
                segment_indices: case.output("segment_indices"),
                segment_offsets: case.output("segment_offsets"),
                segment_count: case.output("segment_count"),
            },
        )),
        Some("segmented_layout") => Box::new(SegmentedLayout::new(
            case.input("value_flags"),
            case.input("element_flags"),
            case.input("segment_start_flags"),
            SegmentedLayoutOutputs {
                value_offsets: case.output("value_offsets"),
                element_offsets: case.output("element_offsets"),
                segment_indices: case.output("segment_indices"),
                segment_offsets: case.output("segment_offsets"),
                value_count: case.output("value_count"),
                element_count: case.output("element_count"),
                segment_count: case.output("segment_count"),
            },
        )),
        unknown => panic!("unknown operation {unknown:?}"),
    };
    case.rig.graph.add(&*operation).unwrap();
    case.rig.run();
}

fn scan(case: &mut Case) -> Scan<u32> {
    let scan = Scan::sum(case.input("input"), case.output("output"));
    let scan = match case.json["options"]["mode"].as_str() {
        Some("inclusive") => scan.inclusive(),
        Some("exclusive") | None => scan,
        Some(unknown) => panic!("unknown mode {unknown:?}"),
    };
    if case.json["inputs"].get("segment_flags").is_some() { scan.segmented(case.input("segment_flags")) } else { scan }
}
