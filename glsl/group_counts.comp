// Writes to OUTPUT the indirect command that covers the live part of a piece: pc.group_items for
// each workgroup, pc.value workgroups more, and pc.room of them along y.
//
// The live part is no longer than the piece, which was cut to fit the device's limit on groups.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "piece.glsl"

layout(local_size_x = 1) in;
WRITES(OUTPUT)

void main() {
    Piece piece = this_piece();
    // An empty view still needs one workgroup, to write its count.
    uint groups = max(div_ceil(piece.len * pc.scale, pc.group_items), uint(piece.last));
    WORD(OUTPUT, 0u) = groups == 0u ? 0u : groups + pc.value;
    WORD(OUTPUT, 1u) = pc.room;
    WORD(OUTPUT, 2u) = 1u;
}
