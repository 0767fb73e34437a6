//! Finds written bytes that something else claims too.

/// Bytes of one `space`, and the index of whoever claims them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Claim<Space> {
    pub space: Space,
    pub start: u64,
    pub owner: usize,
    pub end: u64,
    pub written: bool,
}

/// Two claims that share bytes, from `start` on.
pub(crate) struct Overlap<Space> {
    pub writer: usize,
    pub other: usize,
    pub space: Space,
    pub start: u64,
}

/// The first overlap of a written claim with any other. It sorts `claims`, and allocates nothing.
pub(crate) fn find<Space: Copy + Ord>(claims: &mut [Claim<Space>]) -> Option<Overlap<Space>> {
    claims.sort_unstable();
    // Of the claims so far, the one that reaches furthest, and the written one that does.
    let mut furthest: [Option<&Claim<Space>>; 2] = [None; 2];
    for claim in &*claims {
        let rival = furthest[usize::from(!claim.written)];
        if let Some(earlier) = rival.filter(|earlier| earlier.space == claim.space && earlier.end > claim.start) {
            let (writer, other) = if claim.written { (claim, earlier) } else { (earlier, claim) };
            return Some(Overlap { writer: writer.owner, other: other.owner, space: claim.space, start: claim.start });
        }
        for known in &mut furthest[..=usize::from(claim.written)] {
            if known.is_none_or(|known| (known.space, known.end) < (claim.space, claim.end)) {
                *known = Some(claim);
            }
        }
    }
    None
}
