//! The scans, reductions and compaction that a workgroup kernel can call.
//!
//! They use shared memory and no subgroup operation. So they suit any size of workgroup on any device, and floats add
//! up in the same order on all. A few threads each scan a run of values, and then every thread adds the runs before its own.

use super::text;

/// What all their names start with.
pub(super) const PREFIX: &str = "workgroup_";

/// Each type, and the functions that turn it into bits and back.
const TYPES: [(&str, [&str; 2]); 3] =
    [("uint", ["uint", "uint"]), ("int", ["uint", "int"]), ("float", ["floatBitsToUint", "uintBitsToFloat"])];

/// Each operator, and for each type its identity and its result from the bits `a` and `b`. A float's minimum ignores NaN.
const OPERATORS: [(&str, [(&str, &str); 3]); 3] = [
    ("add", [("0u", "a + b"), ("0u", "a + b"), ("0u", "$float_sum(a, b)")]),
    (
        "min",
        [
            ("~0u", "min(a, b)"),
            ("0x7fffffffu", "uint(min(int(a), int(b)))"),
            ("0x7f800000u", "$is_below(b, a) ? b : a"),
        ],
    ),
    (
        "max",
        [("0u", "max(a, b)"), ("0x80000000u", "uint(max(int(a), int(b)))"), ("0xff800000u", "$is_below(a, b) ? b : a")],
    ),
];

const FLOATS: &str = "
uint $float_sum(uint a, uint b) { precise float sum = uintBitsToFloat(a) + uintBitsToFloat(b); return floatBitsToUint(sum); }
int $rising(uint bits) { return int(bits ^ uint(int(bits) >> 31) >> 1); }
bool $is_below(uint a, uint b) { return max(a << 1, b << 1) <= 0xff000000u && $rising(a) < $rising(b); }
";

/// Gives the values before this thread's, those up to it, and all.
const SCAN: &str = "
uint $combine_NAME(uint a, uint b) { return RESULT; }
uvec3 $scan_NAME(uint own) {
    $calls++;
    if ($thread == 0u) $calls_begun = $calls;
    barrier();
    $pool[$thread] = own;
    barrier();
    if ($thread < $RUNS) {
        uint sum = IDENTITY;
        [[unroll]] for (uint i = 0u; i < $RUN; i++) {
            uint at = $thread * $RUN + i, value = at < $THREADS ? $pool[at] : IDENTITY;
            $pool[at] = sum;
            sum = $combine_NAME(sum, value);
        }
        $pool[$RUNS * $RUN + $thread] = sum;
    }
    barrier();
    uint runs = IDENTITY, total = IDENTITY, within = $pool[$thread];
    [[unroll]] for (uint run = 0u; run < $RUNS; run++) {
        runs = run == $thread / $RUN ? total : runs;
        total = $combine_NAME(total, $pool[$RUNS * $RUN + run]);
    }
    return uvec3($combine_NAME(runs, within), $combine_NAME(runs, $combine_NAME(within, own)), total);
}
TYPE workgroup_OPERATOR(TYPE value) { return BACK($scan_NAME(BITS(value)).z); }
TYPE workgroup_inclusive_OPERATOR(TYPE value) { return BACK($scan_NAME(BITS(value)).y); }
TYPE workgroup_exclusive_OPERATOR(TYPE value) { return BACK($scan_NAME(BITS(value)).x); }
TYPE workgroup_exclusive_OPERATOR(TYPE value, out TYPE total) {
    uvec3 sums = $scan_NAME(BITS(value));
    total = BACK(sums.z);
    return BACK(sums.x);
}
";

const RANK: &str =
    "uint workgroup_rank(bool keep, out uint count) { return workgroup_exclusive_add(uint(keep), count); }\n";

const COMPACT: &str = "
TYPE workgroup_compact(TYPE value, bool keep, out uint count) {
    uint rank = workgroup_rank(keep, count);
    barrier();
    if (keep) $pool[rank] = BITS(value);
    barrier();
    return BACK($thread < count ? $pool[$thread] : 0u);
}
";

pub(super) fn may_be_called(glsl: &str) -> bool {
    text::joins_words(glsl) || text::tokens(glsl).any(|(_, token)| token.starts_with(PREFIX))
}

/// All of them, for a workgroup of so many threads. The compiler drops those that nothing calls.
pub(super) fn source(threads: u32) -> String {
    // With an odd length, the runs start in different banks.
    let run = threads.isqrt() | 1;
    let runs = threads.div_ceil(run);
    let mut text = format!(
        "const uint $RUN = {run}u, $RUNS = {runs}u;\nshared uint $pool[$RUNS * $RUN + $RUNS], $calls_begun;\nuint $calls;\n{FLOATS}"
    );
    let typed = |text: &str, (glsl_type, [bits, back]): (&str, [&str; 2])| {
        text.replace("TYPE", glsl_type).replace("BITS", bits).replace("BACK", back)
    };
    for (operator, rows) in OPERATORS {
        for (of, (identity, result)) in TYPES.into_iter().zip(rows) {
            let scan = SCAN.replace("NAME", &format!("{operator}_{}", of.0)).replace("OPERATOR", operator);
            text += &typed(&scan.replace("IDENTITY", identity).replace("RESULT", result), of);
        }
    }
    text + RANK + &TYPES.map(|of| typed(COMPACT, of)).concat()
}
